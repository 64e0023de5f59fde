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

private:
    void prepare() override {
        TimedBlock::prepare();
        takeDurationsFrom(specAs<Spec>().delayTime);
    }
};

}  // namespace

void declareDelay(Registry& registry) { registry.block<Delay>("Delay", "Keeps each agent for a time."); }

}  // namespace weir::flow
