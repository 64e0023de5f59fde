// The modeller's own statistics.
#pragma once

#include "weir/plugin.hpp"

namespace weir::statistics {

void declareTally(Registry& registry);
void declareLevel(Registry& registry);
void declareTimeSeries(Registry& registry);

}  // namespace weir::statistics
