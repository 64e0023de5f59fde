#include "blocks.hpp"
#include "weir/lookahead.hpp"
#include "weir/waiting_block.hpp"

namespace weir::routing {
namespace {

class Wait final : public WaitingBlock {
public:
    struct Spec : WaitingBlock::Spec {
        Expr<double> capacity;
    };

    static void declare(Declaration<Wait>& d) {
        WaitingBlock::declare(d);
        d.parameter("capacity", &Spec::capacity, "How many can wait.").byDefault(infinity).atLeast(0).whole().atStart();
        d.function<&Wait::free>("free", {"agent"}, "Lets an agent go on, if it waits here.");
        d.function<&Wait::freeAll>("freeAll", {}, "Lets all go on, in the order in which they came.");
    }

    Input* take(Agent& agent, Input& /*input*/) override {
        if (rejecting()) return reject(agent);
        if (!admit(agent)) return nullptr;
        if (size() > longLine) lookahead_.joins(agent);
        const double patience = patienceOf(agent);
        if (agent.stage != released) startTimeout(agent, patience);
        return nullptr;
    }

    void free(Agent& agent) {
        if (agent.stay.holder != this || std::exchange(agent.stage, released) == released) return;
        if (size() > longLine && inside.first() == &agent) lookahead_.serves(agent);
        context().cancel(agent.stay.ticket);
        sendLater(agent, out);
    }

    void freeAll() {
        while (!inside.empty()) free(*inside.first());
    }

    [[nodiscard]] bool awaitsAction() const override { return !inside.empty(); }

private:
    static constexpr std::uint8_t released = 1;

    void prepare() override {
        WaitingBlock::prepare();
        setCapacity(specAs<Spec>().capacity(*this));
    }

    [[nodiscard]] std::string awaiting() const override { return "free()"; }
    void givingUp(Agent& agent) override { agent.stage = released; }
    void leaving(Agent& agent) override { recordWait(agent); }

    Lookahead lookahead_;
};

}  // namespace

void declareWait(Registry& registry) { registry.block<Wait>("Wait", "Keeps agents until a script frees them."); }

}  // namespace weir::routing
