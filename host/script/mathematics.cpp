// To add a script function: write it here, and declare it below.
#include <cmath>

#include "host/script/library.hpp"

namespace weir {
namespace {

double absolute(double x) { return std::abs(x); }
double roundedDown(double x) { return std::floor(x); }
double roundedUp(double x) { return std::ceil(x); }
double squareRoot(double x) { return std::sqrt(x); }
double exponent(double x) { return std::exp(x); }
double logarithm(double x) { return std::log(x); }
double power(double x, double y) { return std::pow(x, y); }
double sine(double x) { return std::sin(x); }
double cosine(double x) { return std::cos(x); }

/// Halves go up, as in Java.
double rounded(double x) { return x - std::floor(x) >= 0.5 ? std::floor(x) + 1 : std::floor(x); }

}  // namespace

void declareMathematics(Registry& registry) {
    registry.function<absolute>("abs", {"x"}, "The size of x.");
    registry.function<roundedDown>("floor", {"x"}, "The greatest whole number that is not above x.");
    registry.function<roundedUp>("ceil", {"x"}, "The least whole number that is not below x.");
    registry.function<rounded>("round", {"x"}, "The nearest whole number; halves go up.");
    registry.function<squareRoot>("sqrt", {"x"}, "The square root.");
    registry.function<exponent>("exp", {"x"}, "e to the power of x.");
    registry.function<logarithm>("log", {"x"}, "The natural logarithm.");
    registry.function<power>("pow", {"x", "y"}, "x to the power of y.");
    registry.function<sine>("sin", {"x"}, "The sine of an angle in radians.");
    registry.function<cosine>("cos", {"x"}, "The cosine of an angle in radians.");
}

}  // namespace weir
