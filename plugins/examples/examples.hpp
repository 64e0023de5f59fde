// One worked example of each thing that a plugin can supply. configs/car_wash.json and configs/bank.json use them.
#pragma once

#include "weir/weir.hpp"

namespace examples {

void declareMeter(weir::Registry& registry);
void declareKiosk(weir::Registry& registry);
void declareFunctions(weir::Registry& registry);
void declareHeadcount(weir::Registry& registry);
void declareBank(weir::Registry& registry);

}  // namespace examples
