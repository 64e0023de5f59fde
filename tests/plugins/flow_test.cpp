#include "tests/support/models.hpp"

namespace weir::test {
namespace {

const std::string server = R"("work": {"type": "Delay", "delayTime": 10, "capacity": 1})";
const std::string gone = R"x("gone": {"type": "Sink", "onEnter": "print(time(), 'gone', agent.id)"})x";

TEST(Source, FirstArrivalLimitAndBulk) {
    EXPECT_EQ(
        prints(chart(
            R"("s": {"type": "Source", "interarrivalTime": 3, "firstArrival": 1, "maxArrivals": 2, "agentsPerArrival": 2})",
            R"("s -> done")")),
        "1 1|1 2|4 3|4 4");
}

TEST(Source, InjectedAgentsMoveAfterTheActionAndStopEndsArrivals) {
    EXPECT_EQ(prints(chart(
                  R"("s": {"type": "Source", "interarrivalTime": 2})" + at(3, "s.inject(2); s.stop(); print(s.size())"),
                  R"("s -> done")")),
              "2 1|2|3 2|3 3");
}

TEST(Source, OnDemandKeepsAServerBusyAndDatesAgentsFromTheirLeaving) {
    const RunResult result = resultOf(
        chart(R"("s": {"type": "Source", "onDemand": true, "maxArrivals": 3}, "h": {"type": "Hold"}, )" + server,
              R"("s -> h -> work -> done")"));
    EXPECT_EQ(std::pair(result.time, result.figure("done", "timeInSystem.max")), std::pair(30.0, 10.0));
}

TEST(Source, ARateFollowsVariablesAndTheClock) {
    const auto count = [](const std::string& rate) {
        return resultOf(
                   R"("stopTime": 100, "variables": {"r": 0}, "connections": ["s -> k"], "blocks": {"k": {"type": "Sink"}, "s": {"type": "Source", "rate": ")" +
                   rate + "\"}" + at(40, "r = 500") + at(60, "r = 0") + "}")
            .figure("k", "count");
    };
    EXPECT_NEAR(count("r"), 10000, 400);
    EXPECT_NEAR(count("2 * time()"), 10000, 400);
    EXPECT_NEAR(count("time() % 10 < 1 ? 1000 : 0"), 10000, 400);
    EXPECT_NEAR(count("100 + 100 * sin(time())"), 10000 + 100 * (1 - std::cos(100)), 400);
}

TEST(Source, DecimalGapsDoNotDrift) {
    EXPECT_EQ(
        resultOf(chart(R"("s": {"type": "Source", "interarrivalTime": 0.01})", R"("s -> done")", R"("stopTime": 1)"))
            .created,
        100);
}

TEST(Queue, LastInFirstOut) {
    EXPECT_EQ(
        prints(chart(
            R"("s": {"type": "Source", "times": [0, 1, 2]}, "q": {"type": "Queue", "queuing": "lifo"}, )" + server,
            R"("s -> q -> work -> done")")),
        "10 1|20 3|30 2");
}

TEST(Queue, AFullOneRejectsOnlyIfItCan) {
    const std::string blocks =
        R"("s": {"type": "Source", "times": [0, 1, 2, 11]}, "q": {"type": "Queue", "capacity": 1}, )" + server + ", " +
        gone;
    EXPECT_EQ(prints(chart(blocks, R"("s -> q -> work -> done", "q.outRejected -> gone")")), "2 gone 3|10 1|20 2|30 4");
    EXPECT_EQ(prints(chart(blocks, R"("s -> q -> work -> done")")), "10 1|20 2|30 3|40 4");
}

TEST(Queue, AnArrivalThatCannotBeRejectedEntersWhenThereIsRoom) {
    EXPECT_EQ(
        prints(chart(
            R"("s": {"type": "Source", "times": [0, 1, 2]}, "q": {"type": "Queue", "capacity": 1}, "h": {"type": "Hold", "initiallyBlocked": true}, )" +
                server + ", " + gone,
            R"("s -> q -> work -> done", "q.outRejected -> h -> gone")")),
        "10 1|20 2|30 3");
}

TEST(Queue, ScriptsCanLookIntoItAndRemove) {
    const std::string model =
        chart(R"("s": {"type": "Source", "times": [0, 1, 2, 3]}, "q": {"type": "Queue"}, )" + server +
                  at(5, "print(q.get(2).id, q.count(id > 2)); for (a in q) if (a.id < 4) q.remove(a)"),
              R"("s -> q -> work -> done")");
    EXPECT_EQ(prints(model), "4 2|10 1|20 4");
    EXPECT_EQ(resultOf(model).destroyed, 4);
}

TEST(Flow, AReturningAgentDoesNotTakeTheRoomThatItLeft) {
    EXPECT_EQ(
        prints(chart(
            R"x("s": {"type": "Source", "times": [0, 1]}, "first": {"type": "Queue"}, "again": {"type": "Queue"},
        "pick": {"type": "SelectOutput", "condition": "time() == 10"}, "other": {"type": "Source", "times": [2]}, "third": {"type": "Queue"}, )x" +
                server,
            R"("s -> first -> work -> pick", "other -> third -> work", "pick.outT -> again -> work", "pick.outF -> done")")),
        "20 3|30 1|40 2");
}

TEST(Flow, OneAgentGoesAsFarAsItCanAndThenItsRoomIsRefilled) {
    EXPECT_EQ(
        prints(chart(
            R"x("s": {"type": "Source", "times": [0, 0, 0]}, "q": {"type": "Queue", "capacity": 2, "onEnter": "if (time() > 0) print('in', agent.id)"},
        "h": {"type": "Hold", "initiallyBlocked": true})x" +
                at(1, "h.unblock()"),
            R"("s -> q -> h -> done")")),
        "1 1|in 3|1 2|1 3");
}

TEST(Flow, ALongChainNeedsNoStack) {
    const RunResult result = resultOf(
        chart(R"("s": {"type": "Source", "times": [0], "agentsPerArrival": 3}, "q": {"type": "Queue", "count": 50000})",
              R"x("s -> q[0]", {"for": "i in range(49999)", "connect": "q[i] -> q[i + 1]"}, "q[49999] -> done")x"));
    EXPECT_EQ(result.figure("q[]", "count"), 150000);
}

TEST(Flow, ManyFeedersAreServedInTurn) {
    std::string expected;
    for (int agent = 1; agent <= 140; ++agent) expected += concat(agent == 1 ? "" : "|", (agent - 1) % 70);
    EXPECT_EQ(
        prints(
            R"x("attributes": {"from": 0}, "blocks": {"s": {"type": "Source", "count": 70, "times": [0, 0], "onAtExit": "agent.from = index"},
        "k": {"type": "Sink", "onEnter": "print(agent.from)"}, )x" +
            server + R"x(}, "connections": [{"for": "i in range(70)", "connect": "s[i] -> work"}, "work -> k"])x"),
        expected);
}

TEST(Flow, AStuckRunSaysWhereAgentsAreAndWhy) {
    EXPECT_EQ(
        remarksOf(chart(
            R"("s": {"type": "Source", "times": [0, 1]}, "h": {"type": "Hold", "initiallyBlocked": true}, )" + server,
            R"("s -> work -> h -> done")")),
        "1 agent waits in s for work, which is full\n1 agent waits in work for h, which is blocked\n");
}

TEST(Delay, StopDelayEndsAnEndlessOne) {
    EXPECT_EQ(
        prints(chart(R"("s": {"type": "Source", "times": [0, 0]}, "d": {"type": "Delay", "delayTime": "infinity"})" +
                         at(4, "d.stopDelay(d.get(1))"),
                     R"("s -> d -> done")")),
        "4 2");
}

TEST(SelectOutputN, EveryWayOfChoosing) {
    const auto counts = [](const std::string& rule) {
        return resultOf(
                   R"("parameters": {"mix": [0.2, 0, 0.8]}, "blocks": {"s": {"type": "Source", "interarrivalTime": 1, "maxArrivals": 9000}, "p": {"type": "SelectOutputN", )" +
                   rule +
                   R"x(}, "d": {"type": "Delay", "count": 3, "delayTime": 1.5, "capacity": 1}, "k": {"type": "Sink"}}, "outputs": {"n": "d.map(count())"},
            "connections": ["s -> p", {"for": "i in range(3)", "connect": "p.out[i] -> d[i] -> k"}])x")
            .list("n");
    };
    EXPECT_EQ(counts(R"("exitNumber": "agent.id % 3 + 1")"), (std::vector<double>{3000, 3000, 3000}));
    EXPECT_EQ(counts(R"("conditions": ["agent.id <= 10", "agent.id <= 30"])"), (std::vector<double>{10, 20, 8970}));
    EXPECT_EQ(counts(R"("firstAvailable": true)"), (std::vector<double>{4500, 4500, 0}));
    EXPECT_THAT(counts(R"("probabilities": "mix")"),
                testing::ElementsAre(testing::DoubleNear(1800, 160), 0, testing::DoubleNear(7200, 160)));
}

TEST(Hold, OpeningAndClosingInOneActionLetsNobodyThrough) {
    EXPECT_EQ(prints(chart(R"("s": {"type": "Source", "times": [0]}, "h": {"type": "Hold", "initiallyBlocked": true})" +
                               at(1, "h.unblock(); h.block()") + at(2, "h.unblock()"),
                           R"("s -> h -> done")")),
              "2 1");
}

TEST(Hold, AConditionOnTimeAndTheAgentOpensForEachAtItsOwnTime) {
    EXPECT_EQ(prints(chart(R"x("s": {"type": "Source", "times": [0, 0, 0]}, "d": {"type": "Delay", "delayTime": 1},
        "h": {"type": "Hold", "mode": "CONDITIONAL", "condition": "time() < 10 - 2 * agent.id"})x",
                           R"("s -> d -> h -> done")")),
              "4 3|6 2|8 1");
}

TEST(Hold, BlockClosesAConditionalOneForAll) {
    EXPECT_EQ(
        prints(chart(
            R"("s": {"type": "Source", "times": [2]}, "h": {"type": "Hold", "mode": "CONDITIONAL", "condition": false})" +
                at(1, "h.block()") + at(5, "h.unblock()"),
            R"("s -> h -> done")")),
        "5 1");
}

TEST(Delay, RefillsAPlaceThatTheNextBlocksActionEmpties) {
    // The first leaves at 1 and has the second removed, so two enter then, and the last two at 2.
    EXPECT_EQ(
        prints(R"x("blocks": {"s": {"type": "Source", "times": [0, 0.5, 0.6, 0.7, 0.8, 0.9]}, "q": {"type": "Queue"},
        "d": {"type": "Delay", "capacity": 2, "delayTime": 1},
        "k": {"type": "Sink", "onEnter": "print(time()); if (agent.id == 1) d.remove(d.get(0))"}},
        "connections": ["s -> q -> d -> k"])x"),
        "1|2|2|3|3");
}

TEST(Source, SaysWhenAnInfiniteGapEndedItsArrivals) {
    EXPECT_THAT(
        remarksOf(R"("variables": {"r": 0}, )" +
                  chart(R"x("s": {"type": "Source", "interarrivalTime": "exponential(rate=r)"})x", R"("s -> done")")),
        HasSubstr("s drew an infinite gap"));
}

TEST(Source, ReusedAgentsHaveFreshAttributes) {
    EXPECT_EQ(
        prints(
            R"x("attributes": {"kg": 1, "tag": "a", "xs": [7]}, "blocks": {"s": {"type": "Source", "times": [0, 1, 2]},
        "k": {"type": "Sink", "onEnter": "print(agent.kg, agent.tag, agent.xs); agent.kg++; agent.tag += 'b'; agent.xs.add(8)"}},
        "connections": ["s -> k"])x"),
        "1 a [7]|1 a [7]|1 a [7]");
}

TEST(Delay, ANegativeDrawFailsTheRunOnlyWhenItIsUsed) {
    const auto model = [](const std::string& agents) {
        return R"x("blocks": {"s": {"type": "Source", "interarrivalTime": 1, "maxArrivals": )x" + agents +
               R"x(}, "d": {"type": "Delay", "delayTime": "normal(mean=2, sd=1)"}, "k": {"type": "Sink"}},
               "connections": ["s -> d -> k"], "outputs": {"n": "k.count()"})x";
    };
    const std::string failure = failureOf(model("10000"));
    ASSERT_THAT(failure, HasSubstr("at least 0"));
    const int culprit = std::stoi(failure.substr(failure.find("time ") + 5));
    EXPECT_EQ(resultOf(model(concat(culprit - 1))).output("n"), culprit - 1);
}

TEST(SelectOutputN, GivesNarrowExitsTheirShareAndEmptyOnesNothing) {
    const std::vector<double> shares{0, 0.5, 0.001, 0, 0.002, 0.497, 0};
    constexpr double count = 200'000;
    std::string probabilities;
    std::string sinks;
    std::string connections;
    for (std::size_t exit = 1; exit <= shares.size(); ++exit) {
        probabilities += concat(exit > 1 ? ", " : "", shares[exit - 1]);
        sinks += concat(R"(, "k)", exit, R"(": {"type": "Sink"})");
        connections += concat(R"(, "o.out)", exit, " -> k", exit, "\"");
    }
    const RunResult result = resultOf(concat(R"("blocks": {"s": {"type": "Source", "rate": 1, "maxArrivals": )", count,
                                             R"(}, "o": {"type": "SelectOutputN", "probabilities": [)", probabilities,
                                             "]}", sinks, R"(}, "connections": ["s -> o")", connections, "]"));
    for (std::size_t exit = 1; exit <= shares.size(); ++exit) {
        const double share = shares[exit - 1];
        EXPECT_NEAR(result.figure(concat("k", exit), "count"), share * count,
                    4 * std::sqrt(share * (1 - share) * count));
    }
}

}  // namespace
}  // namespace weir::test
