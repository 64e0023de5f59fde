#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::flow {
namespace {

class Sink final : public FlowBlock {
public:
    static void declare(Declaration<Sink>& d) {
        FlowBlock::declare(d);
        d.role(Role::Consumes);
        d.function<&Sink::count>("count", {}, "The agents that have arrived.");
        d.statistic("timeInSystem", &Sink::timeInSystem_, "From an agent's creation to its arrival here.");
    }

    Input* take(Agent& agent, Input& /*input*/) override {
        forgetOffer(agent);
        countPassage(agent, nullptr);
        timeInSystem_.add(now() - agent.createdAt);
        specAs<Spec>().onEnter(*this, agent);
        agent.attachments.forEach([&agent](Attachment& attachment) { attachment.reachedSink(agent); });
        retire(agent);
        return nullptr;
    }

private:
    Tally timeInSystem_;
};

}  // namespace

void declareSink(Registry& registry) { registry.block<Sink>("Sink", "Ends the flow, and destroys the agents."); }

}  // namespace weir::flow
