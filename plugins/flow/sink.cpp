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
        timeInSystem_.add(now() - agent.createdAt);
        if (quiet(agent.stay.notes.mark() | agent.attachments.mark())) {
            countExit();
        } else {
            receiveInFull(agent);
        }
        context().retire(agent);
        return nullptr;
    }

private:
    void prepare() override { allowQuiet(!specAs<Spec>().onEnter); }

    [[gnu::noinline]] void receiveInFull(Agent& agent) {
        forgetOffer(agent);
        countPassage(agent, nullptr);
        specAs<Spec>().onEnter(*this, agent);
        agent.attachments.forEach([&agent](Attachment& attachment) { attachment.reachedSink(agent); });
    }

    Tally timeInSystem_;
};

}  // namespace

void declareSink(Registry& registry) { registry.block<Sink>("Sink", "Ends the flow, and destroys the agents."); }

}  // namespace weir::flow
