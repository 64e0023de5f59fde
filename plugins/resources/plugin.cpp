#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::resources;
    declareSchedule(registry);
    declarePool(registry);
    declareSeize(registry);
    declareRelease(registry);
    declareService(registry);
    declareDowntime(registry);
}
