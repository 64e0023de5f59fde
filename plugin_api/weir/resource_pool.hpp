// How a block from any plugin takes units from a pool.
#pragma once

#include "weir/block.hpp"

namespace weir {

/// A claim on units that is not a flowing agent's. It is never preempted, but a breakdown suspends it.
class Lease : Pinned {
public:
    /// The pool's record of the lease.
    class Handle : weir::Pinned {
    public:
        /// Gives the units back, or withdraws the request, and frees the handle.
        virtual void end() = 0;

    protected:
        ~Handle() = default;
    };

    /// The units are now held. Called among the moves, and only if request() returned false.
    virtual void granted() = 0;
    /// Work with the units has to stop, or may go on.
    virtual void setSuspended(bool /*suspended*/) {}

    void release() {
        if (handle != nullptr) std::exchange(handle, nullptr)->end();
    }

    Handle* handle = nullptr;

protected:
    ~Lease() { release(); }
};

class ResourcePool : public Block {
public:
    static constexpr const char* interfaceName = "a ResourcePool";

    /// Returns whether the units were granted at once. `client` is the block that is named for it in reports.
    virtual bool request(Lease& lease, Block& client, double quantity, double priority) = 0;

    [[nodiscard]] virtual double busy() const = 0;
    [[nodiscard]] virtual double idle() const = 0;
};

}  // namespace weir
