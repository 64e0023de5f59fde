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

    bool request(Lease& lease, Block& client, double quantity, double priority) override;
    [[nodiscard]] double busy() const override { return inUse_.value(); }
    [[nodiscard]] double idle() const override { return std::max(0.0, free()); }
    [[nodiscard]] double capacity() const { return capacity_; }
    void setCapacity(double capacity);

    /// Negative during overtime.
    [[nodiscard]] double free() const { return free_; }
    [[nodiscard]] bool allowsOvertaking() const { return specAs<Spec>().overtaking; }
    [[nodiscard]] bool hasSchedule() const { return !schedule_.isNull(); }

    /// These two leave record() and reconsider() to the caller, who may have more to change.
    void hand(Share& share, double quantity);
    void takeBack(Share& share, double quantity);
    /// The holder of the lowest priority below `priority`, and among equals the latest started.
    [[nodiscard]] Share* nextVictim(double priority, const Agent* spared, const Share* after = nullptr) const;
    [[nodiscard]] bool canEvict(double quantity, double priority, const Agent* spared) const;
    /// Whether so many units can be free for `asker` only after a holder that is owed units has resumed.
    [[nodiscard]] bool needsSuspended(double quantity, const Agent* asker) const;

    void addDemand(const Demand& demand);
    void removeDemands(const Lane& lane);
    /// Whether no waiting request comes before these terms.
    [[nodiscard]] bool outranksAll(const Terms& terms) const {
        for (const Demand& demand : demands) {
            if (demand.head().before(terms)) return false;
        }
        return true;
    }
    void dispatchSoon() { dispatch_.request(); }
    /// Has the waiting requests looked at among the moves, if this pool may have something for one.
    void wake() {
        if (free_ > 0 ? !demands.empty() : preemptingDemands_ != 0 && hasVictimForWaiter()) dispatchSoon();
    }
    /// The same, and also tells the blocks that have no room to wait and so watch the pool.
    void reconsider() {
        changed();
        wake();
    }
    /// Whether repairs and coming shifts could serve a request that is short of this pool's units.
    [[nodiscard]] bool hasHopefulWaiter() const;

    /// From now on the units are told apart.
    Units& units();
    /// Runs a change to the units, and keeps the statistics.
    template <class Change>
    void alter(Change change) {
        change();
        record();
        reconsider();
    }
    void record() {
        double nowBusy = held_;
        free_ = capacity_ - held_;
        if (rarely(units_ != nullptr)) nowBusy -= units_->downAndHeld(), free_ -= units_->downAndIdle();
        if (rarely(std::max(inUse_.value(), nowBusy) > capacity_)) account();
        inUse_.set(now(), nowBusy);
    }

    void dismantle() override;
    void resetStatistics() override;
    void remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const override;
    void addDependencies(std::vector<Dependency>& dependencies) const override;

    std::vector<Demand> demands;
    Memory::Owned<Lane> spareLane;  ///< At a light load a lane comes and goes with every other request.

private:
    /// Unit-time since the warm-up. It is brought up to date when the capacity or the overtime changes.
    struct Totals {
        double overtime = 0;
        double scheduled = 0;
    };

    void prepare() override;
    void scheduleStepped() override;
    [[nodiscard]] bool awaitsStep() const override { return hasHopefulWaiter() || changes().awaited(); }
    void resize(double capacity);
    void endShift();
    void dispatch();
    [[nodiscard]] bool hasVictimForWaiter() const;

    [[nodiscard]] Totals totals() const;
    [[gnu::noinline]] void account() {
        totals_ = totals();
        accountedAt_ = now();
    }
    [[nodiscard]] double utilization() const;
    [[nodiscard]] double overtime() const { return totals().overtime; }
    [[nodiscard]] std::string status() const;
    [[nodiscard]] double highestAhead() const;
    [[nodiscard]] double mostAhead(bool preempts) const;

    double capacity_ = 0;
    double held_ = 0;
    double free_ = 0;
    std::unique_ptr<Units> units_;
    std::size_t preemptingDemands_ = 0;
    Chain<Share> evictable_;  ///< The next victim is last.
    Chain<Share> secure_;
    std::optional<Ranking<Share, Share::priorityOf>> ranking_;
    Totals totals_;
    double accountedAt_ = 0;
    Level inUse_;
    double largestCapacity_ = 0;
    double largestRequest_ = 0;  ///< Of those that had to wait.
    Value schedule_;
    Deferred dispatch_{*this, call<&Pool::dispatch>};
    Timer shiftEnd_{*this, call<&Pool::endShift>};
};

}  // namespace weir::resources
