#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::routing {
namespace {

class Exit final : public FlowBlock {
public:
    struct Spec : FlowBlock::Spec {
        Action onExit;
    };

    static void declare(Declaration<Exit>& d) {
        FlowBlock::declare(d);
        d.role(Role::Consumes);
        d.parameter("onExit", &Spec::onExit, "Runs after onEnter. In both, the agent is out of the flow.").seesAgent();
    }

    Input* take(Agent& agent, Input& /*input*/) override {
        const Value keep = &agent;
        forgetOffer(agent);
        countPassage(agent, nullptr);
        agent.leaveFlow();
        specAs<Spec>().onEnter(*this, agent);
        specAs<Spec>().onExit(*this, agent);
        return nullptr;
    }
};

}  // namespace

void declareExit(Registry& registry) {
    registry.block<Exit>(
        "Exit",
        "Takes agents out of the flow, for scripts to keep or send on. One that nothing refers to is destroyed.");
}

}  // namespace weir::routing
