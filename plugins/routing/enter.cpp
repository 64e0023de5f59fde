#include "blocks.hpp"
#include "weir/storing_block.hpp"

namespace weir::routing {
namespace {

class Enter final : public StoringBlock {
public:
    static void declare(Declaration<Enter>& d) {
        StoringBlock::declare(d);
        d.omit("in");
        d.function<&Enter::insert>(
            "take", {"agent"}, "Puts an agent that is not in the flow into it. It moves when the action has ended.");
    }

    Enter() { out.offers = Outlet::Offers::HeadOnly; }

    void insert(Agent& agent) {
        if (agent.inFlow()) {
            fail(agent.path(), " is in the flow already",
                 agent.stay.holder != nullptr ? ", in " + agent.stay.holder->path() : "",
                 ". Take it out first, with an Exit or remove().");
        }
        if (&agent == &context().top() || (agent.place() != nullptr && !agent.place()->inPopulation)) {
            fail("an agent that is a fixed part of the model cannot flow");
        }
        context().guardRecursion(*this);
        agent.enterFlow();
        if (admit(agent)) sendLater(agent, out);
    }

    Input* take(Agent& /*agent*/, Input& /*input*/) override { return nullptr; }
};

}  // namespace

void declareEnter(Registry& registry) { registry.block<Enter>("Enter", "Where scripts put agents into the flow."); }

}  // namespace weir::routing
