// One replication: the clock, the event loop, and the Context that blocks see.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "kernel/agent_tree.hpp"
#include "kernel/crossing.hpp"
#include "kernel/event_queue.hpp"
#include "kernel/loop_guard.hpp"
#include "kernel/signals.hpp"
#include "kernel/timeouts.hpp"
#include "weir/timer.hpp"

namespace weir {

class Run final : public Context {
public:
    enum class Halt : std::uint8_t { Interrupted, AtLimit, Ended };

    /// The loop returns after the current event once `interrupt` is set.
    Run(const Plan& plan, const RunSettings& settings, Engine& engine, Signals& signals, std::atomic<bool>& interrupt);
    ~Run();

    /// Every Context is a Run.
    static Run& of(Context& context) { return static_cast<Run&>(context); }

    /// A thread calls this before it runs any of the model's code.
    void enter();
    void build();
    void start();
    /// Runs the events up to and at `limit`, and moves the clock there. With `single`, no more than one event.
    Halt advance(double limit, bool single = false);
    /// When advance() will next have something to do.
    double nextTime();
    void perform(const std::function<void(Context&)>& action);
    void announceEnd() { tree_->announceEnd(*top_); }

    AgentTree& tree() { return *tree_; }
    [[nodiscard]] const RunSettings& settings() const { return *settings_; }
    [[nodiscard]] std::uint64_t events() const { return events_; }
    [[nodiscard]] std::uint64_t created() const { return created_; }
    /// Of the times and the causal order of all events so far.
    [[nodiscard]] Key fingerprint() const { return combineKeys(fingerprint_, created_); }
    /// Whether nothing but background events that nobody waits for was left when the run ended.
    [[nodiscard]] bool ranOutOfEvents() const { return ranOutOfEvents_; }

    Ticket scheduleTimeout(Agent& agent, Handler& handler, double time) override;
    Ticket scheduleInBackground(Handler& handler, double time, std::uint64_t payload, Rank rank) override;
    void madeProgress() override;
    [[nodiscard]] std::uint64_t activity() const override {
        return events() - backgroundEventsRun_ + tree_->destroyed();
    }
    bool anyAwaitsAction() override;
    double firstCrossing(const std::function<void()>& evaluate, double horizon) override;
    double valueAt(double time, const std::function<double()>& evaluate) override;
    void announceChanges() override;
    Value create(const AgentType& type, Agent& creator, Key key, std::span<const Setting> settings,
                 bool flowing) override;
    Agent& addTo(Population& population, std::span<const Setting> settings) override;
    void destroy(Agent& agent) override;
    void subscribe(Observer& observer) override;
    void unsubscribe(Observer& observer) override { observers_.erase(&observer); }
    void publish(const Move& move) override;
    double exponential(Random& random) override;
    void drawExponentials(Random& random, double mean, std::span<double> draws) override;
    void print(std::string_view line) override;
    bool pauseSimulation() override { return engine_->pause(); }
    bool runSimulation() override { return engine_->run(); }
    bool finishSimulation() override { return engine_->finish(); }
    bool stopSimulation() override { return engine_->stop(); }

private:
    struct WarmUp : Block {
        void end();
        Timer timer{*this, call<&WarmUp::end>};
    };

    template <bool Attentive>
    Halt runEvents(double limit, bool single);
    void settle();
    bool admitBackgroundEvent();
    bool exhausted();
    Halt haltAt(double limit);
    void enqueueNewest();
    Ticket enqueue(Handler& handler, double time, std::uint64_t payload, std::uint64_t marks) override;
    [[gnu::noinline]] Ticket scheduleInFull(Handler& handler, double time, std::uint64_t payload, std::uint64_t marks);
    Agent& createInFull() override { return tree_->createFlowing(); }
    [[gnu::flatten]] void retireInFull(Agent& agent) override { tree_->retire(agent); }
    void cancelEvent(Ticket ticket) override;
    void reviewSteps(const Block& block) override;
    void reviewRecursion(const Block& block) override { guard_.reviewRecursion(block); }
    void abandoned(Agent& agent) override;
    std::unique_ptr<Service>& serviceSlot(Key key) override { return services_[key]; }

    Key fingerprint_ = 0;
    std::uint64_t events_ = 0;
    std::atomic<bool>* interrupt_;
    EventQueue queue_;
    Timeouts timeouts_{queue_};
    std::size_t backgroundEvents_ = 0;
    std::uint64_t backgroundEventsRun_ = 0;
    std::uint64_t tieKey_ = 0;  ///< For shuffled ties.
    bool announcing_ = false;
    bool ranOutOfEvents_ = false;

    const RunSettings* settings_;
    Engine* engine_;
    Signals* signals_;
    LoopGuard guard_;
    CrossingSearch crossings_;
    std::map<Key, std::unique_ptr<Service>> services_;
    std::map<Observer*, std::vector<Connection>> observers_;
    std::optional<AgentTree> tree_;
    WarmUp warmUp_;
};

}  // namespace weir
