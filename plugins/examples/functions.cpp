// A script function, and a distribution, which is a function that takes a random stream first.
#include <cmath>

#include "examples.hpp"

namespace examples {
namespace {

double tariff(double minutes, double perStartedHour) { return std::ceil(minutes / 60) * perStartedHour; }

double logLogistic(weir::Random& random, double median, double shape) {
    if (!(median > 0 && shape > 0)) weir::fail("its median and its shape must be above 0");
    const double share = random.uniform();
    return median * std::pow(share / (1 - share), 1 / shape);
}

}  // namespace

void declareFunctions(weir::Registry& registry) {
    registry.function<tariff>("exampleTariff", {"minutes", "perStartedHour"}, "What a stay costs.");
    registry.function<logLogistic>("exampleLogLogistic", {"median", "shape"}, "A skewed time with a heavy tail.")
        .named()
        .truncatable();
}

}  // namespace examples
