#include "topologies.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace weir::network {

Edges randomGraph(Node nodes, double meanDegree, Random& random) {
    Edges edges;
    if (nodes < 2 || meanDegree == 0) return edges;
    edges.reserve(static_cast<std::size_t>(1.01 * nodes * std::min<double>(meanDegree, nodes) / 2));
    // The gaps between linked pairs are geometric, so the work follows the links and not the pairs.
    const double logOfMiss = std::log1p(-std::min(1.0, meanDegree / (nodes - 1)));
    double lower = -1;
    for (Node upper = 1; upper < nodes;) {
        lower += 1 + std::floor(std::log1p(-random.uniform()) / logOfMiss);
        for (; upper < nodes && lower >= upper; ++upper) lower -= upper;
        if (upper < nodes) edges.emplace_back(static_cast<Node>(lower), upper);
    }
    return edges;
}

Edges smallWorld(Node nodes, Node reach, double rewiring, Random& random) {
    reach = std::min(reach, nodes / 2);
    Edges edges;
    edges.reserve(std::size_t{nodes} * reach);
    std::unordered_set<std::uint64_t> shortcuts;
    for (Node from = 0; from < nodes; ++from) {
        for (Node step = 1; step <= reach; ++step) {
            Node to = (from + step) % nodes;
            if (2 * step == nodes && to < from) continue;
            // A dense ring may have no pair left to move a link to.
            for (int attempts = rewiring > 0 && random.uniform() < rewiring ? 50 : 0; attempts > 0; --attempts) {
                const auto other = static_cast<Node>(random.below(nodes));
                const auto [low, high] = std::minmax(from, other);
                if (std::min(high - low, nodes - (high - low)) <= reach ||
                    !shortcuts.insert(std::uint64_t{low} << 32U | high).second)
                    continue;
                to = other;
                break;
            }
            edges.emplace_back(from, to);
        }
    }
    return edges;
}

Edges scaleFree(Node nodes, Node links, Random& random) {
    Edges edges;
    edges.reserve(std::size_t{nodes} * std::min(links, nodes));
    std::vector<Node> chosenBy(nodes);
    for (Node node = 1; node < nodes; ++node) {
        const std::size_t older = edges.size();
        for (Node made = 0; made < std::min(links, node);) {
            Node target = made;
            if (node > links) {
                // A random end of a random link is a node drawn by degree.
                const std::size_t end = random.below(2 * older);
                target = end % 2 == 0 ? edges[end / 2].first : edges[end / 2].second;
            }
            if (std::exchange(chosenBy[target], node) == node) continue;
            edges.emplace_back(target, node);
            ++made;
        }
    }
    return edges;
}

}  // namespace weir::network
