// What Sources, pools and breakdowns need to know of a schedule.
#pragma once

#include "weir/block.hpp"

namespace weir {

/// A value that steps at times known in advance. It calls changed() at each step.
class Schedule : public Block {
public:
    static constexpr const char* interfaceName = "a Schedule";

    /// Told of each step before any agent moves. All schedules that step at one instant have stepped by then.
    class Follower : public Link {
    public:
        virtual void scheduleStepped() = 0;
        /// Whether a step that is still to come would let a waiting agent go on.
        [[nodiscard]] virtual bool awaitsStep() const = 0;

    protected:
        ~Follower() {
            if (linked()) unlink();
        }
    };

    [[nodiscard]] virtual double value() const = 0;
    /// The highest of the values that are still to come, the present one included.
    [[nodiscard]] virtual double highestAhead() const = 0;

    Chain<Follower> followers;
};

}  // namespace weir
