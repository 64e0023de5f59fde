// An exact Poisson process whose rate may change.
#pragma once

#include <functional>

#include "weir/expr.hpp"
#include "weir/trajectory.hpp"

namespace weir {

/// Rings once after each start. It draws how much of the rate's integral must pass, and keeps the rest of that when
/// the rate changes, so a rate of zero only postpones it.
class RateClock : Timer {
public:
    using Timer::active;
    using Timer::Timer;

    /// `rate` is a watched parameter.
    [[gnu::always_inline]] void start(Block& block, const Expr<double>& rate, Random& random,
                                      Rank rank = Rank::Ordinary, Watch::Interest interest = Watch::Interest::Active) {
        if (!rate.steady) {
            return follow(
                block, [&block, &rate] { return rate(block); }, random, rank, interest);
        }
        startIn(steadyGap(block, rate, random), rank);
    }

    /// The time to the next event at a rate that cannot change.
    [[gnu::always_inline]] static double steadyGap(Block& block, const Expr<double>& rate, Random& random) {
        const double perUnit = rate(block);
        return perUnit > 0 ? block.context().exponential(random) * (1 / perUnit) : infinity;
    }

    /// For a rate that is any pure function of observable state.
    [[gnu::noinline]] void follow(Block& block, std::function<double()> rate, Random& random, Rank rank,
                                  Watch::Interest interest) {
        if (!follower_) follower_ = block.context().memory().makeOwned<Follower>(block, *this, interest);
        follower_->rate = std::move(rate);
        follower_->rank = rank;
        follower_->area = block.context().exponential(random);
        follower_->aim();
    }

    /// Call it also when the clock has rung and is not started again.
    void stop() {
        cancel();
        follower_.reset();
    }

protected:
    /// For `static void ring(Timer&)` of a derived class.
    static RateClock& of(Timer& timer) { return static_cast<RateClock&>(timer); }

private:
    struct Follower final : Trajectory {
        Follower(Block& block, RateClock& owner, Interest interest)
            : Trajectory(block, std::type_identity<Follower>{}, interest), clock(&owner) {}

        static void woken(Watch& watch) {
            auto& self = static_cast<Follower&>(watch);
            self.area = std::max(0.0, self.area - self.piece().integral(self.block().now()));
            self.aim();
        }

        void aim() {
            follow(rate);
            clock->startAt(piece().timeOfIntegral(area), rank);
        }

        RateClock* clock;
        std::function<double()> rate;
        double area = 0;
        Rank rank = Rank::Ordinary;
    };

    Memory::Owned<Follower> follower_;
};

}  // namespace weir
