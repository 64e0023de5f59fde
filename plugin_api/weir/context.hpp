// What a block may ask of the run that it is in. Call it only from the model's thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "weir/chain.hpp"
#include "weir/event.hpp"
#include "weir/memory.hpp"
#include "weir/observable.hpp"
#include "weir/observer.hpp"
#include "weir/random.hpp"
#include "weir/value.hpp"

namespace weir {

class Agent;
class Block;
class Population;
struct AgentType;

/// Work put off until the current action has ended. Deferring it twice runs it once.
class Task : public Link {
public:
    Task(Block& block, void (*call)(Task&)) : call_(call), block_(&block) {}
    ~Task() {
        if (linked()) unlink();
    }
    void run() { call_(*this); }
    [[nodiscard]] Block& block() const { return *block_; }

private:
    void (*call_)(Task&);
    Block* block_;
};

/// When a task runs. All moves are made before each test.
enum class Phase : std::uint8_t {
    Refill,  ///< A move, ahead of the other moves.
    Move,
    Test
};

/// A value for one parameter or variable of a new agent.
struct Setting {
    std::size_t slot;
    Value value;
};

/// One per run, shared by a plugin's blocks. It outlives them.
class Service : Pinned {
public:
    virtual ~Service() = default;
};

class Context : Pinned {
public:
    [[nodiscard]] double now() const { return now_; }
    [[nodiscard]] double stopTime() const { return stopTime_; }
    [[nodiscard]] Agent& top() const { return *top_; }
    Memory& memory() { return memory_; }

    // Events. Timer wraps these for the common case.

    /// `time` must not be in the past. An event at infinity never comes, and has no ticket.
    [[gnu::always_inline]] Ticket schedule(Handler& handler, double time, std::uint64_t payload, Rank rank) {
        return scheduleMarked(handler, time, payload, Event::marksOf(rank));
    }
    /// At Rank::Ordinary, and with the agent's address as the payload. With many events, the agent and its neighbours
    /// are fetched in good time.
    [[gnu::always_inline]] Ticket scheduleFor(Agent& agent, Handler& handler, double time) {
        return scheduleMarked(handler, time, std::bit_cast<std::uint64_t>(&agent),
                              Event::marksOf(Rank::Ordinary) | Event::forAgent);
    }
    /// The same at Rank::GiveUp, and quicker if most such events are cancelled. The ticket must go into the agent's
    /// stay, where the run may replace it.
    virtual Ticket scheduleTimeout(Agent& agent, Handler& handler, double time) = 0;
    virtual Ticket scheduleInBackground(Handler& handler, double time, std::uint64_t payload, Rank rank) = 0;
    /// Cancels the event, if the ticket has one, and clears the ticket. The event must not have run.
    void cancel(Ticket& ticket) {
        if (ticket != Ticket::None) cancelEvent(std::exchange(ticket, Ticket::None));
    }

    void defer(Task& task, Phase phase) {
        if (task.linked()) return;
        unsettled_ = true;
        if (phase == Phase::Refill) {
            refills_.pushFront(task);
        } else {
            (phase == Phase::Move ? moves_ : tests_).pushBack(task);
        }
    }
    /// Call it last in an event, for a move that the event would have deferred before any other. If it is next, this
    /// returns true, and the caller makes the move itself.
    bool claimFirstMove(Task& task) {
        if (!unsettled_) return true;
        if (task.linked()) task.unlink();
        moves_.pushFront(task);
        return false;
    }

    // The loop guard.

    /// Counts one step of anything that could go on for ever without time passing.
    void step(const Block& block) {
        if (rarely(--stepsLeft_ < 0)) reviewSteps(block);
    }
    /// One item of a finite supply was used up, so the steps so far were no loop.
    virtual void madeProgress() = 0;
    /// Call where calls can nest without bound.
    void guardRecursion(const Block& block) {
        if (rarely(std::bit_cast<std::uintptr_t>(__builtin_frame_address(0)) < stackFloor_)) reviewRecursion(block);
    }

    /// A number that moves on whenever anything happens but background events.
    [[nodiscard]] virtual std::uint64_t activity() const = 0;
    /// One that moves on whenever an agent comes or goes.
    [[nodiscard]] std::uint64_t turnover() const { return created_ + destroyed_; }
    /// See Block::awaitsAction().
    virtual bool anyAwaitsAction() = 0;

    // Watching. Watch wraps these.

    /// The watched evaluation under way, if any.
    Reading*& reading() { return reading_; }
    /// Tells a watched evaluation that its result depends on `source`.
    void read(Observable& source) {
        if (reading_ != nullptr) reading_->read(source);
    }
    /// The first time up to `horizon` at which a comparison in `evaluate` comes out differently, or infinity.
    virtual double firstCrossing(const std::function<void()>& evaluate, double horizon) = 0;
    /// What a pure `evaluate` would give at another time, if no event came between.
    virtual double valueAt(double time, const std::function<double()>& evaluate) = 0;
    /// From now on, an agent's onChange() follows each of its events.
    virtual void announceChanges() = 0;
    /// Leaves out that onChange() for the current event.
    void nothingChanged() { nothingChanged_ = true; }

    // Agents.

    /// A new flowing agent with only the model's attributes. The flow holds its one reference.
    Agent& createFlowing();
    /// A new agent of a type, started. It lives while something refers to it. `key` names its random streams.
    virtual Value create(const AgentType& type, Agent& creator, Key key, std::span<const Setting> settings,
                         bool flowing) = 0;
    virtual Agent& addTo(Population& population, std::span<const Setting> settings) = 0;
    /// Runs onDestroy at once. The agent's blocks, events and links go when the current action has ended.
    virtual void destroy(Agent& agent) = 0;
    /// The same at the end of a flow, for an agent that no block holds. Its values stay readable.
    void retire(Agent& agent);
    /// Numbers an agent that enters the flow for the first time.
    std::uint64_t nextAgentId() { return ++created_; }

    // Observing.

    /// Until `unsubscribe`, or the end of the model.
    virtual void subscribe(Observer& observer) = 0;
    virtual void unsubscribe(Observer& observer) = 0;
    /// Zero unless somebody listens to moves.
    [[nodiscard]] std::uintptr_t movesObserved() const { return movesObserved_; }
    virtual void publish(const Move& move) = 0;

    // The rest.

    /// A number that is higher at each call, for blocks that must agree on an order.
    std::uint64_t nextSerial() { return ++serial_; }
    /// An exponential draw with mean 1.
    virtual double exponential(Random& random) = 0;
    virtual void drawExponentials(Random& random, double mean, std::span<double> draws) = 0;
    virtual void print(std::string_view line) = 0;

    virtual bool pauseSimulation() = 0;
    virtual bool runSimulation() = 0;
    virtual bool finishSimulation() = 0;
    virtual bool stopSimulation() = 0;

    /// Whether the whole model is being taken down, so that destructors need keep nothing in order.
    [[nodiscard]] bool closing() const { return closing_; }

    /// The run's one T, made on first use. T has `static constexpr Key key` and is constructed from the context.
    template <class T>
    T& service() {
        std::unique_ptr<Service>& slot = serviceSlot(T::key);
        if (!slot) slot = std::make_unique<T>(*this);
        return static_cast<T&>(*slot);
    }

protected:
    friend class Agent;
    friend class AgentTree;
    explicit Context(std::pmr::memory_resource& upstream) : memory_(&upstream) {}
    ~Context() = default;

    /// Keeps a plain agent that is as good as new for createFlowing().
    void shelve(Agent& agent);
    /// Whether an event needs no special care. By its bits, a negative or missing time is past infinity.
    [[nodiscard, gnu::always_inline]] bool isPlain(double time) const {
        return !rarely(instantOf(time) < instantOf(now_)) && !rarely(instantOf(time) >= plainUntil_);
    }
    /// `marks` is an order without its tie.
    [[gnu::always_inline]] Ticket scheduleMarked(Handler& handler, double time, std::uint64_t payload,
                                                 std::uint64_t marks) {
        if (rarely(newest_.handler != nullptr) || !isPlain(time)) return enqueue(handler, time, payload, marks);
        const std::uint64_t order = nextOrder(marks);
        newest_.copy({instantOf(time), order, &handler, payload});
        return Ticket{order};
    }
    std::uint64_t nextOrder(std::uint64_t marks) { return marks | std::exchange(tie_, tie_ + tieStep_); }
    virtual Ticket enqueue(Handler& handler, double time, std::uint64_t payload, std::uint64_t marks) = 0;
    virtual Agent& createInFull() = 0;
    virtual void retireInFull(Agent& agent) = 0;
    virtual void cancelEvent(Ticket ticket) = 0;
    virtual void reviewSteps(const Block& block) = 0;
    virtual void reviewRecursion(const Block& block) = 0;
    virtual void abandoned(Agent& agent) = 0;
    virtual std::unique_ptr<Service>& serviceSlot(Key key) = 0;

    double now_ = 0;
    /// One event waits here until the current one has ended, unless it has no handler. That spares its block a call,
    /// and it never enters the queue if it is the next to run or is cancelled by then.
    Event newest_{};
    Instant plainUntil_ = instantOf(infinity);  ///< Zero with shuffled ties.
    std::uint64_t tie_ = 0;
    std::uint64_t tieStep_ = 0;
    std::int64_t stepsLeft_ = 0;
    Chain<Task> refills_;
    Chain<Task> moves_;
    Chain<Task> tests_;
    std::uintptr_t movesObserved_ = 0;
    bool unsettled_ = false;
    bool nothingChanged_ = false;
    bool closing_ = false;
    std::uint64_t created_ = 0;
    std::uint64_t destroyed_ = 0;
    Agent* spareAgents_ = nullptr;  ///< Plain ones, linked by Stay::follower.
    std::uint64_t serial_ = 0;
    Reading* reading_ = nullptr;
    std::uintptr_t stackFloor_ = 0;
    double stopTime_ = infinity;
    Agent* top_ = nullptr;
    Memory memory_;
};

}  // namespace weir
