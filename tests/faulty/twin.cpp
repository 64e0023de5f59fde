#include "weir/flow_block.hpp"
#include "weir/plugin.hpp"

WEIR_PLUGIN(registry) { registry.block<weir::PassBlock>("Conveyor", "Repeats a name."); }
