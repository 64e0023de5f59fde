#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::grouping;
    declareContents(registry);
    declareBatch(registry);
    declareUnbatch(registry);
    declareSplit(registry);
    declareCombine(registry);
    declareMatch(registry);
    declareAssembler(registry);
    declarePickup(registry);
    declareDropoff(registry);
}
