#include "kernel/run.hpp"

#include <pthread.h>

#include <boost/random/exponential_distribution.hpp>

#include "weir/temporarily.hpp"

namespace weir {
namespace {

constexpr std::uint64_t tieMask = (std::uint64_t{1} << Event::rankShift) - Event::tieUnit;

/// How far down the calling thread's stack the model's calls may go, with room left to report a loop.
std::uintptr_t findStackFloor() {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const std::size_t usable = std::min(size, std::size_t{64} << 20U) / 4 * 3;
    return std::bit_cast<std::uintptr_t>(lowest) + size - usable;
}

/// The furthest that a crossing is looked for in a run without a stop time.
constexpr double endOfTime = 1e15;

/// One to one, so shuffled ties stay unique.
std::uint64_t shuffle(std::uint64_t tie) {
    for (const std::uint64_t odd : {0xbf58476d1ce4e5b9U, 0x94d049bb133111ebU, 0x9e3779b97f4a7c15U}) {
        tie = ((tie ^ (tie >> 29U)) & tieMask) * odd & tieMask;
    }
    return tie;
}

}  // namespace

Run::Run(const Plan& plan, const RunSettings& settings, Engine& engine, Signals& signals, std::atomic<bool>& interrupt)
    : Context(HugePages::resource()),
      interrupt_(&interrupt),
      settings_(&settings),
      engine_(&engine),
      signals_(&signals),
      guard_(settings.loopLimit) {
    const Key key = combineKeys(combineKeys(keyOf("weir"), settings.seed), settings.replication);
    stopTime_ = settings.stopTime;
    stepsLeft_ = guard_.allowance();
    tie_ = settings.ties == TieBreak::Lifo ? tieMask : 0;
    tieStep_ = settings.ties == TieBreak::Lifo ? -Event::tieUnit : Event::tieUnit;
    tieKey_ = key;
    if (settings.ties == TieBreak::Random) plainUntil_ = {};
    top_ = &tree_.emplace(plan, *this).allocateTop(key);
    warmUp_.install(plan.top->self, *top_);
}

Run::~Run() {
    closing_ = true;
    observers_.clear();
    warmUp_.timer.cancel();
    tree_.reset();
    services_.clear();
}

void Run::enter() {
    thread_local const std::uintptr_t stackFloor = findStackFloor();
    stackFloor_ = stackFloor;
    movesObserved_ = signals_->agentMoved.connected() || signals_->agentLeft.connected() ? 1 : 0;
}

void Run::build() { tree_->build(*top_); }

void Run::start() {
    if (settings_->warmup > 0) warmUp_.timer.startAt(settings_->warmup, Rank::WarmUp);
    tree_->startTop();
    settle();
}

void Run::WarmUp::end() {
    AgentTree& tree = of(context()).tree();
    if (tree.onWarmUp) tree.onWarmUp();
    tree.forEachBlock(owner(), [](Block& block) {
        for (const Statistic& statistic : block.specAs().type->statistics) {
            if (statistic.reset) statistic.reset(block);
        }
        block.answerFor([&block] { block.resetStatistics(); });
        block.changed();
    });
}

[[gnu::noinline]] void Run::settle() {
    while (true) {
        Chain<Task>& tasks = !refills_.empty() ? refills_ : !moves_.empty() ? moves_ : tests_;
        if (tasks.empty()) return static_cast<void>(unsettled_ = false);
        Task& task = tasks.popFront();
        Block& block = task.block();
        block.answerFor([&] {
            step(block);
            task.run();
        });
    }
}

[[gnu::always_inline]] inline void Run::enqueueNewest() {
    if (newest_.handler != nullptr)
        queue_.push(newest_.instant, newest_.order, std::exchange(newest_.handler, nullptr), newest_.payload);
}

/// The event loop. The attentive one also serves slots, C++ predicates and single steps.
template <bool Attentive>
Run::Halt Run::runEvents(double limit, bool single) {
    const Instant latest = instantOf(std::min(limit, std::numeric_limits<double>::max()));
    const std::atomic<bool>& interrupt = *interrupt_;
    while (!rarely(interrupt.load(std::memory_order_relaxed))) {
        Event event;  // NOLINT(*-member-init): each branch sets it
        const Event& front = queue_.peek();
        if (newest_.handler != nullptr && newest_.before(front)) {
            if (rarely(newest_.instant > latest)) return haltAt(limit);
            event.copy(newest_);
            newest_.handler = nullptr;
        } else {
            event.copy(front);
            if (rarely(event.instant > latest)) return haltAt(limit);
            if (queue_.dropIfCancelled(event)) continue;
            if (rarely((event.order & Event::inBackground) != 0)) {
                if (Timeouts::isDeputy(event)) {
                    timeouts_.relieveFirst();
                    continue;
                }
                if (!admitBackgroundEvent()) return haltAt(limit);
            }
            queue_.pop();
            enqueueNewest();
        }

        now_ = event.time();
        ++events_;
        fingerprint_ = std::rotl(fingerprint_ + static_cast<std::uint64_t>(event.instant), 23) * 5 + event.order;
        const Handler handler = *event.handler;
        handler.block->answerFor([&] {
            step(*handler.block);
            handler.call(*handler.block, event.payload);
        });

        if constexpr (Attentive) {
            // The block may go with its agent while things settle.
            const Value keep = handler.block;
            if (!std::exchange(nothingChanged_, false)) handler.block->owner().onChange();
            settle();
            signals_->eventExecuted.emit(*std::launder(handler.block));
            if (single) break;
        } else if (rarely(unsettled_)) {
            settle();
        }
    }
    return Halt::Interrupted;
}

Run::Halt Run::advance(double limit, bool single) {
    limit = std::max(now_, std::min(limit, stopTime_));
    nothingChanged_ = false;
    const bool attentive = single || announcing_ || signals_->eventExecuted.connected();
    return attentive ? runEvents<true>(limit, single) : runEvents<false>(limit, single);
}

[[gnu::noinline]] bool Run::admitBackgroundEvent() {
    if (stopTime_ == infinity && exhausted()) return false;
    --backgroundEvents_;
    ++backgroundEventsRun_;
    return true;
}

bool Run::exhausted() {
    return newest_.handler == nullptr && queue_.size() == backgroundEvents_ &&
           !queue_.any([](const Event& event) { return event.handler->block->awaited(); });
}

bool Run::anyAwaitsAction() {
    bool found = false;
    tree_->forEachBlock(*top_, [&found](Block& block) { found = found || block.awaitsAction(); });
    return found;
}

Run::Halt Run::haltAt(double limit) {
    ranOutOfEvents_ = exhausted();
    if (ranOutOfEvents_ && stopTime_ == infinity) return Halt::Ended;
    now_ = limit;
    ranOutOfEvents_ = ranOutOfEvents_ && limit == stopTime_;
    return limit == stopTime_ ? Halt::Ended : Halt::AtLimit;
}

double Run::nextTime() {
    enqueueNewest();
    while (Timeouts::isDeputy(queue_.front())) timeouts_.relieveFirst();
    return stopTime_ == infinity && exhausted() ? now_ : std::min(queue_.front().time(), stopTime_);
}

void Run::perform(const std::function<void(Context&)>& action) {
    madeProgress();
    StandIn(*top_).answerFor([&] { action(*this); });
    top_->onChange();
    settle();
}

Ticket Run::enqueue(Handler& handler, double time, std::uint64_t payload, std::uint64_t marks) {
    if (!isPlain(time)) return scheduleInFull(handler, time, payload, marks);
    const std::uint64_t order = nextOrder(marks);
    return Ticket{queue_.push(instantOf(time), order, &handler, payload)};
}

Ticket Run::scheduleTimeout(Agent& agent, Handler& handler, double time) {
    const auto payload = std::bit_cast<std::uint64_t>(&agent);
    const std::uint64_t marks = Event::marksOf(Rank::GiveUp) | Event::forAgent;
    if (!isPlain(time)) return scheduleInFull(handler, time, payload, marks);
    return timeouts_.add(now_, instantOf(time), nextOrder(marks), &handler, payload);
}

Ticket Run::scheduleInBackground(Handler& handler, double time, std::uint64_t payload, Rank rank) {
    return scheduleInFull(handler, time, payload, Event::marksOf(rank) | Event::inBackground);
}

Ticket Run::scheduleInFull(Handler& handler, double time, std::uint64_t payload, std::uint64_t marks) {
    if (time == infinity) return Ticket::None;
    if (!(time >= now_)) fail("an event cannot come after a delay of ", time - now_);
    std::uint64_t order = nextOrder(marks);
    if (settings_->ties == TieBreak::Random) order = (order & ~tieMask) | shuffle((order ^ tieKey_) & tieMask);
    backgroundEvents_ += order & Event::inBackground;
    queue_.push(instantOf(std::abs(time)), order, &handler, payload);  // It may be minus zero.
    return Ticket{order};
}

void Run::cancelEvent(Ticket ticket) {
    if (closing_) return;
    if (Timeouts::isAside(ticket)) return timeouts_.cancel(ticket);
    const auto order = static_cast<std::uint64_t>(ticket);
    if (order == newest_.order && std::exchange(newest_.handler, nullptr) != nullptr) return;
    backgroundEvents_ -= order & Event::inBackground;
    queue_.cancel(order);
}

void Run::madeProgress() {
    stepsLeft_ = guard_.allowance();
    guard_.forgive();
}

[[gnu::noinline]] void Run::reviewSteps(const Block& block) {
    stepsLeft_ = guard_.review(block, tree_->living() + timeouts_.pendingEvents());
}

double Run::firstCrossing(const std::function<void()>& evaluate, double horizon) {
    const auto probe = [&](double time, Outcome& outcome) {
        const Temporarily preview(now_, time);
        const Reading recording(reading_, memory_, nullptr, &outcome);
        evaluate();
    };
    const std::int64_t steps = stepsLeft_;
    const double found =
        crossings_.find(std::cref(probe), now_, std::min({horizon, stopTime_, endOfTime}), horizon < endOfTime);
    stepsLeft_ = steps;
    return found;
}

double Run::valueAt(double time, const std::function<double()>& evaluate) {
    const Temporarily preview(now_, time);
    const Reading unwatched(reading_, memory_, nullptr);
    return evaluate();
}

void Run::announceChanges() {
    if (!std::exchange(announcing_, true)) *interrupt_ = true;
}

Value Run::create(const AgentType& type, Agent& creator, Key key, std::span<const Setting> settings, bool flowing) {
    return tree_->create(static_cast<const AgentPlan&>(type), creator, key, settings, flowing);
}

Agent& Run::addTo(Population& population, std::span<const Setting> settings) {
    return tree_->addTo(population, settings);
}

void Run::destroy(Agent& agent) {
    if (&agent == top_) {
        engine_->finish();
    } else {
        tree_->end(agent, Agent::Life::Removed);
    }
}

void Run::abandoned(Agent& agent) {
    if (!closing_) tree_->doom(agent);
}

void Run::subscribe(Observer& observer) {
    observers_[&observer] = {
        signals_->stateChanged.connect([&observer](EngineState state) { observer.stateChanged(state); }),
        signals_->eventExecuted.connect([&observer](const Block& block) { observer.eventExecuted(block); }),
        signals_->agentMoved.connect([&observer](const Move& move) { observer.agentMoved(move); }),
        signals_->runEnded.connect([&observer](Context& /*context*/) { observer.runEnded(); }),
        signals_->error.connect([&observer](const Failure& failure) { observer.failed(failure.error); })};
    movesObserved_ = 1;
    *interrupt_ = true;
}

void Run::publish(const Move& move) {
    if (move.step <= Move::Step::Started) move.agent.startedAt = move.step == Move::Step::Started ? now_ : missing;
    signals_->agentMoved.emit(move);
    if (move.step >= Move::Step::Left) signals_->agentLeft.emit(move);
}

double Run::exponential(Random& random) { return boost::random::exponential_distribution<double>()(random); }

[[gnu::flatten]] void Run::drawExponentials(Random& random, double mean, std::span<double> draws) {
    Random local = random;
    for (double& draw : draws) draw = mean * exponential(local);
    random = local;
}

void Run::print(std::string_view line) {
    if (settings_->print) settings_->print(line);
}

}  // namespace weir
