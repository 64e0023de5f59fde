// Blocks that join agents and part them.
#pragma once

#include "weir/plugin.hpp"

namespace weir::grouping {

void declareContents(Registry& registry);
void declareBatch(Registry& registry);
void declareUnbatch(Registry& registry);
void declareSplit(Registry& registry);
void declareCombine(Registry& registry);
void declareMatch(Registry& registry);
void declareAssembler(Registry& registry);
void declarePickup(Registry& registry);
void declareDropoff(Registry& registry);

}  // namespace weir::grouping
