#include "examples.hpp"

WEIR_PLUGIN(registry) {
    examples::declareMeter(registry);
    examples::declareKiosk(registry);
    examples::declareFunctions(registry);
    examples::declareHeadcount(registry);
    examples::declareBank(registry);
}
