// What must hold for any flowchart at all.
#include <map>

#include "kernel/run.hpp"
#include "plugins/resources/seize.hpp"
#include "tests/support/models.hpp"
#include "tests/support/random_flowchart.hpp"
#include "weir/flow_block.hpp"

namespace weir::test {
namespace {

/// WEIR_TEST_SEEDS asks for a longer search.
Key seeds() {
    const char* wanted = std::getenv("WEIR_TEST_SEEDS");
    return wanted != nullptr ? std::stoull(wanted) : 200;
}

class Auditor {
public:
    explicit Auditor(Simulation& simulation) {
        connections_ = {
            simulation.engine().onEventExecuted([this](const Block& block) { audit(Run::of(block.context())); }),
            simulation.engine().onAgentMoved([this](const Move& move) { follow(move); }),
            simulation.engine().onRunEnded([this](Context& run) { checkLittlesLaw(Run::of(run)); })};
    }

private:
    void follow(const Move& move) {
        if (move.step == Move::Step::Entered) timeSpent_[&move.block] -= move.block.now();
        if (move.step >= Move::Step::Left) timeSpent_[&move.block] += move.block.now();
    }

    void audit(Run& run) {
        ASSERT_GE(run.now(), std::exchange(latest_, run.now()));
        std::set<const Agent*> agents;
        std::map<const Block*, double> held;
        const auto visit = [&](Agent& agent) {
            EXPECT_TRUE(agents.insert(&agent).second) << agent.path() << " is doubled";
            agent.attachments.forEachOf<resources::Share>([&](const resources::Share& share) {
                held[share.pool] += share.quantity - share.down;
                EXPECT_FALSE(share.terms.waiting() && couldBeServed(share.terms));
                EXPECT_TRUE(agent.suspended() || (share.debt == 0 && share.down == 0));
            });
        };
        run.tree().forEachBlock(run.top(), [&](Block& block) {
            const BlockType& type = *block.specAs().type;
            if (type.role != Role::Stores) return;
            if (type.name == "Seize" || type.name == "Service") audit(static_cast<resources::Seize&>(block).line());
            static_cast<FlowBlock&>(block).visitAgents(
                [&](Agent& agent) { return visit(agent), agent.visitCarried(visit), true; });
        });
        EXPECT_EQ(run.created(), run.tree().destroyed() + agents.size()) << "at " << run.now();
        run.tree().forEachBlock(run.top(), [&](Block& block) {
            if (block.path() != "p0" && block.path() != "p1") return;
            EXPECT_EQ(static_cast<ResourcePool&>(block).busy(), held[&block]) << block.path() << " at " << run.now();
        });
        if (testing::Test::HasFailure()) run.finishSimulation();
    }

    static void audit(const resources::Line& line) {
        for (const Agent& agent : line.agents()) {
            const resources::Request& request = line.requestOf(agent);
            ASSERT_TRUE(request.waiting()) << agent.path() << " has been forgotten";
            EXPECT_TRUE(request.agent == &agent || request.agent == line.agents().first());
            EXPECT_FALSE(couldBeServed(request))
                << agent.path() << " waits beside free units at " << agent.context().now();
        }
    }

    /// The pools allow overtaking, so any free unit is one that a request may take.
    static bool couldBeServed(const resources::Request& request) {
        const auto isFree = [](const resources::Need& need) { return need.quantity <= need.pool->idle(); };
        return request.anyAlternative([&](const auto& each) { return std::ranges::all_of(each.lane->needs, isFree); });
    }

    /// The time that agents spent in a block is the area under its length.
    void checkLittlesLaw(Run& run) {
        run.tree().forEachBlock(run.top(), [&](Block& block) {
            const BlockType& type = *block.specAs().type;
            if (type.role != Role::Stores || type.name == "Seize" || type.name == "Service") return;
            const auto length = std::find_if(type.statistics.begin(), type.statistics.end(),
                                             [](const Statistic& each) { return each.name == "length"; });
            EXPECT_NEAR(length->level(block).area,
                        timeSpent_[&block] + static_cast<FlowBlock&>(block).size() * run.now(), 1e-6)
                << block.path();
        });
    }

    double latest_ = 0;
    std::map<const Block*, double> timeSpent_;
    std::vector<Connection> connections_;
};

/// Has every output offer again, and every pool look at its waiters. If anything moves, somebody was not woken.
void nudge(Context& context) {
    Run::of(context).tree().forEachBlock(context.top(), [](Block& block) {
        forEachOutput(block, [](Output& output, const PortDeclaration& /*port*/, std::size_t /*index*/) {
            if (output.connected()) output.request();
        });
        if (block.specAs().type->name == "ResourcePool") static_cast<resources::Pool&>(block).dispatchSoon();
    });
}

TEST(RandomFlowcharts, LoseNothingAndObservingChangesNothing) {
    for (Key seed = 1; seed <= seeds() && !HasFailure(); ++seed) {
        const std::string members = RandomFlowchart(seed).members();
        SCOPED_TRACE(concat("seed ", seed, ":\n", members));
        const RunResult unobserved = resultOf(members);
        Simulation simulation(modelOf(members));
        const Auditor auditor(simulation);
        const RunResult observed = simulation.run();
        EXPECT_EQ(observed.fingerprint, unobserved.fingerprint);
        EXPECT_THAT(observed.figures, testing::Pointwise(testing::NanSensitiveDoubleNear(0), unobserved.figures));
    }
}

TEST(RandomFlowcharts, NobodyWaitsWhoCouldMove) {
    for (Key seed = 1; seed <= seeds() && !HasFailure(); ++seed) {
        const std::string members = RandomFlowchart(seed, seed % 2 == 0).members();
        Simulation simulation(modelOf(members));
        Engine& engine = simulation.engine();
        engine.start();
        for (int time = 0; engine.runFast(time + 0.5) && !HasFailure(); ++time) {
            const Connection moves = engine.onAgentMoved([&](const Move& move) {
                ADD_FAILURE() << move.agent.path() << " in " << move.block.path() << " at " << move.block.now()
                              << ", seed " << seed << ":\n"
                              << members;
            });
            engine.perform(nudge);
        }
        EXPECT_EQ(engine.getState(), EngineState::Finished);
    }
}

// Each job asks once, for no more than a day shift has, so only the pools' own rules could make a deadlock.
TEST(RandomWorkshops, FinishEveryJob) {
    for (Key seed = 1; seed <= seeds() && !HasFailure(); ++seed) {
        Random random(seed);
        const auto either = [&random](const char* one, const char* other) {
            return random.below(2) == 0 ? one : other;
        };
        std::string blocks;
        for (const char* pool : {"a", "b"}) {
            blocks += concat("\"", pool, R"(Shift": {"type": "Schedule", "period": )", 11 + random.below(5),
                             R"(, "values": [[0, 4], [6, )", random.below(5), "], [9, ", random.below(5), R"(]]}, ")",
                             pool, R"(": {"type": "ResourcePool", "schedule": ")", pool, R"(Shift", "endOfShift": ")",
                             either("SUSPEND", "FINISH"), R"("}, )");
        }
        blocks += either(
            R"x("f": {"type": "Downtime", "pool": "a", "timeBetweenFailures": "uniform(9, 60)", "timeToRepair": 1}, )x",
            "");
        const std::string members =
            concat(either(R"("stopTime": 1e4, )", ""), R"("blocks": {)", blocks,
                   R"x("s": {"type": "Source", "rate": 0.4, "maxArrivals": 100},
            "k": {"type": "Sink"}, "w": {"type": "Service", "delayTime": "uniform(0, 4)", "priority": "uniformInt(0, 3)",
            "resourceSets": [[{"pool": "a", "quantity": ")x",
                   either("uniformInt(0, 4)", "2"), R"("}, {"pool": "b", "quantity": ")",
                   either("uniformInt(0, 4)", "0"), R"("}])", either(R"(, [{"pool": "b", "quantity": 3}])", ""),
                   R"(], "preempt": ")", either("randomTrue(0.5)", either("true", "false")),
                   R"x("}}, "connections": ["s -> w -> k"], "outputs": {"done": "k.count()"})x");
        EXPECT_EQ(resultOf(members).output("done"), 100) << "seed " << seed << ":\n" << members;
    }
}

}  // namespace
}  // namespace weir::test
