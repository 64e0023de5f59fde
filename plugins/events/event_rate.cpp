#include "blocks.hpp"
#include "weir/rate_clock.hpp"

namespace weir::events {
namespace {

class EventRate final : public Block {
public:
    struct Spec : BlockSpec {
        Expr<double> rate;
        Action action;
    };

    static void declare(Declaration<EventRate>& d) {
        d.parameter("rate", &Spec::rate, "Firings per unit of time.").required().atLeast(0).finite().watched();
        d.parameter("action", &Spec::action, "Runs when it fires.");
        d.function<&EventRate::restart>("restart", {}, "Starts it afresh.");
        d.function<&EventRate::reset>("reset", {}, "Stops it until the next restart.");
    }

    void start() override {
        if (!stopped_) restart();
    }

    void restart() { clock_.start(*this, specAs<Spec>().rate, random_); }

    void reset() {
        stopped_ = true;
        clock_.stop();
    }

private:
    void prepare() override { random_ = Random(streamKey("firings")); }

    void fire() {
        restart();
        specAs<Spec>().action(*this);
    }

    bool stopped_ = false;
    Random random_;
    RateClock clock_{*this, call<&EventRate::fire>};
};

}  // namespace

void declareEventRate(Registry& registry) {
    registry.block<EventRate>("EventRate", "Runs an action as a Poisson process.");
}

}  // namespace weir::events
