// Blocks that keep each agent for a time.
#pragma once

#include "weir/draws_at_hand.hpp"
#include "weir/working.hpp"

namespace weir {

/// A derived class says how long each agent stays.
class TimedBlock : public Working<TimedBlock, StoringBlock> {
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
        work(agent);
        return nullptr;
    }

    [[nodiscard]] double utilization() const {
        return capacity() > 0 && capacity() < infinity ? occupancy.summary(now()).mean() / capacity() : missing;
    }

    void withdraw(Agent& agent) override {
        StoringBlock::withdraw(agent);
        // In the middle of passOn() the input is closed though the block is not full.
        if (size() < capacity()) in.reopen();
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
    friend Working;

    /// The short ways out do not call it.
    void leaving(Agent& /*agent*/) final {}

    [[gnu::noinline]] bool enterInFull(Agent& agent) {
        return admit(agent) && (report(Move::Step::Started, agent), true);
    }

    [[gnu::always_inline]] void work(Agent& agent) {
        if (draws_.ready()) [[likely]]
            return beginWork(agent, draws_.take());
        const double time =
            rarely(durations_ == nullptr) ? checkedDuration(agent) : draws_.evaluate(*durations_, *this, agent);
        if (!rarely(agent.stay.holder != this)) beginWork(agent, time);
    }

    [[gnu::noinline]] double checkedDuration(Agent& agent) {
        const double time = duration(agent);
        if (!(time >= 0)) fail("a delay cannot be ", time);
        return time;
    }

    /// Observing only switches `Elaborate` on, so it changes no result.
    [[gnu::always_inline]] void finish(Agent& agent) {
        if (!quiet(out.hindrance())) return finishInFull(agent);
        passOn<false>(agent);
    }

    [[gnu::noinline]] void finishInFull(Agent& agent) {
        const bool wasFull = in.closed();
        agent.stage = done;
        if (isReady(agent, out) && out.hindrance() == 0 && in.closed() == wasFull) return passOn<true>(agent);
        if (agent.stay.holder == this) sendNow(agent, out);
        if (wasFull) in.refillNow();
    }

    /// The next block takes the agent, and the one that has waited for its place comes straight in.
    template <bool Elaborate>
    [[gnu::always_inline]] void passOn(Agent& agent) {
        if constexpr (Elaborate) report(Move::Step::Left, agent, &out);
        const bool madeRoom = unshelve(agent);
        countExit();
        const bool awaited = madeRoom && in.hasWaiting();
        if (madeRoom && !awaited) in.reopen();
        if constexpr (Elaborate) {
            changed();
            if (out.onExit != nullptr) (*out.onExit)(*this, agent);
        }
        Input::deliver(out.forward(), agent);
        if (!awaited) return;
        Agent* next = in.pull();
        if (rarely(next == nullptr)) return refillInFull();
        // The input is closed still, and no time has passed since the level fell.
        place(*next, inside);
        occupancy.correct(size() + 1);
        changed();
        if constexpr (Elaborate) {
            report(Move::Step::Entered, *next);
            specAs<Spec>().onEnter(*this, *next);
            if (rarely(next->stay.holder != this)) return;
            report(Move::Step::Started, *next);
        }
        work(*next);
    }

    [[gnu::noinline]] void refillInFull() {
        if (size() < capacity()) in.reopen();
        in.refillNow();
    }

    const Expr<double>* durations_ = nullptr;
    DrawsAtHand draws_;
};

}  // namespace weir
