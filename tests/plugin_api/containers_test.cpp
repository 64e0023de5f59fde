#include <gtest/gtest.h>

#include <numeric>

#include "weir/random.hpp"
#include "weir/ranking.hpp"
#include "weir/statistics.hpp"
#include "weir/value.hpp"

namespace weir::test {
namespace {

TEST(Tally, GivesTheFiguresOfASmallSampleExactly) {
    Tally tally;
    EXPECT_TRUE(std::isnan(tally.mean()) && std::isnan(tally.max()) && std::isnan(tally.quantile(0.5)));
    for (const double value : {4, 0, -2, 6, 0, 10}) tally.add(value);
    EXPECT_DOUBLE_EQ(tally.mean(), 3);
    EXPECT_DOUBLE_EQ(tally.sd(), std::sqrt(102.0 / 5));
    EXPECT_EQ(std::tuple(tally.min(), tally.quantile(0.5), tally.quantile(0.6), tally.max()), std::tuple(-2, 0, 4, 10));
}

TEST(Tally, KeepsASmallSpreadAmongLargeValues) {
    Tally tally;
    for (int at = 0; at < 1000; ++at) tally.add(1e12 + at % 2);
    EXPECT_NEAR(tally.sd(), 0.5 * std::sqrt(1000.0 / 999), 1e-9);
}

TEST(Tally, QuantilesAreWithinOnePercentAlsoWhenPooled) {
    Random random(5);
    std::array<Tally, 2> halves;
    std::vector<double> values;
    for (std::size_t at = 0; at < 20'000; ++at) {
        values.push_back(at % 10 == 0 ? 0 : (at % 7 == 0 ? -1 : 1) * std::exp(60 * random.uniform() - 30));
        halves[at < 20 ? 0 : 1].add(values.back());
    }
    halves[0].merge(halves[1]);
    std::sort(values.begin(), values.end());
    for (std::size_t percent = 1; percent < 100; ++percent) {
        const double exact = values[200 * percent - 1];
        EXPECT_NEAR(halves[0].quantile(static_cast<double>(percent) / 100), exact, 0.01 * std::abs(exact));
    }
    EXPECT_NEAR(halves[0].mean() / (std::accumulate(values.begin(), values.end(), 0.0) / 20'000), 1, 1e-9);
}

TEST(Level, WeighsByTimeAndIgnoresValuesThatLastNone) {
    Level level;
    level.set(0, 2);
    level.set(3, 9);
    level.set(3, 4);
    const LevelSummary summary = level.summary(4);
    EXPECT_EQ(std::tuple(summary.mean(), summary.min, summary.max), std::tuple(2.5, 2, 4));
}

struct Ranked : Link {
    static double priorityOf(const Ranked& item) { return item.priority; }
    double priority = 0;
};

TEST(Ranking, AgreesWithAStableSort) {
    for (const auto& [priorities, spacing] :
         {std::pair{1, 1.0}, {3, 1.0}, {40, 1.0}, {12, 0.25}, {60, 0.5}, {1000, 1.0}, {1000, 0.02}}) {
        Random random(priorities);
        Memory memory;
        std::vector<Ranked> items(priorities < 1000 ? 90 : 400);
        Chain<Ranked> chain;
        Ranking<Ranked, Ranked::priorityOf> ranking(chain, memory);
        std::vector<Ranked*> expected;
        for (int step = 0; step < 8000; ++step) {
            // Random churn, and then service from the front until the chain is empty.
            const bool drains = step % 2000 >= 1500 && !chain.empty();
            Ranked& item = drains ? chain.front() : items[random.below(step % 2000 < 200 ? 4 : items.size())];
            if (item.linked()) {
                step % 2 == 0 ? ranking.forget(item) : ranking.forgetAny(item);
                item.unlink();
                std::erase(expected, &item);
            } else {
                item.priority = spacing * (static_cast<double>(random.below(priorities)) - priorities / 2.0 +
                                           0.5 * (priorities % 2));
                ranking.insert(item);
                expected.insert(
                    std::ranges::find_if(expected, [&](auto* each) { return each->priority < item.priority; }), &item);
            }
            std::vector<Ranked*> got;
            for (Ranked& each : chain) got.push_back(&each);
            ASSERT_EQ(got, expected);
        }
    }
}

TEST(Value, KeepsEveryKindApart) {
    EXPECT_EQ(Value(-infinity).kind(), Kind::Number);
    EXPECT_TRUE(Value(-missing).isNull());
    EXPECT_FALSE(Value(true) == Value(1));
    EXPECT_TRUE(List::of({"a", 0.0}) == List::of({"a", -0.0}));
    EXPECT_THROW(static_cast<void>(Value("1").number()), RunError);
}

}  // namespace
}  // namespace weir::test
