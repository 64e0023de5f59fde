#pragma once

#include "weir/context.hpp"

namespace weir::resources {

/// Counts a block's background events since anything else happened. Agents may wait for a shift or a repair that
/// will never help them, and a run without a stop time must end all the same.
class QuietSpell {
public:
    void count(const Context& context) {
        events_ = std::exchange(activity_, context.activity()) == context.activity() ? events_ + 1 : 0;
    }
    [[nodiscard]] bool exceeds(const Context& context, double events) const {
        return activity_ == context.activity() && events_ > events;
    }

private:
    std::uint64_t activity_ = 0;
    double events_ = 0;
};

}  // namespace weir::resources
