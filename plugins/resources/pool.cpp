#include "pool.hpp"

#include <algorithm>

#include "allocation.hpp"
#include "blocks.hpp"

namespace weir::resources {
namespace {

/// Stands for a Lease among the pool's holders.
class LeaseTenant final : public Tenant, public Lease::Handle {
public:
    LeaseTenant(Lease& lease, Block& client) : lease_(&lease), client_(&client), context_(&client.context()) {}

    [[gnu::flatten]] void end() override {
        lease_ = nullptr;
        leave(*context_);
        context_->memory().discard(this);
    }

    void suspend() override {
        if (suspensions_++ == 0 && lease_ != nullptr) lease_->setSuspended(true);
    }
    void resume() override {
        if (--suspensions_ == 0 && lease_ != nullptr) lease_->setSuspended(false);
    }
    void served() override { lease_->granted(); }
    Block& asBlock() override { return *client_; }

private:
    Lease* lease_;
    Block* client_;
    Context* context_;
    int suspensions_ = 0;
};

bool anyMatters(const Lane& lane) {
    for (const Request& request : lane.requests) {
        if (request.agent != nullptr || tenantOf(request)->matters()) return true;
    }
    return false;
}

/// Whether a holder is at work that losing its units only puts off.
bool anyAdvances(const Chain<Share>& holders) {
    for (const Share& share : holders) {
        if (share.terms.agent->stay.ticket != Ticket::None && share.terms.policy != WhenPreempted::Restart) return true;
    }
    return false;
}

bool isCount(double number) { return number >= 0 && number == std::floor(number); }

}  // namespace

void Pool::declare(Declaration<Pool>& d) {
    d.implements<ResourcePool>();
    d.implements<Pool>();
    d.parameter("capacity", &Spec::capacity, "The number of units.").byDefault(infinity).atLeast(0).whole().atStart();
    d.parameter("schedule", &Spec::schedule, "The Schedule whose value is the number of units.").atStart();
    d.parameter("endOfShift", &Spec::endOfShift, "When capacity falls, jobs finish, or are suspended as by preemption.")
        .oneOf({"FINISH", "SUSPEND"});
    d.parameter("overtaking", &Spec::overtaking, "A small request may pass a larger one ahead of it.");
    d.function<&Pool::busy>("busy", {}, "The units that are held and not down.");
    d.function<&Pool::idle>("idle", {}, "The units that are free.");
    d.function<&Pool::capacity>("capacity", {}, "The units on shift.");
    d.function<&Pool::setCapacity>("setCapacity", {"n"},
                                   "Changes the number of units, until the schedule's next step if it has one.");
    d.statistic("utilization", &Pool::utilization, "Busy unit-time over scheduled unit-time, without overtime.");
    d.statistic("overtime", &Pool::overtime, "The unit-time worked beyond the capacity.").summed();
    d.statistic("inUse", &Pool::inUse_, "The busy units.");
    d.status(&Pool::status);
}

void Pool::prepare() {
    ranking_.emplace(evictable_, context().memory());
    memory_ = &context().memory();
    lanes_ = &context().service<Lanes>();
    resetStatistics();
    const auto& spec = specAs<Spec>();
    if (!spec.schedule) return resize(spec.capacity(*this));
    Schedule& schedule = spec.schedule(*this);
    schedule_ = &schedule;
    schedule.followers.pushBack(*this);
    scheduleStepped();
}

void Pool::scheduleStepped() {
    const Schedule& schedule = *schedule_.pointer<Schedule>();
    answerFor([&] {
        if (!isCount(schedule.value()))
            fail(schedule.path(), " gives ", schedule.value(), ", which is no number of units");
        resize(schedule.value());
    });
}

void Pool::setCapacity(double capacity) {
    if (!isCount(capacity)) fail(path(), " cannot have a capacity of ", capacity);
    resize(capacity);
}

void Pool::resize(double capacity) {
    onShift_.set(now(), std::min(capacity, 1e200));
    alter([&] {
        capacity_ = capacity;
        if (units_) units_->setOnShift(capacity);
    });
    largestCapacity_ = std::max(largestCapacity_, capacity);
    if (held_ <= capacity_ || specAs<Spec>().endOfShift != EndOfShift::Suspend) return;
    // Jobs that end at this very instant end first. A shift that has brought no job nearer its end is no activity.
    shiftEnd_.startAt(now(), Rank::GiveUp, anyAdvances(evictable_) ? Presence::Foreground : Presence::Background);
}

void Pool::endShift() {
    while (Share* victim = held_ > capacity_ ? evictable_.last() : nullptr)
        evict(*victim, held_ - capacity_, false), reconsider();
}

void Pool::dispatch() { serveNext(*this); }

void Pool::dispatchFirst() {
    if (dispatch_.claimFirstMove()) answerFor([this] { context().step(*this), dispatch(); });
}

[[gnu::flatten]] bool Pool::request(Lease& lease, Block& client, double quantity, double priority) {
    if (quantity != 1 && (!isCount(quantity) || quantity == infinity)) fail("cannot seize ", quantity, " units");
    lease.release();
    auto* tenant = context().memory().make<LeaseTenant>(lease, client);
    lease.handle = tenant;
    return tenant->ask(*this, quantity, priority);
}

void Pool::handFirst(Share& share, double quantity) {
    rarely(share.terms.policy == WhenPreempted::Never) ? secure_.pushBack(share) : ranking_->insert(share);
    changeHeld(share, share.quantity = quantity);
}

void Pool::hand(Share& share, double quantity) {
    if (!share.linked()) return handFirst(share, quantity);
    share.quantity += quantity;
    changeHeld(share, quantity);
}

void Pool::takeBack(Share& share, double quantity) {
    if (quantity >= share.quantity) return takeAll(share);
    share.quantity -= quantity;
    changeHeld(share, -quantity);
}

void Pool::takeAll(Share& share) {
    if (rarely(!share.linked())) return;
    if (share.terms.policy != WhenPreempted::Never) ranking_->forgetAny(share);
    share.unlink();
    changeHeld(share, -std::exchange(share.quantity, 0));
}

void Pool::changeHeld(Share& share, double change) {
    account();
    held_ += change;
    if (rarely(units_ != nullptr)) return changeUnits(share, change);
    free_ = capacity_ - held_;
    inUse_.correct(held_);
}

void Pool::changeUnits(Share& share, double change) {
    change > 0 ? units_->assign(share, change) : units_->unassign(share, -change);
    recount();
}

void Pool::recount() {
    free_ = capacity_ - held_ - (units_ ? units_->downAndIdle() : 0);
    inUse_.correct(held_ - (units_ ? units_->downAndHeld() : 0));
}

Share* Pool::nextVictim(double priority, const Agent* spared, const Share* after) const {
    Share* share = after != nullptr ? evictable_.before(*after) : evictable_.last();
    for (; share != nullptr && share->terms.priority < priority; share = evictable_.before(*share)) {
        if (share->terms.agent != spared && share->quantity > share->down) return share;
    }
    return nullptr;
}

bool Pool::canEvict(double quantity, double priority, const Agent* spared) const {
    for (const Share* share = nullptr; (share = nextVictim(priority, spared, share)) != nullptr;) {
        if ((quantity -= share->quantity - share->down) <= 0) return true;
    }
    return false;
}

bool Pool::needsSuspended(double quantity, const Agent* asker) const {
    double inAll = quantity;
    if (asker != nullptr)
        asker->attachments.forEachOf<Share>([&](const Share& own) { inAll += own.pool == this ? own.quantity : 0; });
    const double capacity = inAll <= capacity_ ? capacity_ : highestAhead();
    if (quantity > capacity) return false;
    double coming = capacity - held_;
    for (const Chain<Share>* holders : {&evictable_, &secure_}) {
        for (const Share& share : *holders) {
            if (coming >= quantity) return false;
            const Agent* holder = share.terms.agent;
            coming += holder != nullptr && (holder == asker || isOwed(*holder)) ? 0 : share.quantity;
        }
    }
    return coming < quantity;
}

[[gnu::noinline]] bool Pool::hasVictimForWaiter() const {
    const Share* lowest = evictable_.last();
    if (lowest == nullptr) return false;
    for (const Demand& demand : demands) {
        if (demand.head().priority > lowest->terms.priority && demand.preempts) return true;
    }
    return false;
}

void Pool::addDemand(const Demand& demand) {
    demands.push_back(demand);
    everPreempted_ = everPreempted_ || demand.preempts;
    largestRequest_ = std::max(largestRequest_, demand.quantity);
}

Units& Pool::units() {
    if (units_) return *units_;
    units_ = std::make_unique<Units>();
    units_->setOnShift(std::max(capacity_, held_));
    for (const Chain<Share>* holders : {&evictable_, &secure_}) {
        for (Share& share : *holders) units_->assign(share, share.quantity);
    }
    units_->setOnShift(capacity_);
    return *units_;
}

double Pool::highestAhead() const {
    const auto* schedule = schedule_.pointer<Schedule>();
    return std::max(capacity_, schedule != nullptr && schedule->owner().alive() ? schedule->highestAhead() : 0);
}

/// The most units that a request could get if nothing but schedules and repairs went on.
double Pool::mostAhead(bool preempts) const {
    double most = highestAhead();
    for (const Share& share : secure_)
        most -= share.terms.agent == nullptr && tenantOf(share.terms)->temporary() ? 0 : share.quantity;
    for (const Share& share : evictable_) most -= preempts ? 0 : share.quantity;
    return most;
}

bool Pool::hasHopefulWaiter() const {
    return std::ranges::any_of(demands, [this](const Demand& demand) {
        const auto hopeless = [&demand](const Need& need) {
            return need.pool == nullptr || need.quantity > need.pool->mostAhead(demand.preempts);
        };
        const auto barsWay = [&](const Demand& other) {
            return other.head().before(demand.head()) && other.quantity > mostAhead(other.preempts) &&
                   !needsSuspended(other.quantity, other.head().agent);
        };
        return demand.quantity > availableTo(*this, demand.head()) && anyMatters(*demand.lane) &&
               std::ranges::none_of(demand.lane->needs, hopeless) &&
               (allowsOvertaking() || std::ranges::none_of(demands, barsWay));
    });
}

void Pool::dismantle() {
    for (Chain<Share>* holders : {&evictable_, &secure_}) {
        while (!holders->empty()) giveBack(*holders->first(), sharesOf(holders->first()->terms));
    }
    std::vector<Share*> evicted;
    for (const Demand& demand : demands) {
        if (!demand.resumes) continue;
        for (const Request& request : demand.lane->requests) evicted.push_back(&shareOf(request, *this));
    }
    for (Share* share : evicted) giveBack(*share, sharesOf(share->terms));
    forgetPool(*this);
}

double Pool::utilization() const {
    const double scheduled = onShift_.summary(now()).area;
    return scheduled > 0 && scheduled < 1e100 ? (inUse_.summary(now()).area - overtime()) / scheduled : missing;
}

void Pool::resetStatistics() {
    onShift_.reset(now());
    overtime_ = 0;
}

std::string Pool::status() const {
    return capacity_ < infinity ? concat(busy(), " of ", capacity_, " busy") : concat(busy(), " busy");
}

void Pool::remark(std::vector<std::string>& remarks, bool /*ranOutOfEvents*/) const {
    const double most = std::max(largestCapacity_, highestAhead());
    if (largestRequest_ <= most) return;
    remarks.push_back(concat(path(), " was asked for ", largestRequest_,
                             largestRequest_ == 1 ? " unit" : " units at once", ", but never had more than ", most));
}

void Pool::addDependencies(std::vector<Dependency>& dependencies) const {
    if (!hasWaiters() || hasHopefulWaiter()) return;
    for (const Chain<Share>* holders : {&evictable_, &secure_}) {
        for (const Share& share : *holders) {
            const Agent* agent = share.terms.agent;
            if (agent == nullptr || agent->stay.holder == nullptr) return dependencies.clear();
            dependencies.push_back({Dependency::Form::HeldBy, agent, agent->stay.holder});
        }
    }
}

void declarePool(Registry& registry) {
    registry.block<Pool>("ResourcePool", "Units, such as nurses or machines, that agents seize and release.");
}

}  // namespace weir::resources
