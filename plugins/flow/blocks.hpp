// The core of a flowchart.
#pragma once

#include "weir/plugin.hpp"

namespace weir::flow {

void declareSource(Registry& registry);
void declareSink(Registry& registry);
void declareQueue(Registry& registry);
void declareDelay(Registry& registry);
void declareSelectOutput(Registry& registry);
void declareSelectOutputN(Registry& registry);

}  // namespace weir::flow
