// Blocks in which agents wait, and may give up or be turned away.
#pragma once

#include "weir/draws_at_hand.hpp"
#include "weir/storing_block.hpp"

namespace weir {

class WaitingBlock : public StoringBlock {
public:
    struct Spec : StoringBlock::Spec {
        Expr<double> timeout;
        Action onExitTimeout;
    };

    template <class B>
    static void declare(Declaration<B>& d) {
        StoringBlock::declare(d);
        d.parameter("timeout", &Spec::timeout, "How long an agent waits before it gives up.").atLeast(0).seesAgent();
        d.parameter("onExitTimeout", &Spec::onExitTimeout, "Runs as an agent leaves by outTimeout.")
            .onlyWith("timeout")
            .runsAtMove("outTimeout");
        d.port("outTimeout", &WaitingBlock::outTimeout, "Agents that give up leave here.").onlyWith("timeout");
        d.port("outRejected", &WaitingBlock::outRejected, "If connected, takes arrivals that find it full.").optional();
        d.statistic("wait", &WaitingBlock::wait, "The wait of every agent, zero waits too.");
    }

    void start() override {
        if (outRejected.connected()) in.askWhenClosed();
    }

    /// Asked only when it is full.
    Answer canTake(Agent& agent, Input& /*input*/) override {
        const Answer unhindered = canPassWithoutWaiting(agent);
        if (unhindered == Answer::Yes || !outRejected.connected()) return unhindered;
        const Answer rejected = outRejected.ask(agent);
        rejecting_ = rejected == Answer::Yes;
        return rejected == Answer::No ? unhindered : rejected;
    }

    bool offer(Output& output) override { return &output == &outRejected ? in.serve() : StoringBlock::offer(output); }

protected:
    void prepare() override {
        StoringBlock::prepare();
        if (specAs<Spec>().onExitTimeout) outTimeout.onExit = &specAs<Spec>().onExitTimeout;
    }

    /// Whether an agent that finds no room to wait would need none. Asked if `in` is set to ask when closed.
    virtual Answer canPassWithoutWaiting(Agent& /*agent*/) { return Answer::No; }
    /// An agent has run out of patience, and is about to be sent to outTimeout.
    virtual void givingUp(Agent& /*agent*/) {}

    /// take() begins with: `if (rejecting()) return reject(agent);`
    bool rejecting() { return rejecting_ && (rejecting_ = false, true); }
    Input* reject(Agent& agent) {
        countPassage(agent, &outRejected);
        return outRejected.forward();
    }

    /// Draw it for every agent, waiting or not, so that scenarios give the same agent the same patience.
    double patienceOf(Agent& agent) {
        const Expr<double>& timeout = specAs<Spec>().timeout;
        return timeout ? patiences_(timeout, *this, agent) : infinity;
    }

    void startTimeout(Agent& agent, double patience) {
        if (patience < infinity && agent.stay.holder == this) timer_.startTimeout(context(), agent, patience);
    }

    void recordWait(const Agent& agent) { wait.add(now() - agent.stay.enteredAt); }

    Outlet outTimeout{*this};
    Output outRejected{*this};
    Tally wait;

private:
    void giveUp(Agent& agent) {
        givingUp(agent);
        forgetOffer(agent);
        sendNow(agent, outTimeout);
    }

    AgentTimer timer_{*this, call<&WaitingBlock::giveUp>};
    DrawsAtHand patiences_;
    bool rejecting_ = false;
};

}  // namespace weir
