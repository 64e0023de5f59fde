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

    [[gnu::always_inline]] void begin(Agent& agent, double duration) {
        agent.stage = working;
        agent.stay.figure = duration;
        if (agent.suspended()) [[unlikely]] {
            agent.stay.due = duration;
        } else {
            timer_.startIn(agent, duration);
        }
    }

    /// While an agent is suspended, its stay's `due` is the time that its work still needs.
    void freeze(Agent& agent) const {
        if (agent.stage != working) return;
        agent.context().cancel(agent.stay.ticket);
        agent.stay.due -= timer_.block().now();
    }
    void thaw(Agent& agent) {
        if (agent.stage == working) timer_.startIn(agent, agent.stay.due);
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

    Input* take(Agent& agent, Input& /*input*/) override {
        return takeFor(agent, [this](Agent& admitted) {
            const double time = duration(admitted);
            if (!(time >= 0)) fail("a delay cannot be ", time);
            return time;
        });
    }

    void stopDelay(Agent& agent) {
        if (agent.stay.holder == this && WorkClock::abort(agent)) sendLater(agent, out);
    }

    [[nodiscard]] double utilization() const {
        return capacity() > 0 && capacity() < infinity ? occupancy.summary(now()).mean() / capacity() : missing;
    }

    void suspended(Agent& agent) override { clock_.freeze(agent); }
    void restartWork(Agent& agent) override { WorkClock::rewind(agent); }
    void resumed(Agent& agent) override {
        clock_.thaw(agent);
        StoringBlock::resumed(agent);
    }

protected:
    /// Asked after onEnter.
    virtual double duration(Agent& agent) = 0;

    /// The whole of take(), for a class that saves the virtual call to duration().
    template <class Duration>
    [[gnu::always_inline]] Input* takeFor(Agent& agent, Duration durationOf) {
        if (!admit(agent)) return nullptr;
        report(Move::Step::Started, agent);
        const double time = durationOf(agent);
        if (agent.stay.holder == this) clock_.begin(agent, time);
        return nullptr;
    }

    void prepare() override {
        StoringBlock::prepare();
        setCapacity(specAs<Spec>().capacity(*this));
    }

    [[nodiscard]] std::string awaiting() const override {
        return inside.first()->suspended() ? "the units that were taken away" : "stopDelay()";
    }

private:
    void finish(Agent& agent) {
        agent.stage = 0;
        sendNow(agent, out);
    }

    WorkClock clock_{*this, call<&TimedBlock::finish>};
};

}  // namespace weir
