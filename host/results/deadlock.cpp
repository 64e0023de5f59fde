#include "host/results/deadlock.hpp"

#include <unordered_map>

namespace weir {
namespace {

struct Waiting {
    std::vector<Dependency> dependencies;
    std::vector<const Block*> dependents;
    bool stuck = true;
    std::optional<std::size_t> onPath;
};

std::string describe(const Block& block, const Dependency& link) {
    if (link.form == Dependency::Form::HeldBy) return concat(link.agent->path(), " holds ", block.path());
    return concat(link.agent->path(), " waits in ", block.path(),
                  link.form == Dependency::Form::ForRoom ? " for room in " : " for ", link.block->path());
}

}  // namespace

std::string describeDeadlock(Run& run) {
    std::unordered_map<const Block*, Waiting> graph;
    std::vector<const Block*> order;
    std::vector<Dependency> found;
    run.tree().forEachBlock(run.top(), [&](Block& block) {
        found.clear();
        block.answerFor([&] { block.addDependencies(found); });
        if (found.empty()) return;
        graph[&block].dependencies = found;
        order.push_back(&block);
    });

    // Whoever waits for something that can go on may be let go by it.
    std::vector<const Block*> freed;
    for (const Block* block : order) {
        for (const Dependency& link : graph[block].dependencies) {
            const auto other = graph.find(link.block);
            other != graph.end() ? other->second.dependents.push_back(block) : freed.push_back(block);
        }
    }
    while (!freed.empty()) {
        Waiting& waiting = graph[freed.back()];
        freed.pop_back();
        if (std::exchange(waiting.stuck, false))
            freed.insert(freed.end(), waiting.dependents.begin(), waiting.dependents.end());
    }
    const auto first =
        std::find_if(order.begin(), order.end(), [&graph](const Block* block) { return graph[block].stuck; });
    if (first == order.end()) return {};

    // Everything that is still stuck waits only for its like, so any walk comes round.
    std::vector<std::string> steps;
    const Agent* holder = nullptr;
    const Block* block = *first;
    while (!graph[block].onPath) {
        Waiting& waiting = graph[block];
        waiting.onPath = steps.size();
        const auto own = std::find_if(waiting.dependencies.begin(), waiting.dependencies.end(),
                                      [holder](const Dependency& each) { return each.agent == holder; });
        const Dependency& link = own != waiting.dependencies.end() ? *own : waiting.dependencies.back();
        steps.push_back(describe(*block, link));
        holder = link.agent;
        block = link.block;
    }
    constexpr std::size_t mostSteps = 24;
    std::string text = "deadlock: ";
    const std::size_t start = *graph[block].onPath;
    for (std::size_t at = start; at < std::min(steps.size(), start + mostSteps); ++at)
        text += concat(at == start ? "" : "; ", steps[at]);
    return steps.size() > start + mostSteps ? text + "; and so on" : text;
}

}  // namespace weir
