// Pools of units, their users, their shifts and their breakdowns.
#pragma once

#include "weir/plugin.hpp"

namespace weir::resources {

void declareSchedule(Registry& registry);
void declarePool(Registry& registry);
void declareSeize(Registry& registry);
void declareRelease(Registry& registry);
void declareService(Registry& registry);
void declareDowntime(Registry& registry);

}  // namespace weir::resources
