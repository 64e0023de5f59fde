// Long runs against the formulas of queueing theory.
#include "tests/support/models.hpp"

namespace weir::test {
namespace {

double erlangB(int servers, double load) {
    double blocking = 1;
    for (int n = 1; n <= servers; ++n) blocking = load * blocking / (n + load * blocking);
    return blocking;
}

RunResult station(double rate, int servers, const std::string& settings, const std::string& connections = "") {
    return resultOf(
        concat(R"("stopTime": )", 400'000 / rate, R"(, "blocks": {"s": {"type": "Source", "rate": )", rate,
               R"(}, "p": {"type": "ResourcePool", "capacity": )", servers,
               R"(}, "k": {"type": "Sink"}, "lost": {"type": "Sink"}, "w": {"type": "Service", "pool": "p", )",
               settings, R"(}}, "connections": ["s -> w -> k")", connections, "]"));
}

TEST(Theory, ErlangBHoldsForAnyServiceTime) {
    const RunResult pooled =
        station(4, 5, R"x("delayTime": "uniform(0.5, 1.5)", "queueCapacity": 0)x", R"(, "w.outRejected -> lost")");
    EXPECT_NEAR(pooled.figure("lost", "count") / pooled.figure("s", "count"), erlangB(5, 4), 0.004);
    const RunResult plain = resultOf(
        R"("blocks": {"s": {"type": "Source", "rate": 4, "maxArrivals": 400000}, "q": {"type": "Queue", "capacity": 0},
        "d": {"type": "Delay", "delayTime": 1, "capacity": 5}, "k": {"type": "Sink"}, "lost": {"type": "Sink"}}, "connections": ["s -> q -> d -> k", "q.outRejected -> lost"])");
    EXPECT_NEAR(plain.figure("lost", "count") / 400000, erlangB(5, 4), 0.004);
}

TEST(Theory, ErlangC) {
    const double waits = erlangB(5, 3.5) / (1 - 0.7 * (1 - erlangB(5, 3.5)));
    EXPECT_NEAR(station(3.5, 5, R"x("delayTime": "exponential(mean=1)")x").figure("w", "wait.mean"), waits / 1.5,
                0.012);
}

TEST(Theory, ErlangA) {
    // The birth and death chain of 3 servers, 3 arrivals and a patience of 2.
    double weight = 1;
    double total = 1;
    double queue = 0;
    for (int n = 1; n < 200; ++n) {
        weight *= 3 / (std::min(n, 3) + 0.5 * std::max(n - 3, 0));
        total += weight;
        queue += weight * std::max(n - 3, 0);
    }
    const RunResult result = station(3, 3, R"x("delayTime": "exponential(mean=1)", "timeout": "exponential(mean=2)")x",
                                     R"(, "w.outTimeout -> lost")");
    EXPECT_NEAR(result.figure("lost", "count") / result.figure("s", "count"), 0.5 * queue / total / 3, 0.004);
    EXPECT_NEAR(result.figure("w", "length.mean"), queue / total, 0.03);
}

TEST(Theory, AJacksonNetworkWithFeedback) {
    // A quarter goes round again, so both stations see 4/3 arrivals: loads of 2/3 and 1/3.
    const RunResult result = resultOf(
        R"x("stopTime": 400000, "blocks": {"s": {"type": "Source", "rate": 1}, "q1": {"type": "Queue"}, "q2": {"type": "Queue"},
        "a": {"type": "Delay", "capacity": 1, "delayTime": "exponential(rate=2)"}, "b": {"type": "Delay", "capacity": 1, "delayTime": "exponential(rate=4)"},
        "again": {"type": "SelectOutput", "probability": 0.25}, "k": {"type": "Sink"}}, "connections": ["s -> q1 -> a -> q2 -> b -> again.outT -> q1", "again.outF -> k"])x");
    EXPECT_NEAR(result.figure("k", "timeInSystem.mean"), 2 + 0.5, 0.06);
    EXPECT_NEAR(result.figure("b", "utilization"), 1.0 / 3, 0.004);
}

TEST(Theory, PriorityQueuesWithAndWithoutPreemption) {
    const auto stays = [](const std::string& preempt) {
        return resultOf(
                   R"x("stopTime": 1000000, "attributes": {"rank": 0}, "blocks": {"s": {"type": "Source", "rate": 0.6, "onAtExit": "agent.rank = uniformInt(0, 1)"},
            "p": {"type": "ResourcePool", "capacity": 1}, "t": {"type": "Tally", "count": 2}, "k": {"type": "Sink", "onEnter": "t[agent.rank].add(time() - agent.createdAt)"},
            "w": {"type": "Service", "pool": "p", "priority": "agent.rank", "delayTime": "exponential(mean=1)", "preempt": )x" +
                   preempt + R"x(}},
            "connections": ["s -> w -> k"], "outputs": {"stays": "t.map(mean)"})x")
            .list("stays");
    };
    using testing::DoubleNear;
    // Cobham's formula, and the same for preemptive resume, with a load of 0.3 in each class.
    EXPECT_THAT(stays("false"),
                testing::ElementsAre(DoubleNear(1 + 0.6 / (0.7 * 0.4), 0.07), DoubleNear(1 + 0.6 / 0.7, 0.02)));
    EXPECT_THAT(stays("true"),
                testing::ElementsAre(DoubleNear(1 / 0.7 + 0.6 / (0.7 * 0.4), 0.08), DoubleNear(1 / 0.7, 0.02)));
}

}  // namespace
}  // namespace weir::test
