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
    /// For a line without priorities.
    [[gnu::always_inline]] void joins(Agent& agent) { joinsBand(agent, 0); }
    [[gnu::always_inline]] void joins(Agent& agent, double priority) { joinsBand(agent, Band::of(priority)); }

    /// The agent is still in the line.
    [[gnu::always_inline]] void serves(const Agent& agent) {
        // Where most give up, the hints lead nowhere.
        Agent::prefetch(Chain<Agent>::beyond(*Chain<Agent>::beyond(agent)));
        const Agent* follower = agent.stay.follower;
        if (rarely(!recent_) || rarely(follower == nullptr)) return;
        prefetch<0, 128>(follower);
        if (!agent.bare()) prefetch<128, 193>(follower);
        // Nobody points to an agent whose leader gave up, but the one ahead of it has been fetched by now.
        const Agent* fetched = std::exchange(recent_->fetched[recent_->served++ % (distance / 2)], follower);
        Agent::prefetch(Chain<Agent>::beyond(*fetched));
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
        std::array<const Agent*, distance / 2> fetched;
        std::size_t served;
    };

    [[gnu::always_inline]] void joinsBand(Agent& agent, std::size_t band) {
        if (rarely(!recent_)) begin(agent);
        const Joiner earlier =
            std::exchange(recent_->joiners[band * distance + recent_->joined[band]++ % distance], {&agent, agent.id()});
        // Its memory may be spare by now, or that of another agent.
        Agent*& follower = earlier.agent->stay.follower;
        follower = either(earlier.agent->id() == earlier.id, &agent, follower);
    }

    [[gnu::noinline]] void begin(Agent& anybody) {
        recent_ = std::make_unique<Recent>();
        recent_->joiners.fill({&anybody, ~std::uint64_t{0}});
        recent_->fetched.fill(&anybody);
    }

    std::unique_ptr<Recent> recent_;
};

}  // namespace weir
