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
        Recent& recent = (*recent_)[Band::of(priority)];
        std::exchange(recent.agents[recent.joined++ % distance], &agent)->stay.follower = &agent;
    }

    [[gnu::always_inline]] static void serves(const Agent& agent) { Agent::prefetch(agent.stay.follower); }

private:
    static constexpr std::size_t distance = 8;

    struct Recent {
        std::size_t joined = 0;
        std::array<Agent*, distance> agents{};
    };

    [[gnu::noinline]] void begin(Agent& anybody) {
        recent_ = std::make_unique<std::array<Recent, Band::count>>();
        for (Recent& recent : *recent_) recent.agents.fill(&anybody);
    }

    std::unique_ptr<std::array<Recent, Band::count>> recent_;
};

}  // namespace weir
