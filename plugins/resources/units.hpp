// The single units of a pool, which are told apart only when they can break down.
#pragma once

#include <vector>

#include "share.hpp"

namespace weir::resources {

class Units {
public:
    class Watcher : public Link {
    public:
        virtual void unitAdded(std::uint32_t unit) = 0;
        /// Whether the unit is held and up may have changed.
        virtual void unitChanged(std::uint32_t unit, bool working) = 0;

    protected:
        ~Watcher() {
            if (linked()) unlink();
        }
    };

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(units_.size()); }
    [[nodiscard]] bool isOnShift(std::uint32_t unit) const { return unit < onShift_; }
    [[nodiscard]] bool isHeld(std::uint32_t unit) const { return units_[unit].share != nullptr; }
    [[nodiscard]] bool isWorking(std::uint32_t unit) const { return isHeld(unit) && units_[unit].down == 0; }
    /// Those on shift that nobody holds, but that nobody can have.
    [[nodiscard]] double downAndIdle() const { return downAndIdle_; }
    [[nodiscard]] double downAndHeld() const { return downAndHeld_; }

    /// The first so many are on shift.
    void setOnShift(double count);
    /// So many must be free.
    void assign(Share& share, double quantity) {
        for (auto left = static_cast<std::int64_t>(quantity); left > 0; --left) assignOne(share);
    }
    /// Takes first those that are up.
    void unassign(Share& share, double quantity) {
        for (auto left = static_cast<std::int64_t>(quantity); left > 0; --left) unassignOne(share);
    }
    /// Counted, since several Downtimes may share a pool.
    void breakDown(std::uint32_t unit);
    void repair(std::uint32_t unit);

    Chain<Watcher> watchers;

private:
    struct Unit {
        Share* share = nullptr;
        std::uint32_t next = noUnit;  ///< Of the same share.
        std::uint16_t down = 0;
        bool listed = false;
    };

    void assignOne(Share& share);
    void unassignOne(Share& share);
    template <class Change>
    void change(std::uint32_t index, Change apply);
    void count(std::uint32_t index, double sign);
    [[nodiscard]] bool isFree(std::uint32_t unit) const {
        return isOnShift(unit) && !isHeld(unit) && units_[unit].down == 0;
    }

    std::vector<Unit> units_;
    /// Units that were free when they were listed. The one that has rested longest goes first.
    std::vector<std::uint32_t> spare_;
    std::size_t firstSpare_ = 0;
    std::uint32_t onShift_ = 0;
    double downAndIdle_ = 0;
    double downAndHeld_ = 0;
};

}  // namespace weir::resources
