// The ResourcePool block: its capacity, its holders and its statistics. allocation.hpp decides who is served.
#pragma once

#include <memory>
#include <optional>

#include "lanes.hpp"
#include "units.hpp"
#include "weir/declaration.hpp"
#include "weir/resource_pool.hpp"
#include "weir/schedule.hpp"
#include "weir/timer.hpp"

namespace weir::resources {

class Pool final : public ResourcePool, Schedule::Follower {
public:
    /// Its own blocks need more of a pool than the public interface gives.
    static constexpr const char* interfaceName = "a ResourcePool block";

    enum class EndOfShift : std::uint8_t { Finish, Suspend };

    struct Spec : BlockSpec {
        Expr<double> capacity;
        Ref<Schedule> schedule;
        EndOfShift endOfShift = EndOfShift::Finish;
        bool overtaking = false;
        void check(Checker& checker) override { checker.atMostOneOf({"capacity", "schedule"}); }
    };

    static void declare(Declaration<Pool>& d);
    ~Pool() override {
        if (memory_ != nullptr) spareShares_.clear(*memory_);
    }

    bool request(Lease& lease, Block& client, double quantity, double priority) override;
    [[nodiscard]] double busy() const override { return inUse_.value(); }
    [[nodiscard]] double idle() const override { return std::max(0.0, free()); }
    [[nodiscard]] double capacity() const { return capacity_; }
    void setCapacity(double capacity);

    /// Negative during overtime.
    [[nodiscard]] double free() const { return free_; }
    [[nodiscard]] bool allowsOvertaking() const { return specAs<Spec>().overtaking; }
    [[nodiscard]] bool hasSchedule() const { return !schedule_.isNull(); }

    /// An empty share, attached to the holder that the terms name.
    Share& newShare(const Terms& terms) {
        if (rarely(spareShares_.empty())) addSpareShare();
        auto& share = static_cast<Share&>(spareShares_.newest());
        spareShares_.pass(share, sharesOf(terms));
        share.terms.adopt(terms);
        share.terms.turn &= ~Precedence::unserved;
        if (rarely(terms.policy == WhenPreempted::Leave)) share.keepClient = &terms.client->asBlock();
        return share;
    }
    /// It must be empty.
    void recycle(Share& share, Attachments& from) {
        if (rarely(share.terms.policy == WhenPreempted::Leave)) share.keepClient = {};
        from.pass(share, spareShares_);
    }

    /// These leave reconsider() to the caller, who may have more to change.
    void handFirst(Share& share, double quantity);
    void hand(Share& share, double quantity);
    void takeBack(Share& share, double quantity);
    void takeAll(Share& share);
    [[nodiscard]] Share* lowestHolder() const { return evictable_.last(); }
    /// The holder of the lowest priority below `priority`, and among equals the latest started.
    [[nodiscard]] Share* nextVictim(double priority, const Agent* spared, const Share* after = nullptr) const;
    [[nodiscard]] bool canEvict(double quantity, double priority, const Agent* spared) const;
    /// Whether so many units can be free for `asker` only after a holder that is owed units has resumed.
    [[nodiscard]] bool needsSuspended(double quantity, const Agent* asker) const;

    [[nodiscard]] Lanes& lanes() const { return *lanes_; }
    void addDemand(const Demand& demand);
    /// It takes no branch on which lane has one.
    [[nodiscard]] bool hasWaiters() const {
        std::uint64_t turns = Precedence::last().turn;
        for (const Demand& demand : demands) turns &= demand.head().turn;
        return turns != Precedence::last().turn;
    }
    /// Whether no waiting request comes before these terms.
    [[nodiscard]] bool outranksAll(const Terms& terms) const {
        for (const Demand& demand : demands) {
            if (demand.head().before(terms)) return false;
        }
        return true;
    }
    void dispatchSoon() { dispatch_.request(); }
    /// The same, last in an event whose first move it would have been. That mostly saves putting it off.
    void dispatchFirst();
    [[nodiscard]] bool mayServe() const { return free_ > 0 ? hasWaiters() : everPreempted_ && hasVictimForWaiter(); }
    /// Has the waiting requests looked at among the moves, if this pool may have something for one.
    void wake() {
        if (mayServe()) dispatchSoon();
    }
    /// The same, and also tells the blocks that have no room to wait and so watch the pool.
    void reconsider() {
        changed();
        wake();
    }
    /// The same if no waiter's priority is above this, which seldom needs a look at them.
    void reconsiderUpTo(double priority) {
        changed();
        if (free_ > 0 || (everPreempted_ && !evictable_.empty() && rarely(evictable_.back().terms.priority < priority)))
            wake();
    }
    /// Whether repairs and coming shifts could serve a request that is short of this pool's units.
    [[nodiscard]] bool hasHopefulWaiter() const;

    /// From now on the units are told apart.
    Units& units();
    /// Runs a change to the units, and keeps the statistics.
    template <class Change>
    void alter(Change change) {
        account();
        change();
        recount();
        reconsider();
    }

    void dismantle() override;
    void resetStatistics() override;
    void remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const override;
    void addDependencies(std::vector<Dependency>& dependencies) const override;

    std::vector<Demand> demands;

private:
    void prepare() override;
    void scheduleStepped() override;
    [[nodiscard]] bool awaitsStep() const override { return hasHopefulWaiter() || changes().awaited(); }
    void resize(double capacity);
    void endShift();
    void dispatch();
    [[nodiscard]] bool hasVictimForWaiter() const;

    /// Brings the statistics up to now, before a change.
    void account() {
        if (inUse_.changedAt() >= now()) return;
        if (rarely(inUse_.value() > capacity_)) overtime_ = overtime();
        inUse_.set(now(), inUse_.value());
    }
    void recount();
    void changeHeld(Share& share, double change);
    [[gnu::noinline]] void changeUnits(Share& share, double change);
    [[gnu::noinline]] void addSpareShare() { spareShares_.add<Share>(*memory_, Share::key, *this); }
    [[nodiscard]] double utilization() const;
    [[nodiscard]] double overtime() const {
        return overtime_ + std::max(0.0, inUse_.value() - capacity_) * (now() - inUse_.changedAt());
    }
    [[nodiscard]] std::string status() const;
    [[nodiscard]] double highestAhead() const;
    [[nodiscard]] double mostAhead(bool preempts) const;

    double capacity_ = 0;
    double held_ = 0;
    double free_ = 0;
    std::unique_ptr<Units> units_;
    bool everPreempted_ = false;  ///< Whether a request that preempts has ever waited here.
    Lanes* lanes_ = nullptr;
    Chain<Share> evictable_;  ///< The next victim is last.
    Chain<Share> secure_;
    std::optional<Ranking<Share, Share::priorityOf>> ranking_;
    Attachments spareShares_;  ///< Most of a share is the same from one grant to the next.
    Memory* memory_ = nullptr;
    Level inUse_;
    Level onShift_;
    double overtime_ = 0;
    double largestCapacity_ = 0;
    double largestRequest_ = 0;  ///< Of those that had to wait.
    Value schedule_;
    Deferred dispatch_{*this, call<&Pool::dispatch>};
    Timer shiftEnd_{*this, call<&Pool::endShift>};
};

}  // namespace weir::resources
