#include "blocks.hpp"
#include "weir/timed_block.hpp"

namespace weir::flow {
namespace {

class Delay final : public TimedBlock {
public:
    struct Spec : TimedBlock::Spec {
        Expr<double> delayTime;
    };

    static void declare(Declaration<Delay>& d) {
        TimedBlock::declare(d);
        d.parameter("delayTime", &Spec::delayTime,
                    "How long an agent stays; infinity waits for stopDelay(). Evaluated after onEnter.")
            .required()
            .atLeast(0)
            .seesAgent();
    }

    Input* take(Agent& agent, Input& /*input*/) override {
        return takeFor(agent, [this](Agent& admitted) { return duration(admitted); });
    }

private:
    [[gnu::always_inline]] double duration(Agent& agent) override { return specAs<Spec>().delayTime(*this, agent); }
};

}  // namespace

void declareDelay(Registry& registry) { registry.block<Delay>("Delay", "Keeps each agent for a time."); }

}  // namespace weir::flow
