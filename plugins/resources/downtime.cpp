#include <memory>

#include "allocation.hpp"
#include "blocks.hpp"
#include "pool.hpp"
#include "quiet_spell.hpp"
#include "weir/temporarily.hpp"

namespace weir::resources {
namespace {

struct DowntimeSpec : BlockSpec {
    Ref<Pool> pool;
    Expr<double> timeBetweenFailures;
    bool countBusyTime = false;
    Ref<Schedule> schedule;
    Expr<double> timeToRepair;
    Ref<Pool> repairPool;

    void check(Checker& checker) override {
        if (checker.exactlyOneOf({"timeBetweenFailures", "schedule"}) && timeBetweenFailures && !timeToRepair) {
            checker.fault("", R"(with "timeBetweenFailures" it needs "timeToRepair")");
        }
    }
};

class Downtime final : public Block, Units::Watcher, Schedule::Follower {
public:
    using Spec = DowntimeSpec;

    static void declare(Declaration<Downtime>& d) {
        d.parameter("pool", &Spec::pool, "The pool whose units go down.").required().atStart();
        d.parameter("timeBetweenFailures", &Spec::timeBetweenFailures,
                    "For each unit, from the end of its last repair.")
            .atLeast(0);
        d.parameter("countBusyTime", &Spec::countBusyTime, "That time passes only while the unit is busy.")
            .onlyWith("timeBetweenFailures");
        d.parameter("schedule", &Spec::schedule,
                    "All units go down when this Schedule turns from 0: for timeToRepair, or else until it is 0 again.")
            .atStart();
        d.parameter("timeToRepair", &Spec::timeToRepair, "How long a repair takes.").atLeast(0);
        d.parameter("repairPool", &Spec::repairPool, "Each repair first waits for one unit of this pool.")
            .onlyWith("timeToRepair")
            .atStart();
        d.function<&Downtime::count>("count", {}, "The failures so far.");
        d.statistic("failures", &Downtime::failuresMeasured, "The failures since the warm-up.").summed();
        d.statistic("availability", &Downtime::availability,
                    "The share of unit-time that is up. Waiting for repair counts as down.");
        d.status(&Downtime::status);
    }

    void start() override {
        pool().units().watchers.pushBack(static_cast<Units::Watcher&>(*this));
        for (std::uint32_t unit = 0; unit < pool().units().size(); ++unit) unitAdded(unit);
        if (!spec().schedule) return;
        Schedule& schedule = spec().schedule(*this);
        schedule_ = &schedule;
        schedule.followers.pushBack(static_cast<Schedule::Follower&>(*this));
        scheduleStepped();
    }

    [[nodiscard]] double count() const { return failures_; }

    bool awaited() override {
        if (down_.value() == 0 || quiet_.exceeds(context().activity(), 10'000)) return false;
        return holdsUpWork() ||
               (!repairPool_.isNull() && isAlive(repairPool_) && repairPool_.pointer<Pool>()->hasHopefulWaiter());
    }

    void dismantle() override {
        if (Units::Watcher::linked()) Units::Watcher::unlink();
        for (const auto& unit : units_) {
            if (unit->down && isAlive(pool_)) pool().alter([&] { pool().units().repair(unit->index); });
        }
    }

    void resetStatistics() override {
        down_.reset(now());
        existing_.reset(now());
        failuresBefore_ = failures_;
    }

private:
    /// One unit's clock, which runs to its next failure or to the end of its repair.
    struct Course final : Timer, Tenant {
        Course(Downtime& block, std::uint32_t unit)
            : Timer(block, std::type_identity<Course>{}), owner(&block), context(&block.context()), index(unit) {}
        ~Course() { down = false, leave(*context); }

        static void ring(Timer& timer) {
            auto& self = static_cast<Course&>(timer);
            self.owner->quiet_.count(self.owner->context().activity());
            self.down ? self.owner->restore(self) : self.owner->breakDown(self);
        }

        void run() {
            if (!active()) startAt(owner->now() + rest, down ? Rank::Ordinary : Rank::GiveUp, Presence::Background);
        }
        void pause() {
            if (!active() || due() == owner->now()) return;
            rest = due() - owner->now();
            Timer::cancel();
        }

        void served() override {
            rest = owner->spec().timeToRepair(*owner);
            run();
        }
        // The repairer may break down too.
        void suspend() override {
            if (suspensions++ == 0 && down) pause();
        }
        void resume() override {
            if (--suspensions == 0 && down && !shares.empty()) run();
        }
        [[nodiscard]] bool matters() const override { return owner->holdsUpWork(); }
        [[nodiscard]] bool temporary() const override { return true; }
        Block& asBlock() override { return *owner; }

        Downtime* owner;
        Context* context;
        std::uint32_t index;
        double rest = 0;
        int suspensions = 0;
        bool down = false;
        bool counted = false;
    };

    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }
    [[nodiscard]] Pool& pool() const { return *pool_.pointer<Pool>(); }
    static bool isAlive(const Value& block) { return block.pointer<Block>()->owner().alive(); }
    [[nodiscard]] double failuresMeasured() const { return failures_ - failuresBefore_; }
    [[nodiscard]] std::string status() const { return down_.value() > 0 ? concat(down_.value(), " down") : ""; }

    [[nodiscard]] double availability() const {
        const double all = existing_.summary(now()).area;
        return all > 0 ? 1 - down_.summary(now()).area / all : missing;
    }

    /// Its pool may in turn have repairs waiting, its own among them.
    [[nodiscard]] bool holdsUpWork() const {
        if (!isAlive(pool_) || beingAsked_) return false;
        const Temporarily asked(beingAsked_, true);
        return pool().units().downAndHeld() > 0 || pool().hasHopefulWaiter() || pool().changes().awaited();
    }

    void prepare() override {
        pool_ = &spec().pool(*this);
        if (spec().repairPool) repairPool_ = &spec().repairPool(*this);
        resetStatistics();
    }

    void unitAdded(std::uint32_t unit) override {
        Course& course = *units_.emplace_back(std::make_unique<Course>(*this, unit));
        answerFor([&] { awaitFailure(course); });
        unitChanged(unit, pool().units().isWorking(unit));
        if (planned_) changeover_.request(Phase::Refill);
    }

    void unitChanged(std::uint32_t unit, bool working) override {
        Course& course = *units_[unit];
        // A unit that is off shift still exists; one that setCapacity took away does not.
        const bool exists =
            pool().hasSchedule() || pool().units().isOnShift(unit) || pool().units().isHeld(unit) || course.down;
        if (std::exchange(course.counted, exists) != exists) existing_.add(now(), exists ? 1 : -1);
        if (course.down || !spec().timeBetweenFailures) return;
        (spec().countBusyTime ? working : exists) ? course.run() : course.pause();
    }

    void awaitFailure(Course& course) {
        if (spec().timeBetweenFailures) course.rest = spec().timeBetweenFailures(*this);
    }

    void breakDown(Course& course) {
        if (!isAlive(pool_)) return;
        course.down = true;
        ++failures_;
        down_.add(now(), 1);
        changed();
        pool().alter([&] { pool().units().breakDown(course.index); });
        if (!spec().timeToRepair) return;
        if (repairPool_.isNull()) return course.served();
        if (!isAlive(repairPool_)) fail("its repairPool has been removed");
        if (course.ask(*repairPool_.pointer<Pool>(), 1, 0)) course.served();
    }

    void restore(Course& course) {
        course.down = false;
        course.leave(context());
        down_.add(now(), -1);
        changed();
        awaitFailure(course);
        if (isAlive(pool_)) pool().alter([&] { pool().units().repair(course.index); });
    }

    void scheduleStepped() override {
        const bool planned = schedule_.pointer<Schedule>()->value() != 0;
        if (std::exchange(planned_, planned) == planned) return;
        begun_ = 0;
        changeover_.request(Phase::Refill);
    }

    void changeOver() {
        for (std::size_t unit = planned_ ? std::exchange(begun_, units_.size()) : 0; unit < units_.size(); ++unit) {
            Course& course = *units_[unit];
            if (planned_ && !course.down) breakDown(course);
            if (!planned_ && course.down && !spec().timeToRepair) restore(course);
        }
    }

    [[nodiscard]] bool awaitsStep() const override {
        return down_.value() > 0 && !spec().timeToRepair && holdsUpWork();
    }

    Value pool_;
    Value repairPool_;
    Value schedule_;
    std::vector<std::unique_ptr<Course>> units_;
    Level down_;
    Level existing_;
    double failures_ = 0;
    double failuresBefore_ = 0;
    bool planned_ = false;
    mutable bool beingAsked_ = false;
    std::size_t begun_ = 0;  ///< The units that the planned stop has reached.
    QuietSpell quiet_;
    Deferred changeover_{*this, call<&Downtime::changeOver>};
};

}  // namespace

void declareDowntime(Registry& registry) {
    registry.block<Downtime>("Downtime",
                             "Breakdowns or maintenance of a pool's units. Work on a unit is suspended, and resumes.");
}

}  // namespace weir::resources
