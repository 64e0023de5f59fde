#include "seize.hpp"

#include <algorithm>

#include "allocation.hpp"
#include "blocks.hpp"

namespace weir::resources {

namespace {

std::span<const Need> spanOf(const Need& need) { return {&need, 1}; }
std::span<const Need> spanOf(const std::vector<Need>& needs) { return needs; }

}  // namespace

void Seize::Spec::check(Checker& checker) {
    const auto isFixed = [](const auto& need) {
        return need.pool.steady && !need.pool.readsAgent && !need.pool.draws && need.quantity.isConstant();
    };
    needsAreFixed =
        pool ? isFixed(*this)
             : std::ranges::all_of(resourceSets, [&](const auto& set) { return std::ranges::all_of(set, isFixed); });
    if (!checker.exactlyOneOf({"pool", "resourceSets"}) || pool) return;
    if (resourceSets.empty() ||
        std::any_of(resourceSets.begin(), resourceSets.end(), [](const auto& set) { return set.empty(); })) {
        checker.fault("resourceSets",
                      R"(it needs sets that are not empty, as in [[{"pool": "a"}, {"pool": "b", "quantity": 2}]])");
    }
}

void Seize::prepare() {
    WaitingBlock::prepare();
    queueCapacity_ = spec().queueCapacity(*this);
    if (queueCapacity_ == 0) in.close();
    allowQuiet(!spec().onEnter && !spec().onAtExit && !spec().onExit);
    terms_ = {{}, this, nullptr, spec().whenPreempted, spec().preempt.isConstant() && spec().preempt(*this)};
    constantTerms_ = spec().priority.isConstant() && spec().preempt.isConstant();
    if (constantTerms_) terms_.priority = spec().priority(*this);
    line_.prepare(context().memory(), spec().needsAreFixed && spec().preempt.isConstant());
}

void Seize::start() { in.askWhenClosed(); }

void Seize::setTerms(Agent& agent, double priority) {
    static_cast<Precedence&>(terms_) = newPrecedence(context(), priority);
    terms_.agent = &agent;
}

void Seize::evaluateTerms(Agent& agent) {
    if (constantTerms_) return setTerms(agent, terms_.priority);
    const double priority = priorities_(spec().priority, *this, agent);
    if (rarely(!spec().preempt.isConstant())) terms_.preempts = spec().preempt(*this, agent);
    setTerms(agent, priority);
}

void Seize::evaluateRequest(Agent& agent) {
    if (hasFixedNeeds()) return evaluateTerms(agent);
    needs_.resize(spec().pool ? 1 : 0);
    if (spec().pool) {
        needs_[0].pool = &spec().pool(*this, &agent);
        needs_[0].quantity = spec().quantity(*this, agent);
    }
    for (const std::vector<NeedRecord>& set : spec().resourceSets) {
        const auto first = static_cast<std::ptrdiff_t>(needs_.size());
        for (const NeedRecord& record : set) {
            Pool* pool = &record.pool(*this, &agent);
            const auto same = std::find_if(needs_.begin() + first, needs_.end(),
                                           [pool](const Need& need) { return need.pool == pool; });
            (same != needs_.end() ? *same : needs_.emplace_back(Need{pool, 0, false})).quantity +=
                record.quantity(*this, agent);
        }
        needs_.back().endsSet = true;
    }
    if (spec().needsAreFixed) {
        fixedPools_.clear();
        for (const Need& need : needs_) fixedPools_.emplace_back(&need.pool->owner());
        if (isSingle(needs_)) onlyPoolsOwner_ = &(onlyNeed_ = needs_[0]).pool->owner();
    }
    evaluateTerms(agent);
}

/// Whether needs_ holds what every agent asks for.
bool Seize::hasFixedNeeds() const {
    for (const Value& owner : fixedPools_) {
        if (!owner.pointer<Agent>()->alive()) return false;
    }
    return !fixedPools_.empty();
}

void Seize::recall(Agent& agent, const Asking& asking) {
    for (const Value& pool : asking.pools) {
        if (!pool.pointer<Block>()->owner().alive()) fail(pool.pointer<Block>()->path(), " has been removed");
    }
    needs_.assign(asking.needs.begin(), asking.needs.end());
    terms_.preempts = asking.preempts;
    setTerms(agent, asking.priority);
}

Answer Seize::canPassWithoutWaiting(Agent& agent) {
    const auto* asking = agent.stay.notes.find<Asking>(noteKey());
    asking != nullptr ? recall(agent, *asking) : evaluateRequest(agent);
    if (asking == nullptr) {
        auto& note = agent.stay.notes.add<Asking>(context().memory(), noteKey(), context().memory());
        note.needs.assign(needs_.begin(), needs_.end());
        note.priority = terms_.priority;
        note.preempts = terms_.preempts;
        for (const Need& need : needs_) note.pools.emplace_back(need.pool);
    }
    if (canAcquire(needs_, terms_)) return Answer::Yes;
    for (const Need& need : needs_) {
        if (std::find(awaitedPools_.begin(), awaitedPools_.end(), Value(need.pool)) == awaitedPools_.end())
            awaitedPools_.emplace_back(need.pool);
    }
    if (outRejected.hindrance() != 0) {
        poolWatch_.track([this] {
            for (const Value& pool : awaitedPools_) context().read(pool.pointer<Block>()->changes());
            return true;
        });
        // The rivals may come to nothing, with no change to these pools.
        if (isFeasible(needs_, terms_)) poolWatch_.wake();
    }
    return spec().needsAreFixed && constantTerms_ ? Answer::No : Answer::NotThisAgent;
}

void Seize::poolsChanged() {
    poolWatch_.stop();
    awaitedPools_.clear();
    in.wake();
}

[[gnu::flatten]] Input* Seize::take(Agent& agent, Input& /*input*/) {
    if (rejecting()) return reject(agent);
    return enter(agent) ? sendOn(agent, out) : nullptr;
}

bool Seize::enter(Agent& agent) {
    if (onlyPoolsOwner_ == nullptr) return enterInFull(agent);
    if (quiet(agent.stay.notes.mark())) {
        occupancy.correct(size() + 1);
        place(agent, inside);
    } else if (!agent.stay.notes.empty()) {
        return enterInFull(agent);
    } else if (!admit(agent)) {
        return false;
    }
    if (rarely(!onlyPoolsOwner_->alive())) fail("its pool has been removed");
    evaluateTerms(agent);
    return ask(agent, onlyNeed_);
}

[[gnu::noinline, gnu::flatten]] bool Seize::enterInFull(Agent& agent) {
    const auto* asking = agent.stay.notes.find<Asking>(noteKey());
    if (asking != nullptr) recall(agent, *asking);
    if (!admit(agent)) return false;
    if (asking == nullptr) evaluateRequest(agent);
    return isSingle(needs_) ? ask(agent, needs_[0]) : ask(agent, needs_);
}

template <class Needs>
bool Seize::ask(Agent& agent, const Needs& needs) {
    const double patience = patienceOf(agent);
    if (rarely(agent.stay.holder != this)) return false;
    if (tryAcquire(needs, terms_)) return wait.addZero(), begin(agent);
    agent.stage = awaitingUnits;
    startTimeout(agent, patience);
    agent.unlink();
    line_.join(agent, spanOf(needs), terms_, waiting_.value());
    changeWaiting(1);
    return false;
}

void Seize::changeWaiting(double change) {
    const double before = waiting_.value();
    waiting_.add(now(), change);
    changed();
    if (change > 0) {
        if (rarely(before + change >= queueCapacity_)) in.close();
    } else if (rarely(before >= queueCapacity_) && before + change < queueCapacity_) {
        in.reopen();
    }
}

[[gnu::noinline]] void Seize::stopWaiting(Agent& agent) {
    if (agent.stage != awaitingUnits) return;
    agent.stage = 0;
    line_.giveWay(agent);
    endWait(agent);
}

void Seize::endWait(Agent& agent) {
    line_.leave(agent, waiting_.value());
    inside.pushBack(agent);
    context().cancel(agent.stay.ticket);
    recordWait(agent);
    changeWaiting(-1);
}

void Seize::leaving(Agent& agent) { stopWaiting(agent); }

[[gnu::flatten]] void Seize::granted(Request& request) {
    answerFor([this, &agent = *request.agent] {
        if (beginAfterWait(agent)) sendNow(agent, out);
    });
}

bool Seize::beginAfterWait(Agent& agent) {
    endWait(agent);
    return begin(agent);
}

bool Seize::begin(Agent& agent) {
    agent.stage = served;
    report(Move::Step::Started, agent);
    spec().onSeize(*this, agent);
    return agent.stay.holder == this;
}

void Seize::giveBackOwn(Agent& agent) {
    giveBackIf(agent, [this](const Share& share) { return share.terms.client == this; });
}

void Seize::expel(Agent& agent) {
    if (agent.stay.holder == this) {
        stopWaiting(agent);
        interrupt(agent);
        forgetOffer(agent);
    } else {
        if (agent.stay.holder != nullptr) agent.stay.holder->withdraw(agent);
        agent.enterFlow();
        store(agent, inside);
    }
    agent.stage = 0;
    sendLater(agent, outPreempted_);
}

void Seize::visitAgents(const std::function<bool(Agent&)>& visit) const {
    bool goesOn = true;
    WaitingBlock::visitAgents([&](Agent& agent) { return goesOn = visit(agent); });
    for (Agent& agent : line_.agents()) {
        if (!goesOn || !visit(agent)) return;
    }
}

void Seize::remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const {
    WaitingBlock::remark(remarks, ranOutOfEvents);
    if (!ranOutOfEvents || line_.agents().empty()) return;
    std::string pools;
    line_.requestOf(line_.agents().front()).anyAlternative([&pools](const Request& each) {
        for (const char* joint = pools.empty() ? "" : " or "; const Need& need : each.lane->needs) {
            pools += concat(std::exchange(joint, " and "),
                            need.pool != nullptr ? need.pool->path() : "a pool that has been removed");
        }
        return false;
    });
    remarks.push_back(stuck(line_.agents(), "units of " + pools));
}

void Seize::addDependencies(std::vector<Dependency>& dependencies) const {
    if (!inside.empty() || hasPendingEvent(line_.agents())) return;
    WaitingBlock::addDependencies(dependencies);
    if (dependencies.empty() && !out.agents.empty()) return;
    for (const Agent& agent : line_.agents()) {
        // The first in line speaks for those that hold nothing, and so are in no circle themselves.
        if (agent.attachments.find<Share>() == nullptr && &agent != line_.agents().first()) continue;
        line_.requestOf(agent).anyAlternative([&](const Request& each) {
            for (const Need& need : each.lane->needs) {
                if (need.pool != nullptr && need.quantity > need.pool->free())
                    dependencies.push_back({Dependency::Form::ForUnits, &agent, need.pool});
            }
            return false;
        });
    }
}

void declareSeize(Registry& registry) {
    registry.block<Seize>("Seize", "Keeps each agent until it has its units, which it holds until a Release.");
}

}  // namespace weir::resources
