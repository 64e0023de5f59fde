// The functions that every script can call. They are declared just as a plugin's are.
#pragma once

#include "weir/plugin.hpp"

namespace weir {

void declareMathematics(Registry& registry);
void declareDistributions(Registry& registry);

}  // namespace weir
