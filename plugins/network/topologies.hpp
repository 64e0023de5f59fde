// Undirected graphs without loops or double links.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "weir/random.hpp"

namespace weir::network {

using Node = std::uint32_t;
using Edges = std::vector<std::pair<Node, Node>>;

/// Erdos and Renyi: every pair is linked with the same chance.
Edges randomGraph(Node nodes, double meanDegree, Random& random);
/// Watts and Strogatz: each node is linked to `reach` on either side, and each link is moved with a chance.
Edges smallWorld(Node nodes, Node reach, double rewiring, Random& random);
/// Barabasi and Albert: each new node links to `links` older ones, in proportion to their degrees.
Edges scaleFree(Node nodes, Node links, Random& random);

}  // namespace weir::network
