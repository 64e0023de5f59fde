#include "tests/support/models.hpp"

namespace weir::test {
namespace {

std::string poolOf(const std::string& settings, const std::string& name = "p") {
    return concat("\"", name, R"(": {"type": "ResourcePool", )", settings, "}, ");
}
std::string arrivals(const std::string& times) { return R"("s": {"type": "Source", "times": [)" + times + "]}, "; }
std::string service(const std::string& settings) {
    return R"("w": {"type": "Service", "pool": "p", "delayTime": 10)" + settings + "}";
}
const std::string byId = R"(, "priority": "agent.id", "preempt": true)";
const std::string throughService = R"("s -> w -> done")";
const std::string lostSink = R"x(, "lost": {"type": "Sink", "onEnter": "print(time(), 'lost', agent.id)"})x";

TEST(Preemption, EveryPolicy) {
    const auto under = [](const std::string& policy) {
        return prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 4") +
                                service(byId + R"(, "whenPreempted": ")" + policy + "\"") + lostSink,
                            throughService + R"(, "w.outPreempted -> lost")"));
    };
    EXPECT_EQ(under("RESUME"), "14 2|20 1");
    EXPECT_EQ(under("RESTART"), "14 2|24 1");
    EXPECT_EQ(under("LEAVE"), "4 lost 1|14 2");
    EXPECT_EQ(under("NEVER"), "10 1|20 2");
}

TEST(Preemption, FreezesADelayInAnotherPlugin) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 4") + R"("t": {"type": "Seize", "pool": "p")" +
                               byId + R"(}, "d": {"type": "Delay", "delayTime": 10}, "r": {"type": "Release"})",
                           R"("s -> t -> d -> r -> done")")),
              "14 2|20 1");
}

TEST(Preemption, TakesTheLatestStartedAndTheSuspendedGoFirstInTheirOrder) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 2)") + arrivals("0, 1, 2, 3, 4") +
                               service(R"(, "priority": "agent.id > 3 ? 1 : 0", "preempt": true)"),
                           throughService)),
              "13 4|14 5|19 1|22 2|29 3");
}

TEST(Preemption, DoesNotTakeAUnitThatIsDown) {
    // The unit is down from 3 to 8. Then agent 2 takes it, and agent 1 has 7 left to do.
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 4") + service(byId) +
                               R"(, "plan": {"type": "Schedule", "values": [[3, 1], [8, 0]]},
        "d": {"type": "Downtime", "pool": "p", "schedule": "plan"})",
                           throughService)),
              "18 2|25 1");
}

TEST(Preemption, FreezesTheBatchThatCarriesTheHolder) {
    EXPECT_EQ(
        prints(chart(
            poolOf(R"("capacity": 2)") + arrivals("0, 0") +
                R"("t": {"type": "Seize", "pool": "p"}, "b": {"type": "Batch", "batchSize": 2}, "d": {"type": "Delay", "delayTime": 5},
        "u": {"type": "Unbatch"}, "r": {"type": "Release"}, "vip": {"type": "Source", "times": [1]}, )" +
                service(byId),
            R"("s -> t -> b -> d -> u -> r -> done", "vip -> w -> done")")),
        "11 4|15 1|15 2");
}

TEST(Shifts, SuspendResumesOnTheNextShiftButLetsAJobEndAtTheBell) {
    const auto finishing = [](const std::string& times) {
        return prints(chart(R"("plan": {"type": "Schedule", "values": [[0, 1], [12, 0]], "period": 24}, )" +
                                poolOf(R"("schedule": "plan", "endOfShift": "SUSPEND")") + arrivals(times) +
                                service(""),
                            throughService));
    };
    EXPECT_EQ(finishing("2"), "12 1");
    EXPECT_EQ(finishing("5, 6"), "27 1|49 2");
}

TEST(Shifts, OvertimeIsShownApart) {
    const RunResult result = resultOf(chart(R"("plan": {"type": "Schedule", "values": [[0, 1], [8, 0]]}, )" +
                                                poolOf(R"("schedule": "plan")") + arrivals("2") + service(""),
                                            throughService));
    EXPECT_EQ(std::pair(result.figure("p", "utilization"), result.figure("p", "overtime")), std::pair(0.75, 4.0));
}

TEST(Shifts, TwoSchedulesStepTogether) {
    EXPECT_EQ(
        prints(chart(
            R"("one": {"type": "Schedule", "values": [[5, 1]]}, "two": {"type": "Schedule", "values": [[0, 1], [5, 0], [20, 1]]}, )" +
                poolOf(R"("schedule": "one")") + poolOf(R"("schedule": "two")", "q") + arrivals("0") +
                R"("w": {"type": "Service", "delayTime": 1, "resourceSets": [[{"pool": "p"}, {"pool": "q"}]]})",
            throughService)),
        "21 1");
}

TEST(Seize, TakesTheFirstFreeSetWhole) {
    EXPECT_EQ(
        prints(chart(
            poolOf(R"("capacity": 1)") + poolOf(R"("capacity": 2)", "q") + poolOf(R"("capacity": 1)", "r") +
                arrivals("0, 1, 2") +
                R"x("w": {"type": "Service", "delayTime": 10, "onSeize": "print(p.busy(), q.busy(), r.busy())", "resourceSets": [[{"pool": "p"}, {"pool": "q"}], [{"pool": "r"}]]})x",
            throughService)),
        "1 1 0|1 1 1|10 1|1 1 1|11 2|20 3");
}

TEST(Seize, OvertakingLetsASmallRequestPass) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 10, "overtaking": true)") + arrivals("0, 1, 2") +
                               service(R"(, "quantity": "[7, 7, 1][agent.id - 1]")"),
                           throughService)),
              "10 1|12 3|20 2");
}

TEST(Seize, NothingIsReservedForARequestThatNeedsASuspendedAgentsUnits) {
    // The first loses one of its two units from 1 to 11. The third comes before it, but needs the other one too.
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 2)") + arrivals("0, 1, 2") +
                               service(R"(, "quantity": "[2, 1, 2][agent.id - 1]", "preempt": "agent.id == 2",
                                       "priority": "[0, 5, 3][agent.id - 1]")"),
                           throughService)),
              "11 2|20 1|30 3");
}

TEST(Preemption, UnitsOfSeveralPoolsComeBackTogether) {
    // The first loses both at 1. Pool p is back at 3 and q at 5, so the second, which needs only p, has it from 3
    // to 13.
    EXPECT_EQ(prints(chart(poolOf(R"("schedule": "early", "endOfShift": "SUSPEND")") +
                               poolOf(R"("schedule": "late", "endOfShift": "SUSPEND")", "q") + arrivals("0, 2") +
                               R"("early": {"type": "Schedule", "values": [[0, 1], [1, 0], [3, 1]]},
        "late": {"type": "Schedule", "values": [[0, 1], [1, 0], [5, 1]]}, "w": {"type": "Service", "delayTime": 10,
        "resourceSets": [[{"pool": "p"}, {"pool": "q", "quantity": "2 - agent.id"}]]})",
                           throughService)),
              "13 2|22 1");
}

TEST(RunWithoutStopTime, WaitsForACrewThatAnotherRepairHolds) {
    const auto failing = [](const std::string& pool, int time) {
        return concat("\"", pool, R"(Fails": {"type": "Downtime", "pool": ")", pool, R"(", "timeBetweenFailures": )",
                      time, R"(, "timeToRepair": 10, "repairPool": "crew"}, )");
    };
    const std::string one = R"("capacity": 1)";
    // Two idle machines are repaired from 100 to 120, and then the job's, which has 9 to go.
    EXPECT_EQ(prints(chart(poolOf(one) + poolOf(one, "crew") + poolOf(one, "a") + poolOf(one, "b") + failing("a", 100) +
                               failing("b", 101) + failing("p", 102) + arrivals("101") + service(""),
                           throughService)),
              "139 1");
}

TEST(RunWithoutStopTime, LastsWhileAJobAdvancesAndNoLonger) {
    const auto under = [](const std::string& policy) {
        return prints(chart(poolOf(R"("schedule": "t", "endOfShift": "SUSPEND")") + arrivals("0") +
                                R"("t": {"type": "Schedule", "values": [[0, 1], [0.25, 0]], "period": 1}, )" +
                                service(R"(, "whenPreempted": ")" + policy + "\""),
                            throughService));
    };
    EXPECT_EQ(under("RESUME"), "39.25 1");
    EXPECT_EQ(under("RESTART"), "");
}

TEST(RunWithoutStopTime, WaitsForAScheduleThatOpensAHoldThroughAChart) {
    const auto opening = [](const std::string& action) {
        return prints(chart(arrivals("1") + R"("t": {"type": "Schedule", "values": [[0, 0], [8, 1]], "period": 24},
            "w": {"type": "Hold", "initiallyBlocked": true}, "shop": {"type": "Statechart", "initial": "Shut",
            "states": {"Shut": {}, "Open": {"onEntry": ")" +
                                action + R"x("}}, "transitions": [
            {"from": "Shut", "to": "Open", "condition": "t.value() > 0"},
            {"from": "Open", "to": "Shut", "condition": "t.value() == 0"}]})x",
                            throughService));
    };
    EXPECT_EQ(opening("w.unblock()"), "8 1");
    EXPECT_EQ(opening("w.block()"), "");
}

TEST(Seize, OneWhoGivesUpKeepsWhatItHeldAndClearsTheWay) {
    EXPECT_EQ(
        prints(chart(poolOf(R"("capacity": 2)") + poolOf(R"("capacity": 9)", "beds") + arrivals("0, 1, 2") +
                         R"("bed": {"type": "Seize", "pool": "beds"}, )" +
                         service(R"(, "quantity": "[1, 2, 1][agent.id - 1]", "timeout": "agent.id == 2 ? 3 : 99")") +
                         R"x(, "r": {"type": "Release", "onEnter": "print(beds.busy())"})x",
                     R"("s -> bed -> w -> r -> done", "w.outTimeout -> r")")),
        "2|4 2|1|10 1|0|14 3");
}

TEST(Service, AnAgentThatCannotLeaveKeepsItsUnits) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1") + service("") +
                               R"(, "h": {"type": "Hold", "initiallyBlocked": true})" +
                               at(12, "print(w.queueSize(), w.delaySize(), p.idle())") + at(15, "h.unblock()"),
                           R"("s -> w -> h -> done")")),
              "1 1 0|15 1|25 2");
}

TEST(Service, WithNoRoomToWaitAgentsStayUpstreamUntilAUnitIsFree) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1") + service(R"(, "queueCapacity": 0)") +
                               at(5, "print(s.size())"),
                           throughService)),
              "1|10 1|20 2");
}

TEST(Service, RemovingAnAgentFreesItsUnits) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1") + service("") + at(3, "w.remove(w.get(0))"),
                           throughService)),
              "13 2");
}

TEST(Pool, FaultsAreReported) {
    EXPECT_THAT(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0") + R"("w": {"type": "Seize", "pool": "p"})",
                             throughService)),
                HasSubstr("still holding 1 unit of p"));
    EXPECT_THAT(remarksOf(chart(R"("plan": {"type": "Schedule", "values": [[0, 1], [8, 2]], "period": 24}, )" +
                                    poolOf(R"("schedule": "plan")") + arrivals("0") + service(R"(, "quantity": 3)"),
                                throughService)),
                HasSubstr("p was asked for 3 units at once, but never had more than"));
}

TEST(Pool, ADeadlockIsNamedAsACircleAlsoWhileOthersKeepArriving) {
    const std::string blocks = poolOf(R"("capacity": 1)", "a") + poolOf(R"("capacity": 1)", "b") + arrivals("0") +
                               R"("s2": {"type": "Source", "interarrivalTime": 1},
        "takeA": {"type": "Seize", "pool": "a"}, "takeB": {"type": "Seize", "pool": "b"}, "d1": {"type": "Delay", "delayTime": 2}, "d2": {"type": "Delay", "delayTime": 2},
        "thenB": {"type": "Seize", "pool": "b"}, "thenA": {"type": "Seize", "pool": "a"}, "r": {"type": "Release"})";
    EXPECT_THAT(
        remarksOf(chart(blocks, R"("s -> takeA -> d1 -> thenB -> r -> done", "s2 -> takeB -> d2 -> thenA -> r")",
                        R"("stopTime": 50)")),
        HasSubstr(
            "deadlock: agent 1 holds a; agent 1 waits in thenB for b; agent 2 holds b; agent 2 waits in thenA for a"));
}

TEST(Downtime, BusyTimeAndASharedRepairer) {
    // Both fail at 6. One is repaired by 9 and the other by 12, and each has 4 left to do.
    const std::string model = chart(
        poolOf(R"("capacity": 2)") + poolOf(R"("capacity": 1)", "crew") + arrivals("100, 100") + service("") +
            R"(, "d": {"type": "Downtime", "pool": "p", "timeBetweenFailures": 6, "countBusyTime": true, "timeToRepair": 3, "repairPool": "crew"})",
        throughService);
    EXPECT_EQ(prints(model), "113 1|116 2");
    EXPECT_DOUBLE_EQ(resultOf(model).figure("d", "availability"), 1 - 9.0 / 232);
}

TEST(Schedule, WeekdaysClockTimesAndExceptions) {
    // 1 January 2027 is a Friday.
    const auto values = [](const std::string& settings) {
        return prints(
            R"x("timeUnit": "hour", "startDate": "2027-01-01T06:00", "stopTime": 110, "variables": {"seen": -1}, "blocks": {
            "tell": {"type": "EventCondition", "condition": "plan.value() != seen", "action": "seen = plan.value(); print(time(), seen); tell.restart()"},
            "plan": {"type": "Schedule", )x" +
            settings + "}}");
    };
    EXPECT_EQ(values(R"("values": [["Mon 08:00", 2], ["Fri 17:30", 0]])"), "0 2|11.5 0|74 2");
    EXPECT_EQ(
        values(
            R"("values": [["22:00", 1], ["07:00", 3]], "exceptions": [{"from": "2027-01-02", "to": "2027-01-04", "value": 9}])"),
        "0 1|1 3|16 1|18 9|90 1|97 3");
    EXPECT_EQ(
        values(
            R"("weekly": [{"days": "Sun", "from": "22:00", "to": "06:00", "value": 1}, {"days": "mon, sat", "from": "05:00", "to": "09:00", "value": 2}])"),
        "0 0|23 2|27 0|64 1|71 3|72 2|75 0");
}

TEST(Schedule, KeepsARunAliveOnlyWhileSomebodyWaitsForIt) {
    const auto endOf = [](const std::string& condition) {
        return resultOf(
                   chart(
                       arrivals("1") +
                           R"("plan": {"type": "Schedule", "values": [[0, 0], [8, 1]], "period": 24}, "h": {"type": "Hold", "mode": "CONDITIONAL", "condition": ")" +
                           condition + "\"}",
                       R"("s -> h -> done")"))
            .time;
    };
    EXPECT_EQ(endOf("plan.value() == 1"), 1);
    EXPECT_EQ(endOf("plan.value() == 0"), 8);
    EXPECT_LT(endOf("plan.value() < 5"), 24 * 12);
}

TEST(Pool, ACapacityThatCouldNotFollowItsScheduleIsRefused) {
    for (const std::string capacity : {"rota.value()", "rota"}) {
        EXPECT_THAT(
            refusalOf(
                R"("blocks": {"rota": {"type": "Schedule", "values": [[0, 1], [5, 2]]}, "p": {"type": "ResourcePool", "capacity": ")" +
                capacity + "\"}}"),
            HasSubstr("\"schedule\""));
    }
}

TEST(Service, ARequestForNoUnitsGivesWayToNobody) {
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1") + service("") +
                               R"(, "none": {"type": "Seize", "pool": "p", "quantity": 0})",
                           R"("s -> w -> none -> done")")),
              "10 1|20 2");
}

TEST(Seize, AReservationEndsWhenOneWhoNeedsItsOwnUnitsGoesFirst) {
    // Agent 1 holds one of three. At 1, agent 2 asks for all, which keeps agent 3 waiting. At 3, agent 1 asks for all
    // too.
    EXPECT_EQ(
        prints(chart(poolOf(R"("capacity": 3)") + arrivals("0, 1, 2") +
                         R"x("o": {"type": "SelectOutputN", "exitNumber": "agent.id"},
        "one": {"type": "Seize", "pool": "p"}, "d": {"type": "Delay", "delayTime": 3}, "r": {"type": "Release"},
        "all": {"type": "Seize", "pool": "p", "quantity": 3, "priority": "agent.id == 1 ? 1 : 0"}, )x" +
                         service(""),
                     R"("s -> o", "o.out1 -> one -> d -> all -> r -> done", "o.out2 -> all", "o.out3 -> w -> done")")),
        "13 3");
}

TEST(Preemption, TakesFromTwoPoolsWhatOneVictimLeavesInBoth) {
    // Agent 1 keeps one unit of c, and agent 3 waits for both. Agent 4 takes the other from agent 2, with its unit of
    // p.
    const std::string both =
        R"("resourceSets": [[{"pool": "p"}, {"pool": "c"}]], "whenPreempted": "LEAVE", "preempt": true)";
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + poolOf(R"("capacity": 2)", "c") + arrivals("0, 1, 2, 3") +
                               R"x("o": {"type": "SelectOutput", "condition": "agent.id % 2 == 1"},
        "x": {"type": "Service", "pool": "c", "quantity": "agent.id == 1 ? 1 : 2", "priority": 9, "whenPreempted": "NEVER", "delayTime": 20},
        "y": {"type": "Service", "priority": "agent.id", "delayTime": 10, )x" +
                               both + "}" + lostSink,
                           R"("s -> o", "o.outT -> x -> done", "o.outF -> y -> done", "y.outPreempted -> lost")")),
              "3 lost 2|13 4|20 1|40 3");
}

TEST(Service, BlocksThatShareAPoolAreServedInTheOrderOfAsking) {
    // Agents 1 to 7 come in turn to three blocks, and agent 2 gives up at the head of its block's line.
    const std::string work =
        R"({"type": "Service", "pool": "p", "delayTime": 10, "timeout": "agent.id == 2 ? 7 : 99"})";
    EXPECT_EQ(prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1, 2, 3, 4, 5, 6") +
                               concat(R"("o": {"type": "SelectOutputN", "exitNumber": "agent.id % 3 + 1"}, "a": )",
                                      work, R"(, "b": )", work, R"(, "c": )", work, lostSink),
                           R"("s -> o", "o.out1 -> a -> done", "o.out2 -> b -> done", "o.out3 -> c -> done",
                              "a.outTimeout -> lost", "b.outTimeout -> lost", "c.outTimeout -> lost")")),
              "8 lost 2|10 1|20 3|30 4|40 5|50 6|60 7");
}

TEST(Service, ListsThoseAtWorkAndThenThoseWaitingInTheOrderOfService) {
    EXPECT_EQ(
        prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1, 2, 3") + service(R"(, "priority": "agent.id % 2")") +
                         at(5, "print(w.get(0).id, w.get(1).id, w.get(2).id, w.get(3).id); w.remove(w.get(1))"),
                     throughService)),
        "1 3 2 4|10 1|20 2|30 4");
}

TEST(Service, WaitersTakeAnotherSetWhenAPoolIsRemoved) {
    EXPECT_EQ(prints(R"("agentTypes": {"Cell": {"blocks": {"p": {"type": "ResourcePool", "capacity": 0}}}}, )" +
                     chart(poolOf(R"("capacity": 1)") + arrivals("0, 1, 2") + R"("cells": {"type": "Cell", "count": 1},
                        "w": {"type": "Service", "delayTime": 10, "resourceSets": [[{"pool": "cells[0].p"}], [{"pool": "p"}]]})" +
                               at(5, "cells.remove(cells[0])"),
                           throughService)),
              "10 1|20 2|30 3");
}

TEST(Service, AFreedUnitGoesToTheLineBeforeThoseWhomTheLeaverSetsMoving) {
    // As agent 1 leaves, it lets agent 3 in, which would pass agent 2 if that were still waiting.
    EXPECT_EQ(
        prints(chart(poolOf(R"("capacity": 1)") + arrivals("0, 1, 2") + service(R"(, "priority": "agent.id")") +
                         R"x(, "o": {"type": "SelectOutput", "condition": "agent.id < 3"}, "held": {"type": "Wait"},
                                    "d": {"type": "Delay", "delayTime": 1, "onEnter": "held.freeAll()"})x",
                     R"("s -> o", "o.outT -> w -> d -> done", "o.outF -> held -> w")")),
        "11 1|21 2|31 3");
}

TEST(Service, ServesALongLineInOrderOfPriorityAndArrival) {
    const RunResult result =
        resultOf(R"x("attributes": {"rank": 0}, "variables": {"last": -1e9, "wrong": 0}, "onStartup": "s.inject(5000)",
        "blocks": {"s": {"type": "Source", "onAtExit": "agent.rank = agent.id == 1 ? 999 : uniformInt(0, 300)"}, "p": {"type": "ResourcePool", "capacity": 1},
        "w": {"type": "Service", "pool": "p", "priority": "agent.rank", "delayTime": 1, "timeout": "uniform(0, 9000)"}, "gone": {"type": "Sink"},
        "k": {"type": "Sink", "onEnter": "let place = agent.id - 1e4 * agent.rank; if (place < last) wrong++; last = place"}},
        "connections": ["s -> w -> k", "w.outTimeout -> gone"], "outputs": {"wrong": "wrong"})x");
    EXPECT_EQ(result.list("wrong").at(0), 0);
    EXPECT_EQ(result.figure("k", "count") + result.figure("gone", "count"), 5000);
}

}  // namespace
}  // namespace weir::test
