// Blocks that keep each agent for a time, which another plugin can freeze.
#pragma once

#include "weir/storing_block.hpp"

namespace weir {

/// The timing of work on agents, for a storing block that forwards Holder's three calls to it.
class WorkClock {
public:
    /// The agent's stage while its work lasts. A block's own stages are below this.
    static constexpr std::uint8_t working = 0x80;

    /// The member function takes the agent whose work is done, and sets its stage.
    template <auto Method>
    WorkClock(Block& block, Call<Method> done) : timer_(block, done) {}

    [[gnu::always_inline]] void begin(Context& context, Agent& agent, double duration) {
        agent.stage = working;
        agent.stay.figure = duration;
        if (rarely(agent.suspended())) {
            agent.stay.due = duration;
        } else {
            timer_.startIn(context, agent, duration);
        }
    }

    /// While an agent is suspended, its stay's `due` is the time that its work still needs.
    static void freeze(Agent& agent) {
        if (agent.stage != working) return;
        agent.context().cancel(agent.stay.ticket);
        agent.stay.due -= agent.context().now();
    }
    void thaw(Agent& agent) {
        if (agent.stage == working) timer_.startIn(agent.context(), agent, agent.stay.due);
    }
    /// The same work is to be done again, so it takes the time that was drawn for it.
    static void rewind(Agent& agent) {
        if (agent.stage == working) agent.stay.due = agent.stay.figure;
    }

    /// Ends the work early. Returns false if there was none.
    static bool abort(Agent& agent) {
        if (agent.stage != working) return false;
        agent.context().cancel(agent.stay.ticket);
        agent.stage = 0;
        return true;
    }

private:
    AgentTimer timer_;
};

/// A derived class says how long each agent stays.
class TimedBlock : public StoringBlock {
public:
    struct Spec : StoringBlock::Spec {
        Expr<double> capacity;
    };

    template <class B>
    static void declare(Declaration<B>& d) {
        StoringBlock::declare(d);
        d.parameter("capacity", &Spec::capacity, "How many agents it holds at once.")
            .byDefault(infinity)
            .atLeast(0)
            .whole()
            .atStart();
        d.template function<&TimedBlock::stopDelay>("stopDelay", {"agent"}, "Ends an agent's delay now.");
        d.statistic("utilization", &TimedBlock::utilization, "The mean size over the capacity, if it has one.");
    }

    Input* take(Agent& agent, Input& /*input*/) final {
        if (quiet(agent.stay.notes.mark())) {
            shelve(agent, inside);
        } else if (!enterInFull(agent)) {
            return nullptr;
        }
        beginWork(agent);
        return nullptr;
    }

    void stopDelay(Agent& agent) {
        if (agent.stay.holder == this && WorkClock::abort(agent)) sendLater(agent, out);
    }

    [[nodiscard]] double utilization() const {
        return capacity() > 0 && capacity() < infinity ? occupancy.summary(now()).mean() / capacity() : missing;
    }

    void suspended(Agent& agent) override { WorkClock::freeze(agent); }
    void restartWork(Agent& agent) override { WorkClock::rewind(agent); }
    void resumed(Agent& agent) override {
        clock_.thaw(agent);
        StoringBlock::resumed(agent);
    }

protected:
    /// Asked after onEnter, unless the class has called takeDurationsFrom().
    virtual double duration(Agent& /*agent*/) { return 0; }
    /// The parameter must be declared with atLeast(0).
    void takeDurationsFrom(const Expr<double>& parameter) { durations_ = &parameter; }

    void prepare() override {
        StoringBlock::prepare();
        const auto& spec = specAs<Spec>();
        setCapacity(spec.capacity(*this));
        allowQuiet(!spec.onEnter && !spec.onAtExit && !spec.onExit);
    }

    [[nodiscard]] std::string awaiting() const override {
        return inside.first()->suspended() ? "the units that were taken away" : "stopDelay()";
    }

private:
    [[gnu::noinline]] bool enterInFull(Agent& agent) {
        return admit(agent) && (report(Move::Step::Started, agent), true);
    }

    [[gnu::always_inline]] void beginWork(Agent& agent) {
        const double time = rarely(durations_ == nullptr) ? checkedDuration(agent) : (*durations_)(*this, agent);
        if (!rarely(agent.stay.holder != this)) clock_.begin(context(), agent, time);
    }

    [[gnu::noinline]] double checkedDuration(Agent& agent) {
        const double time = duration(agent);
        if (!(time >= 0)) fail("a delay cannot be ", time);
        return time;
    }

    /// Both ways move the same agents in the same order, so observing changes nothing.
    [[gnu::always_inline]] void finish(Agent& agent) {
        if (!quiet(out.hindrance())) return finishInFull(agent);
        const bool madeRoom = unshelve(agent);
        countExit();
        const bool awaited = madeRoom && in.hasWaiting();
        if (madeRoom && !awaited) in.reopen();
        Input::deliver(out.forward(), agent);
        if (!awaited) return;
        Agent* next = in.pull();
        if (rarely(next == nullptr)) return refillInFull();
        // The input is closed still, and no time has passed since the level fell.
        place(*next, inside);
        occupancy.correct(size() + 1);
        changed();
        beginWork(*next);
    }

    [[gnu::noinline]] void refillInFull() {
        in.reopen();
        in.refillNow();
    }

    [[gnu::noinline]] void finishInFull(Agent& agent) {
        const bool wasFull = in.closed();
        agent.stage = 0;
        sendNow(agent, out);
        if (wasFull) in.refillNow();
    }

    const Expr<double>* durations_ = nullptr;
    WorkClock clock_{*this, call<&TimedBlock::finish>};
};

}  // namespace weir
