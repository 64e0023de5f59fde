// Blocks, agent types and models that are written in C++.
#include "tests/support/models.hpp"
#include "weir/test_bench.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

struct Parcel {
    int weight;
};

class Shipper : public Component {
public:
    static void declare(Declaration<Shipper>& d) { d.port("parcels", &Shipper::parcels_, "Sends them."); }

private:
    Process run() override {
        for (int weight = 1; weight <= 3; ++weight) co_await ship(weight);
    }
    Process ship(int weight) {
        co_await delay(2 * weight);
        parcels_.send({weight});
    }
    Port<void, Parcel> parcels_{*this};
};

class Receiver : public Component {
public:
    static void declare(Declaration<Receiver>& d) { d.port("parcels", &Receiver::parcels_, "Takes them."); }

private:
    Process run() override {
        spawn(watch());
        while (now() < 10) {
            const std::size_t first = co_await firstOf(parcels_.next(), delay(5));
            context().print(first == 0 ? concat(now(), " got ", parcels_.take().weight) : concat(now(), " none"));
            ++rounds_;
        }
    }
    Process watch() {
        co_await until([this] { return rounds_ == 2; });
        context().print(concat(now(), " twice"));
    }
    int rounds_ = 0;
    Mailbox<Parcel, void> parcels_{*this};
};

struct OperatorSpec : BlockSpec {
    Ref<ResourcePool> pool;
    bool throws = false;
};

class Operator : public Configured<OperatorSpec, Component> {
public:
    static void declare(Declaration<Operator>& d) {
        d.parameter("pool", &Spec::pool, "Its machine.");
        d.parameter("throws", &Spec::throws, "It fails half way.");
        d.port("numbers", &Operator::numbers_, "Of another type.");
    }

private:
    Process run() override {
        Claim machine;
        co_await machine.seize(spec().pool(*this));
        co_await work();
        context().print(concat(now(), " ", path()));
    }
    Process work() {
        co_await delay(5);
        if (spec().throws) throw std::logic_error("jammed");
        co_await delay(5);
    }
    Port<double> numbers_{*this};
};

Model withComponents(const std::string& members) {
    auto catalog = std::make_shared<Catalog>();
    catalog->add("the test", [](Registry& registry) {
        registry.block<Shipper>("Shipper", "Ships.");
        registry.block<Receiver>("Receiver", "Receives.");
        registry.block<Operator>("Operator", "Works.");
    });
    return modelOf(members, {}, catalog);
}

TEST(Component, WaitsForTypedMessagesDelaysAndPredicates) {
    EXPECT_EQ(printsOf(withComponents(
                  R"("blocks": {"a": {"type": "Shipper"}, "b": {"type": "Receiver"}}, "connections": ["a <-> b"])")),
              "2 got 1|6 got 2|6 twice|11 none");
}

TEST(Component, PortsOfDifferentTypesAreRefusedAtWiring) {
    const Model model = withComponents(
        R"("blocks": {"a": {"type": "Shipper"}, "p": {"type": "ResourcePool"}, "b": {"type": "Operator", "pool": "p"}},
        "connections": ["a.parcels <-> b.numbers"])");
    EXPECT_THAT([&] { model.checkWiring(); },
                testing::ThrowsMessage<Refusal>(AllOf(HasSubstr("Parcel"), HasSubstr("a number"))));
}

TEST(Component, QueuesForUnitsAndIsSuspendedByABreakdown) {
    // Down from 8 to 11 and from 19 to 22.
    EXPECT_EQ(
        printsOf(withComponents(
            R"("blocks": {"p": {"type": "ResourcePool", "capacity": 1}, "w": {"type": "Operator", "pool": "p", "count": 2},
        "d": {"type": "Downtime", "pool": "p", "timeBetweenFailures": 8, "timeToRepair": 3}})")),
        "13 w[0]|26 w[1]");
}

TEST(Component, ARemovedOneGivesItsUnitsBack) {
    EXPECT_EQ(
        printsOf(withComponents(
            R"("blocks": {"p": {"type": "ResourcePool", "capacity": 1}, "w": {"type": "Operator", "pool": "p", "count": 2})" +
            at(3, "w.remove(w[0])") + "}")),
        "13 w[1]");
}

TEST(Component, AnExceptionFailsTheRunAndNamesBlockAndTime) {
    EXPECT_THAT(
        printsOf(withComponents(
            R"("blocks": {"p": {"type": "ResourcePool"}, "w": {"type": "Operator", "pool": "p", "throws": true}})")),
        HasSubstr("w: jammed (at time 5"));
}

TEST(Component, TheExampleBankAgreesWithErlangA) {
    // The same system as the case process/erlang-a, in which 3.091 % hang up.
    const RunResult result = resultOf(
        R"x("blocks": {"staff": {"type": "ResourcePool", "capacity": 50}, "bank": {"type": "ExampleBank", "tellers": "staff",
        "customers": 600000, "gap": "exponential(rate=48)", "serviceTime": "exponential(mean=1)", "patience": "exponential(mean=2)"}})x");
    EXPECT_NEAR(result.figure("bank", "gaveUpAfter.count") / 600000, 0.03091, 0.003);
}

TEST(Builder, AModelWithoutJsonRunsItsLambdas) {
    ModelBuilder model;
    const auto weight = model.attribute("weight", 0);
    const auto factor = model.parameter("factor", 2);
    const auto total = model.variable("total", 0);
    const auto waiting = model.expression<double>("arrivals.size()");
    model.block("arrivals", "Source",
                {{"times", Data::list({0, 0, 0})}, {"onAtExit", [=](Scope& s) { weight.set(s, waiting(s)); }}});
    model.block("work", "Delay", {{"capacity", 1}, {"delayTime", [=](Scope& s) { return factor(s) * weight(s); }}});
    model.block("done", "Sink", {{"onEnter", [=](Scope& s) { total.set(s, total(s) + s.time()); }}});
    model.connect("arrivals -> work -> done");
    model.output("total", "total");
    // The first finds itself alone, as do the second and, once that has left, the third.
    EXPECT_EQ(Simulation(Model(stockCatalog(), model.description(), {{{"factor", "3"}}})).run().output("total"),
              3 + 6 + 9);
}

TEST(Builder, AHoldWithAPredicateWaitsForRecalculation) {
    bool shut = true;
    TestBench bench(stockCatalog(), "Hold",
                    {{"mode", "CONDITIONAL"}, {"condition", [&shut](Scope& /*scope*/) { return shut; }}});
    bench.arrivals({1});
    bench.at(2, [&shut](Scope& /*scope*/) { shut = false; });
    bench.at(4, "block.recalculateConditions()");
    bench.run();
    EXPECT_EQ(bench.departures(), std::vector<double>{4});
}

TEST(Examples, TheMeterSpacesAgentsAndTheKioskCloses) {
    TestBench meter(stockCatalog(), "ExampleMeter", {{"headway", 2}});
    meter.arrivals({0, 0, 1, 9});
    meter.run();
    EXPECT_EQ(meter.departures(), (std::vector<double>{0, 2, 4, 9}));
    TestBench kiosk(stockCatalog(), "ExampleKiosk", {{"roll", 2}, {"refillTime", 10}});
    kiosk.arrivals({0, 0, 3});
    kiosk.run();
    EXPECT_EQ(kiosk.departures(), (std::vector<double>{1, 2, 13}));
}

}  // namespace
}  // namespace weir::test
