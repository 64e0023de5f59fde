#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::events;
    declareEventTimeout(registry);
    declareDynamicEvent(registry);
    declareEventRate(registry);
    declareEventCondition(registry);
}
