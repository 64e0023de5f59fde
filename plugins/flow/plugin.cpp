#include "blocks.hpp"

WEIR_PLUGIN(registry) {
    using namespace weir::flow;
    declareSource(registry);
    declareSink(registry);
    declareQueue(registry);
    declareDelay(registry);
    declareSelectOutput(registry);
    declareSelectOutputN(registry);
}
