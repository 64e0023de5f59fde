#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::routing;
    declareWait(registry);
    declareEnter(registry);
    declareExit(registry);
    declareRestrictedArea(registry);
    declareTimeMeasure(registry);
    declareConveyor(registry);
}
