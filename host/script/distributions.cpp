// Boost.Random's samplers are the same on every standard library, which those in std:: are not.
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "host/script/library.hpp"

namespace weir {
namespace {
namespace draw {

constexpr double largestCount = 1e15;

[[gnu::always_inline]] inline void need(bool holds, const char* what, double got) {
    if (!holds) fail(what, ", but got ", got);
}
bool isPositive(double x) { return x > 0 && x < infinity; }
bool isAtLeastZero(double x) { return x >= 0 && x < infinity; }
bool isCount(double x) { return std::abs(x) <= largestCount && x == std::floor(x); }
void needProbability(double p) { need(p >= 0 && p <= 1, "a probability must be from 0 to 1", p); }
void needOrder(double min, double mode, double max) {
    if (!(min <= mode && mode <= max && max - min < infinity)) {
        fail("the order is min, mode, max, and they must not fall, but got ", min, ", ", mode, ", ", max);
    }
}

[[gnu::flatten]] inline double unitExponential(Random& random) {
    return boost::random::exponential_distribution<double>()(random);
}

double exponentialByRate(Random& random, double rate) {
    need(rate >= 0, "exponential needs a rate of at least 0", rate);
    const double mean = 1 / rate;
    const double unit = unitExponential(random);
    return rarely(rate == 0) ? infinity : unit * mean;
}

double exponentialByMean(Random& random, double mean) {
    need(isAtLeastZero(mean), "exponential needs a mean of at least 0", mean);
    return unitExponential(random) * mean;
}

double normal(Random& random, double mean, double sd) {
    need(isAtLeastZero(sd), "a standard deviation must be at least 0", sd);
    return mean + sd * boost::random::normal_distribution<double>()(random);
}

double lognormalByLog(Random& random, double mu, double sigma) { return std::exp(normal(random, mu, sigma)); }

double lognormalByMean(Random& random, double mean, double sd) {
    need(isPositive(mean), "lognormal needs a mean above 0", mean);
    need(isAtLeastZero(sd), "a standard deviation must be at least 0", sd);
    const double variance = std::log1p(sd / mean * (sd / mean));
    return mean * lognormalByLog(random, -variance / 2, std::sqrt(variance));
}

/// By Marsaglia and Tsang's method, for a shape of at least 1. Boost's sampler takes six times as long.
[[gnu::flatten]] double unitGamma(Random& random, double shape) {
    const double centre = shape - 1.0 / 3;
    const double slope = 1 / std::sqrt(9 * centre);
    while (true) {
        const double z = boost::random::normal_distribution<double>()(random);
        const double root = 1 + slope * z;
        const double cube = root * root * root;
        const double chance = random.uniform();
        if (root > 0 && (chance < 1 - 0.0331 * (z * z) * (z * z) ||
                         std::log(chance) < z * z / 2 + centre * (1 - cube + std::log(cube))))
            return centre * cube;
    }
}

double gamma(Random& random, double shape, double scale) {
    need(isPositive(shape) && shape <= largestCount, "gamma needs a shape above 0 and at most 1e15", shape);
    need(isAtLeastZero(scale), "gamma needs a scale of at least 0", scale);
    if (shape >= 1) return unitGamma(random, shape) * scale;
    const double larger = unitGamma(random, shape + 1);
    return larger * std::exp(-unitExponential(random) / shape) * scale;
}

double erlang(Random& random, double k, double mean) {
    need(isCount(k) && k >= 1, "erlang needs a whole k from 1 to 1e15", k);
    need(isAtLeastZero(mean), "erlang needs a mean of at least 0", mean);
    if (k > 3) return gamma(random, k, mean / k);
    double sum = 0;
    for (int phase = 0; phase < static_cast<int>(k); ++phase) sum += unitExponential(random);
    return sum * mean / k;
}

double weibull(Random& random, double shape, double scale) {
    need(isPositive(shape), "weibull needs a shape above 0", shape);
    need(isAtLeastZero(scale), "weibull needs a scale of at least 0", scale);
    return scale * std::pow(unitExponential(random), 1 / shape);
}

double beta(Random& random, double alpha, double beta) {
    need(isPositive(alpha), "beta needs an alpha above 0", alpha);
    need(isPositive(beta), "beta needs a beta above 0", beta);
    const double first = gamma(random, alpha, 1);
    const double sum = first + gamma(random, beta, 1);
    // With tiny shapes both draws can underflow, and all the mass is at the two ends.
    return sum > 0 ? first / sum : static_cast<double>(random.uniform() * (alpha + beta) < alpha);
}

double binomial(Random& random, double n, double p) {
    need(isCount(n) && n >= 0, "binomial needs a whole n from 0 to 1e15", n);
    needProbability(p);
    return static_cast<double>(
        boost::random::binomial_distribution<std::int64_t>(static_cast<std::int64_t>(n), p)(random));
}

double pareto(Random& random, double shape, double min) {
    need(isPositive(shape), "pareto needs a shape above 0", shape);
    need(isPositive(min), "pareto needs a min above 0", min);
    return min * std::exp(unitExponential(random) / shape);
}

Value discrete(Random& random, List& values, List& weights) {
    if (values.items.size() != weights.items.size()) {
        fail("discrete has ", values.items.size(), " values, but ", weights.items.size(), " weights");
    }
    double total = 0;
    std::size_t last = 0;
    for (std::size_t at = 0; at < weights.items.size(); ++at) {
        const double weight = weights.items[at].number();
        need(isAtLeastZero(weight), "a weight must be at least 0", weight);
        total += weight;
        if (weight > 0) last = at;
    }
    need(isPositive(total), "the weights must add up to more than 0", total);
    double rest = random.uniform() * total;
    std::size_t chosen = 0;
    while (chosen < last && (rest -= weights.items[chosen].uncheckedNumber()) >= 0) ++chosen;
    return values.items[chosen];
}

double uniform(Random& random, double min, double max) {
    if (!isAtLeastZero(max - min)) fail("uniform needs a finite min that is not above max, but got ", min, ", ", max);
    return min + (max - min) * random.uniform();
}

double uniformInt(Random& random, double min, double max) {
    if (!isCount(min) || !isCount(max) || min > max) {
        fail("uniformInt needs whole numbers within 1e15 of 0, with min not above max, but got ", min, ", ", max);
    }
    // Up to here the bias of scaling is below one in a billion, and it needs no division.
    if (max - min < 1e6) return min + static_cast<double>(random.below(static_cast<std::int64_t>(max - min) + 1));
    return min + static_cast<double>(boost::random::uniform_int_distribution<std::int64_t>(
                     0, static_cast<std::int64_t>(max - min))(random));
}

double triangular(Random& random, double min, double mode, double max) {
    needOrder(min, mode, max);
    const double span = max - min;
    const double below = random.uniform() * span;
    return below < mode - min ? min + std::sqrt(below * (mode - min)) : max - std::sqrt((span - below) * (max - mode));
}

double pert(Random& random, double min, double mode, double max) {
    needOrder(min, mode, max);
    const double span = max - min;
    return span == 0 ? min : min + span * beta(random, 1 + 4 * (mode - min) / span, 1 + 4 * (max - mode) / span);
}

double poisson(Random& random, double mean) {
    need(mean >= 0 && mean <= largestCount, "poisson needs a mean from 0 to 1e15", mean);
    return mean == 0 ? 0 : static_cast<double>(boost::random::poisson_distribution<std::int64_t>(mean)(random));
}

double geometric(Random& random, double p) {
    need(p > 0 && p <= 1, "geometric needs a probability above 0 and at most 1", p);
    return std::floor(unitExponential(random) / -std::log1p(-p));
}

bool randomTrue(Random& random, double p) {
    needProbability(p);
    return random.uniform() < p;
}

Value empirical(Random& random, List& list) {
    if (list.items.empty()) fail("empirical needs a list that is not empty");
    return list.items[random.below(list.items.size())];
}

}  // namespace draw
}  // namespace

void declareDistributions(Registry& registry) {
    using namespace draw;
    const auto continuous = [](Function& function) { function.named().truncatable(); };
    continuous(registry.function<exponentialByRate>("exponential", {"rate"}, "Events per unit of time."));
    continuous(registry.function<exponentialByMean>("exponential", {"mean"}, "The mean time between events."));
    continuous(registry.function<normal>("normal", {"mean", "sd"}, "It can be negative; give min=0 for a time."));
    continuous(registry.function<lognormalByMean>("lognormal", {"mean", "sd"}, "By the moments of the value itself."));
    continuous(registry.function<lognormalByLog>("lognormal", {"mu", "sigma"}, "By those of its logarithm."));
    continuous(registry.function<draw::gamma>("gamma", {"shape", "scale"}, "Its mean is shape * scale."));
    continuous(
        registry.function<erlang>("erlang", {"k", "mean"}, "The sum of k exponentials; mean is that of the sum."));
    continuous(registry.function<weibull>("weibull", {"shape", "scale"}, "For times to failure."));
    continuous(registry.function<beta>("beta", {"alpha", "beta"}, "From 0 to 1."));
    continuous(registry.function<pareto>("pareto", {"shape", "min"}, "A heavy tail above min."));
    registry.function<binomial>("binomial", {"n", "p"}, "The successes in n trials.").named();
    registry.function<discrete>("discrete", {"values", "weights"}, "One of the values, in proportion to its weight.")
        .named()
        .returnsTypeOf("values");
    registry.function<uniform>("uniform", {"min", "max"}, "Any number from min up to max.");
    registry.function<uniformInt>("uniformInt", {"min", "max"}, "A whole number; both ends are included.");
    registry.function<triangular>("triangular", {"min", "mode", "max"}, "Most likely at the mode.");
    registry.function<pert>("pert", {"min", "mode", "max"}, "A smooth curve with the mean (min + 4 mode + max) / 6.");
    registry.function<poisson>("poisson", {"mean"}, "A count of events.");
    registry.function<geometric>("geometric", {"p"}, "The failures before the first success: 0, 1, 2 ...");
    registry.function<randomTrue>("randomTrue", {"p"}, "True with probability p.");
    registry.function<empirical>("empirical", {"list"}, "One of the list's items, each as likely.")
        .returnsTypeOf("list");
}

}  // namespace weir
