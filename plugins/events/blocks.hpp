// Things that happen at a time, at a rate or on a condition.
#pragma once

#include "weir/plugin.hpp"

namespace weir::events {

void declareEventTimeout(Registry& registry);
void declareDynamicEvent(Registry& registry);
void declareEventRate(Registry& registry);
void declareEventCondition(Registry& registry);

}  // namespace weir::events
