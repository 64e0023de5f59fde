// Agent types, populations, ports and networks.
#include "tests/support/models.hpp"
#include "weir/builder.hpp"

namespace weir::test {
namespace {

/// Three nodes, each with a leaf and a statechart, that tell of all that they get.
std::string messages(const std::string& action, const std::string& onSend = "", const std::string& onReceive = "") {
    return prints(
        concat(R"x("agentTypes": {"Leaf": {"blocks": {"p": {"type": "Port", "onReceive": "print('leaf', msg)"}}},
        "Node": {"blocks": {"p": {"type": "Port", "onSend": ")x",
               onSend, R"x(", "onReceive": "print(index, msg);)x", onReceive, R"x("}, "leaf": {"type": "Leaf"},
            "chart": {"type": "Statechart", "initial": "S", "states": {"S": {}}, "transitions": [{"from": "S", "message": true, "action": "print('chart', msg)"}]}}}},
        "blocks": {"n": {"type": "Node", "count": 3})x",
               at(1, "let a = n[0]; let b = n[1]; let c = n[2];" + action + "; print('sent')"), "}"));
}

TEST(Port, DeliversAtOnceInTheOrderLinked) {
    EXPECT_EQ(messages("a.p.connect(c.p); a.p.connect(b.p); a.p.send(7)"), "2 7|1 7|sent");
}

TEST(Port, ReceivesDownwardsAndThenToStatecharts) {
    EXPECT_EQ(messages("a.p.map(a.chart); a.p.map(a.leaf.p); a.p.connect(b.p); a.p.receive(7)"),
              "0 7|leaf 7|sent|chart 7");
}

TEST(Port, SendsUpwardsThroughItsOwnersPort) {
    EXPECT_EQ(messages("a.p.map(a.leaf.p); a.p.connect(b.p); a.leaf.p.send(7)"), "1 7|sent");
}

TEST(Port, MappingTwiceMakesOneLinkAndUnmapUndoesIt) {
    EXPECT_EQ(messages("a.p.map(a.leaf.p); a.p.map(a.leaf.p); a.p.receive(1); a.p.unmap(a.leaf.p); a.p.receive(2)"),
              "0 1|leaf 1|0 2|sent");
}

TEST(Port, EitherActionCanVeto) {
    EXPECT_EQ(messages("a.p.connect(b.p); b.p.map(b.leaf.p); a.p.send(1); a.p.send(2); a.p.send(3)",
                       "if (msg == 1) return false", "return msg != 2"),
              "1 2|1 3|leaf 3|sent");
}

TEST(Port, ALinkRemovedDuringADeliveryGetsNothingMore) {
    EXPECT_EQ(messages("a.p.connect(b.p); a.p.connect(c.p); a.p.send(1)", "", "main.n[0].p.disconnect(main.n[2].p)"),
              "1 1|sent");
}

TEST(Port, ALinkMadeDuringADeliveryStartsWithTheNextMessage) {
    EXPECT_EQ(messages("a.p.connect(b.p); a.p.send(1); a.p.send(2)", "", "main.n[0].p.connect(main.n[2].p)"),
              "1 1|1 2|2 2|sent");
}

TEST(Port, ARemovedAgentGetsNothingMore) {
    EXPECT_EQ(messages("a.p.connect(b.p); a.p.connect(c.p); a.p.send(1)", "", "main.n.remove(main.n[2])"), "1 1|sent");
}

TEST(Port, ReceivingWakesTheOwnersPredicatesEvenAfterAVeto) {
    bool truth = false;
    AgentBuilder inner;
    inner.block("p", "Port", {{"onReceive", [&truth](Scope& /*scope*/) { return truth = true, false; }}});
    inner.block("c", "EventCondition",
                {{"condition", [&truth](Scope& /*scope*/) { return truth; }}, {"action", "print(time())"}});
    ModelBuilder model;
    model.agentType("Inner", inner);
    model.block("inner", "Inner");
    model.block("go", "EventTimeout", {{"timeout", 3}, {"action", "inner.p.receive(1)"}});
    EXPECT_EQ(printsOf(Model(stockCatalog(), model.description())), "3");
}

TEST(Port, BadLinksAndMessagesAreNamed) {
    EXPECT_THAT(messages("a.p.connect(b.leaf.p)"), HasSubstr("n[0].p and n[1].leaf.p cannot be linked"));
    EXPECT_THAT(refusalOf(R"("blocks": {"a": {"type": "Port"}, "b": {"type": "Port"}}, "connections": ["a <-> b"])"),
                HasSubstr("a and b cannot be linked"));
    EXPECT_THAT(failureOf(R"("agentTypes": {"Order": {}}, "blocks": {"p": {"type": "Port", "messageType": "Order"})" +
                          at(1, "p.receive(5)") + "}"),
                HasSubstr("takes an agent of type Order, but the message is a number"));
}

const std::string cellType =
    R"x("agentTypes": {"Cell": {"parameters": {"speed": 1}, "variables": {"other": {"type": "Cell"}}, "onDestroy": "print('bye', index)",
    "blocks": {"e": {"type": "EventTimeout", "timeout": "10 * speed", "action": "main.cells.remove(self); print('self', speed)"}}}}, )x";

TEST(Population, GrowsShrinksAndNeverRenumbers) {
    EXPECT_EQ(prints(cellType + R"("blocks": {"cells": {"type": "Cell", "count": 3, "speed": "1 + index"})" +
                     at(1,
                        "cells.remove(cells[1]); cells.add(speed=0.5); cells.add(); print(cells.map(index), "
                        "cells.sum(speed), cells[1].speed)") +
                     "}"),
              "bye 1|[0, 2, 3, 4] 9.5 3|bye 3|self 0.5|bye 0|self 1|bye 2|self 3|bye 4|self 5");
}

TEST(Population, PositionsAgreeWithAListUnderRandomChange) {
    EXPECT_EQ(
        prints(
            R"x("agentTypes": {"A": {}}, "variables": {"shadow": {"type": "list<A>"}}, "blocks": {"all": {"type": "A", "count": 0}}, "onStartup": [
        "for (step in range(3000)) {", "if (all.size() < 2 || randomTrue(0.52)) shadow.add(all.add()); else all.remove(shadow.removeAt(uniformInt(0, all.size() - 1)))",
        "let at = uniformInt(0, all.size() - 1); if (all[at] != shadow[at]) error('wrong') }", "print(all.size() == shadow.size())"])x"),
        "true");
}

TEST(Population, AReferenceToARemovedAgentFails) {
    EXPECT_THAT(
        prints(cellType + R"("blocks": {"cells": {"type": "Cell", "count": 2})" + at(1, "cells[1].other = cells[0]") +
               at(2, "cells.remove(cells[0])") + at(3, "print(cells[0].other.speed)") + "}"),
        HasSubstr("cells[0], which has been removed"));
}

TEST(Population, StatisticsArePooledWithThoseOfRemovedMembers) {
    const RunResult result = resultOf(
        R"x("agentTypes": {"A": {"onStartup": "t.add(index)", "blocks": {"t": {"type": "Tally"}}}}, "blocks": {"all": {"type": "A", "count": 4})x" +
        at(1, "all.remove(all[3])") + "}");
    EXPECT_EQ(std::pair(result.figure("all[].t", "value.count"), result.figure("all[].t", "value.mean")),
              std::pair(4.0, 1.5));
}

TEST(Population, ALateMembersMeansBeginWhenItIsAdded) {
    const RunResult result = resultOf(R"x("stopTime": 100, "agentTypes": {"Cell": {"blocks": {
        "s": {"type": "Source", "times": [5]}, "d": {"type": "Delay", "capacity": 1, "delayTime": 99}, "k": {"type": "Sink"}},
        "connections": ["s -> d -> k"]}},
        "blocks": {"cells": {"type": "Cell", "count": 0}, "e": {"type": "EventTimeout", "timeout": 80, "action": "cells.add()"}},
        "outputs": {"length": "cells[0].d.length.mean", "busy": "cells[0].d.utilization"})x");
    EXPECT_EQ(result.output("length"), 0.75);
    EXPECT_EQ(result.output("busy"), 0.75);
}

TEST(Population, AMembersDrawsDoNotDependOnHowManyThereAre) {
    const auto draw = [](int count) {
        return prints(concat(
            R"x("agentTypes": {"A": {"variables": {"x": 0}, "onStartup": "x = uniform(0, 1)"}}, "onStartup": "print(all[1].x, all[0].x == all[1].x)", "blocks": {"all": {"type": "A", "count": )x",
            count, "}}"));
    };
    EXPECT_EQ(draw(2), draw(9));
    EXPECT_THAT(draw(2), HasSubstr("false"));
}

TEST(AgentType, StartsInTheStatedOrder) {
    EXPECT_EQ(prints(R"x("agentTypes": {"A": {"onCreate": "print('create a')", "onStartup": "print('start a')",
        "blocks": {"c": {"type": "Statechart", "initial": "S", "states": {"S": {"onEntry": "print('block')"}}}}}},
        "blocks": {"a": {"type": "A"}}, "onCreate": "print('create')", "onStartup": "print('start')")x"),
              "create a|create|block|start a|start");
}

TEST(AgentType, AFlowingAgentsEventsLiveWhileItFlows) {
    EXPECT_EQ(
        prints(chart(
            R"("s": {"type": "Source", "times": [1], "agentType": "P"}, "d": {"type": "Delay", "agentType": "P", "delayTime": "agent.stay"})",
            R"("s -> d -> done")",
            R"x("agentTypes": {"P": {"parameters": {"stay": 5}, "onDestroy": "print('bye')", "blocks": {"e": {"type": "EventTimeout", "period": 2, "action": "print(time(), self.id)"}}}})x")),
        "3 1|5 1|6 1|bye");
}

TEST(AgentType, RemovingOneDestroysTheAgentsInsideIt) {
    const RunResult result = resultOf(
        R"("agentTypes": {"Line": {"blocks": {"s": {"type": "Source", "times": [0, 1, 9]}, "d": {"type": "Delay", "delayTime": 5}, "k": {"type": "Sink"}},
        "connections": ["s -> d -> k"]}}, "blocks": {"lines": {"type": "Line", "count": 1})" +
        at(2, "lines.remove(lines[0])") + "}");
    EXPECT_EQ(std::tuple(result.time, result.created, result.destroyed), std::tuple(2, 2, 2));
}

TEST(Network, EachTopologyHasItsShape) {
    const auto degrees = [](const std::string& settings) {
        return resultOf(
                   R"("agentTypes": {"A": {}}, "blocks": {"all": {"type": "A", "count": 2000}, "net": {"type": "Network", "population": "all", "degree": 6, )" +
                   settings +
                   R"x(}}, "functions": {"faults": {"parameters": ["a"], "body": "let all = net.neighbors(a); return all.count(item == a || !net.neighbors(item).contains(a)) + all.sum(times(all, item) - 1)"},
            "times": {"parameters": ["all", "a"], "body": "return all.count(item == a)"}},
            "outputs": {"d": "[all.mean(net.neighbors(item).size()), all.min(net.neighbors(item).size()), all.max(net.neighbors(item).size()), all.sum(faults(item))]"})x")
            .list("d");
    };
    using testing::DoubleNear, testing::ElementsAre, testing::Gt, testing::Lt, testing::Ge;
    EXPECT_THAT(degrees(R"("topology": "RING")"), ElementsAre(6, 6, 6, 0));
    EXPECT_THAT(degrees(R"("topology": "SMALL_WORLD", "rewiring": 0.3)"), ElementsAre(6, Ge(3), Gt(7), 0));
    EXPECT_THAT(degrees(R"("topology": "RANDOM")"), ElementsAre(DoubleNear(6, 0.3), Lt(2), Lt(25), 0));
    EXPECT_THAT(degrees(R"("topology": "SCALE_FREE")"), ElementsAre(DoubleNear(6, 0.01), 3, Gt(50), 0));
}

}  // namespace
}  // namespace weir::test
