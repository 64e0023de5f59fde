// Events and deferred work that a block keeps by value. Each is cancelled when it is destroyed.
#pragma once

#include "weir/block.hpp"

namespace weir {

/// At most one pending event.
class Timer : Pinned {
public:
    /// Calls a member function of the block.
    template <auto Method>
    Timer(Block& block, Call<Method> /*method*/)
        : handler_{[](Block& target, std::uint64_t timer) {
                       fired(timer);
                       Call<Method>::on(target);
                   },
                   &block} {}

    /// For a class derived from Timer: calls `static void Derived::ring(Timer&)`.
    template <class Derived>
    Timer(Block& block, std::type_identity<Derived> /*derived*/)
        : handler_{[](Block& /*target*/, std::uint64_t timer) { Derived::ring(fired(timer)); }, &block} {}

    ~Timer() { cancel(); }

    /// These replace the pending event, if there is one.
    [[gnu::always_inline]] void startIn(double delay, Rank rank = Rank::Ordinary) {
        startAt(context().now() + delay, rank);
    }
    [[gnu::always_inline]] void startAt(double time, Rank rank = Rank::Ordinary,
                                        Presence presence = Presence::Foreground) {
        cancel();
        due_ = time;
        const auto self = std::bit_cast<std::uint64_t>(this);
        ticket_ = presence == Presence::Foreground ? context().schedule(handler_, time, self, rank)
                                                   : context().scheduleInBackground(handler_, time, self, rank);
    }

    void cancel() {
        if (rarely(active())) context().cancel(ticket_);
    }

    [[nodiscard]] bool active() const { return ticket_ != Ticket::None; }
    /// The time that it was last set for.
    [[nodiscard]] double due() const { return due_; }

private:
    [[nodiscard]] Context& context() const { return handler_.block->context(); }

    static Timer& fired(std::uint64_t payload) {
        auto& timer = *std::bit_cast<Timer*>(payload);
        timer.ticket_ = Ticket::None;
        return timer;
    }

    Handler handler_;
    Ticket ticket_ = Ticket::None;
    double due_ = 0;
};

/// One event for each agent that a block holds, such as the end of its delay. The ticket is kept in the agent's stay.
class AgentTimer : Pinned {
public:
    /// Calls a member function of the block that takes the agent.
    template <auto Method>
    AgentTimer(Block& block, Call<Method> /*method*/)
        : handler_{[](Block& target, std::uint64_t payload) {
                       auto& agent = *std::bit_cast<Agent*>(payload);
                       agent.stay.ticket = Ticket::None;
                       Call<Method>::on(target, agent);
                   },
                   &block} {}

    /// The agent must have no pending event.
    void startIn(Context& context, Agent& agent, double delay) {
        agent.stay.due = context.now() + delay;
        agent.stay.ticket = context.scheduleFor(agent, handler_, agent.stay.due);
    }
    /// The same for the end of its patience.
    void startTimeout(Context& context, Agent& agent, double patience) {
        agent.stay.ticket = context.scheduleTimeout(agent, handler_, context.now() + patience);
    }

private:
    Handler handler_;
};

/// The times of a series of events. Equal gaps are multiplied, not added, so that a hundred times 0.01 is 1.
class Metronome {
public:
    double after(const Context& context, double gap) {
        const double now = context.now();
        if (gap != gap_ || now != origin_ + beats_ * gap_) *this = Metronome(now, gap);
        const double beat = origin_ + ++beats_ * gap_;
        // Three times 0.1 is just past 0.3, and must still fall within a run that stops there.
        const double stop = context.stopTime();
        return beat > stop && beat <= stop * (1 + 1e-15) && now < stop ? stop : beat;
    }

    explicit Metronome(double origin = 0, double gap = 0) : origin_(origin), gap_(gap) {}

private:
    double origin_;
    double gap_;
    double beats_ = 0;
};

/// Calls a member function once the current action has ended.
class Deferred : Task {
public:
    template <auto Method>
    Deferred(Block& block, Call<Method> /*method*/) : Task(block, [](Task& task) { Call<Method>::on(task.block()); }) {}

    void request(Phase phase = Phase::Move) { block().context().defer(*this, phase); }
    /// See Context::claimFirstMove().
    bool claimFirstMove() { return block().context().claimFirstMove(*this); }
    [[nodiscard]] bool requested() const { return linked(); }
};

}  // namespace weir
