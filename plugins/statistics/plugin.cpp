#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::statistics;
    declareTally(registry);
    declareLevel(registry);
    declareTimeSeries(registry);
}
