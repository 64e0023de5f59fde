#include "blocks.hpp"
#include "seize.hpp"
#include "weir/timed_block.hpp"

namespace weir::resources {
namespace {

class ServiceBlock final : public Seize {
public:
    struct Spec : Seize::Spec {
        Expr<double> delayTime;
    };

    static void declare(Declaration<ServiceBlock>& d) {
        Seize::declare(d);
        d.parameter("delayTime", &Spec::delayTime, "How long the work takes. Evaluated after onSeize.")
            .required()
            .atLeast(0)
            .seesAgent();
        d.function<&ServiceBlock::queueSize>("queueSize", {}, "The agents that wait for units.");
        d.function<&ServiceBlock::delaySize>("delaySize", {}, "The agents that have had them.");
        d.function<&ServiceBlock::stopDelay>("stopDelay", {"agent"}, "Ends the work on an agent now.");
    }

    [[nodiscard]] double queueSize() const { return waitingCount(); }
    [[nodiscard]] double delaySize() const { return working_; }

    void stopDelay(Agent& agent) {
        if (agent.stay.holder != this || !WorkClock::abort(agent)) return;
        agent.stage = done;
        sendLater(agent, out);
    }

    void suspended(Agent& agent) override { WorkClock::freeze(agent); }
    void restartWork(Agent& agent) override { WorkClock::rewind(agent); }
    void resumed(Agent& agent) override {
        clock_.thaw(agent);
        Seize::resumed(agent);
    }

private:
    static constexpr std::uint8_t done = 3;

    Input* proceed(Agent& agent) override {
        const double duration = specAs<Spec>().delayTime(*this, agent);
        if (agent.stay.holder != this) return nullptr;
        ++working_;
        clock_.begin(context(), agent, duration);
        return nullptr;
    }

    void finish(Agent& agent) {
        agent.stage = done;
        sendNow(agent, out);
    }

    void interrupt(Agent& agent) override {
        if (agent.stage == done || WorkClock::abort(agent)) --working_;
    }

    void leaving(Agent& agent) override {
        if (agent.stage <= awaitingUnits) return Seize::leaving(agent);
        interrupt(agent);
        giveBackOwn(agent);
    }

    double working_ = 0;
    WorkClock clock_{*this, call<&ServiceBlock::finish>};
};

}  // namespace

void declareService(Registry& registry) {
    registry.block<ServiceBlock>("Service",
                                 "Seize, Delay and Release in one. An agent that cannot leave keeps its units.");
}

}  // namespace weir::resources
