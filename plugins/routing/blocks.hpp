// Blocks that park, limit, time and carry agents.
#pragma once

#include "weir/plugin.hpp"

namespace weir::routing {

void declareWait(Registry& registry);
void declareEnter(Registry& registry);
void declareExit(Registry& registry);
void declareRestrictedArea(Registry& registry);
void declareTimeMeasure(Registry& registry);
void declareConveyor(Registry& registry);

}  // namespace weir::routing
