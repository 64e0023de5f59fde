#include "blocks.hpp"
#include "seize.hpp"
#include "weir/working.hpp"

namespace weir::resources {
namespace {

class ServiceBlock final : public Working<ServiceBlock, Seize> {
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
    [[nodiscard]] double delaySize() const { return static_cast<double>(working_); }

    [[gnu::flatten]] Input* take(Agent& agent, Input& /*input*/) override {
        if (rejecting()) return reject(agent);
        if (enter(agent)) work(agent);
        return nullptr;
    }

private:
    friend Working;

    [[gnu::flatten]] void granted(Request& request) override {
        answerFor([this, &agent = *request.agent] {
            if (beginAfterWait(agent)) work(agent);
        });
    }

    void work(Agent& agent) {
        const double duration = durations_(specAs<Spec>().delayTime, *this, agent);
        if (rarely(agent.stay.holder != this)) return;
        ++working_;
        beginWork(agent, duration);
    }

    [[gnu::flatten]] void finish(Agent& agent) {
        if (!quiet(out.hindrance())) return finishInFull(agent);
        --working_;
        Share* share = onlyShareOf(agent);
        if (rarely(share == nullptr) || rarely(share->pool->changes().observed())) return finishAndWake(agent);
        Pool& pool = *share->pool;
        pool.takeAll(*share);
        pool.recycle(*share, agent.attachments);
        const bool awaited = pool.mayServe();
        passOn(agent);
        if (awaited) pool.dispatchFirst();
    }

    [[gnu::noinline, gnu::flatten]] void finishAndWake(Agent& agent) {
        giveBackOwn(agent);
        passOn(agent);
    }

    void passOn(Agent& agent) {
        leaveQuietly(agent);
        Input::deliver(out.forward(), agent);
    }

    [[gnu::noinline, gnu::flatten]] void finishInFull(Agent& agent) {
        agent.stage = done;
        sendNow(agent, out);
    }

    void interrupt(Agent& agent) override {
        if (agent.stage == done || abortWork(agent)) --working_;
        agent.stage = 0;
    }

    [[gnu::flatten]] void leaving(Agent& agent) override {
        if (agent.stage <= awaitingUnits) return Seize::leaving(agent);
        interrupt(agent);
        giveBackOwn(agent);
    }

    DrawsAtHand durations_;
    std::int64_t working_ = 0;
};

}  // namespace

void declareService(Registry& registry) {
    registry.block<ServiceBlock>("Service",
                                 "Seize, Delay and Release in one. An agent that cannot leave keeps its units.");
}

}  // namespace weir::resources
