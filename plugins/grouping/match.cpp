#include "blocks.hpp"
#include "joining_block.hpp"

namespace weir::grouping {
namespace {

class Match final : public JoiningBlock {
public:
    struct Spec : JoiningBlock::Spec {
        Expr<bool> condition;
        Action onMatch;
        TypeName agentType1;
        TypeName agentType2;
    };

    static void declare(Declaration<Match>& d) {
        JoiningBlock::declare(d, twoInputs);
        d.omit("out");
        const auto seeingPair = [](Parameter& parameter) -> Parameter& {
            return parameter.sees("agent1", Kind::Agent, "agentType1").sees("agent2", Kind::Agent, "agentType2");
        };
        d.parameter("agentType1", &Spec::agentType1, "The type of agent1.");
        d.parameter("agentType2", &Spec::agentType2, "The type of agent2.");
        seeingPair(d.parameter("condition", &Spec::condition,
                               "Tested when an agent arrives, against those of the other input from the oldest on."))
            .byDefault(true);
        seeingPair(d.parameter("onMatch", &Spec::onMatch, "Runs for each pair."));
        d.parameter("onAtExit", &Spec::onAtExit, "Runs once, when an agent is first offered.").seesAgent();
        d.parameter("onExit", &Spec::onExit, "Runs as an agent leaves.").runsAtMove();
        d.port("out1", &Match::out, "The agent from in1 leaves here.");
        d.port("out2", &Match::out2_, "The agent from in2 leaves here.");
    }

private:
    void prepare() override {
        JoiningBlock::prepare();
        out2_.onAtExit = out.onAtExit;
        out2_.onExit = out.onExit;
    }

    void arrived(Agent& agent, std::size_t index) override {
        const Chain<Agent>& others = line(1 - index).agents;
        for (Agent* other = others.first(); other != nullptr; other = others.after(*other)) {
            const std::array<Value, 2> pair{index == 0 ? &agent : other, index == 0 ? other : &agent};
            const bool matches = specAs<Spec>().condition(*this, nullptr, pair.data());
            if (agent.stay.holder != this || other->stay.holder != this) return;
            if (!matches) continue;
            for (const Value& each : pair) {
                leaving(*each.pointer<Agent>());
                sendLater(*each.pointer<Agent>(), &each == pair.data() ? out : out2_);
            }
            return specAs<Spec>().onMatch(*this, nullptr, pair.data());
        }
    }

    Outlet out2_{*this};
};

}  // namespace

void declareMatch(Registry& registry) {
    registry.block<Match>("Match", "Keeps agents of two inputs until they pair up, and lets both go on.");
}

}  // namespace weir::grouping
