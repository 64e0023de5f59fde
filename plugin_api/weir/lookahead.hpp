// Fetches those who will soon be served in a long line. They have long left the cache, and following the links would
// find them only one miss after another.
#pragma once

#include <array>
#include <memory>

#include "weir/agent.hpp"
#include "weir/bands.hpp"

namespace weir {

/// A shorter line stays in the cache.
inline constexpr double longLine = 1000;

/// Tells each agent who joined some places behind it, among those of its priority. An agent's memory lasts as long as
/// the run, and nothing else depends on the hint, so it does no harm that either may have left.
class Lookahead {
public:
    [[gnu::always_inline]] void joins(Agent& agent, double priority) {
        if (rarely(!recent_)) begin(agent);
        const std::size_t band = Band::of(priority);
        const Joiner earlier =
            std::exchange(recent_->joiners[band * distance + recent_->joined[band]++ % distance], {&agent, agent.id()});
        // Its memory may be spare by now, or that of another agent.
        if (earlier.agent->id() == earlier.id) earlier.agent->stay.follower = &agent;
    }

    /// The agent is still in the line.
    [[gnu::always_inline]] static void serves(const Agent& agent) {
        prefetch<0, 128>(agent.stay.follower);
        if (!agent.bare()) prefetch<128, 193>(agent.stay.follower);
        // Nobody has fetched an agent whose leader gave up.
        Agent::prefetch(Chain<Agent>::beyond(*Chain<Agent>::beyond(agent)));
    }

private:
    static constexpr std::size_t distance = 16;

    struct Joiner {
        Agent* agent;
        std::uint64_t id;
    };
    struct Recent {
        std::array<Joiner, Band::count * distance> joiners;
        std::array<std::size_t, Band::count> joined;
    };

    [[gnu::noinline]] void begin(Agent& anybody) {
        recent_ = std::make_unique<Recent>();
        recent_->joiners.fill({&anybody, ~std::uint64_t{0}});
    }

    std::unique_ptr<Recent> recent_;
};

}  // namespace weir
