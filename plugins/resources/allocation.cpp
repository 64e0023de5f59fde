#include "allocation.hpp"

#include <algorithm>

#include "pool.hpp"

namespace weir::resources {
namespace {

enum class Feasibility : std::uint8_t { No, ByPreemption, Free };

[[gnu::noinline]] bool isReserved(const Pool& pool, Precedence precedence) {
    const auto reserves = [&](const Demand& demand) {
        return demand.quantity > pool.free() && demand.head().before(precedence) &&
               !pool.needsSuspended(demand.quantity, demand.head().agent);
    };
    return !pool.allowsOvertaking() && std::ranges::any_of(pool.demands, reserves);
}

Feasibility feasibilityOf(NeedSet needs, const Terms& terms) {
    Feasibility result = Feasibility::Free;
    for (const Need& need : needs) {
        if (need.pool == nullptr) return Feasibility::No;
        const double shortage = need.quantity - availableTo(*need.pool, terms);
        if (shortage <= 0 || need.quantity == 0) continue;
        if (!terms.preempts || !need.pool->canEvict(shortage, terms.priority, terms.agent)) return Feasibility::No;
        result = Feasibility::ByPreemption;
    }
    return result;
}

/// The first demand on the pool whose head can be served, if that comes before `limit`.
[[gnu::noinline, gnu::flatten]] const Demand* firstServable(const Pool& pool, Precedence limit) {
    const Demand* best = nullptr;
    for (const Demand& demand : pool.demands) {
        const Request& head = demand.head();
        if (!head.before(limit) || feasibilityOf(demand.lane->needs, head) == Feasibility::No) continue;
        best = &demand;
        limit = Request::precedenceOf(head);
    }
    return best;
}

/// Another request that is about to be served from one of these pools, and has the better claim.
const Demand* rivalFor(NeedSet needs, const Terms& terms) {
    for (const Need& need : needs) {
        if (need.quantity == 0 || need.pool->outranksAll(terms)) continue;
        if (const Demand* rival = firstServable(*need.pool, terms)) return rival;
    }
    return nullptr;
}

struct Choice {
    NeedSet needs;
    bool isFree = false;
    bool gaveWay = false;
};

/// The first alternative that is free or, failing that, the first that preemption can free.
template <class ForAnySet>
Choice chooseAmong(ForAnySet forAnySet, const Terms& terms) {
    Choice choice;
    forAnySet([&](NeedSet set) {
        const Feasibility feasibility = feasibilityOf(set, terms);
        if (feasibility == Feasibility::No) return false;
        if (rivalFor(set, terms) != nullptr) return !(choice.gaveWay = true);
        if (feasibility == Feasibility::Free || choice.needs.empty()) choice.needs = set;
        return choice.isFree = feasibility == Feasibility::Free;
    });
    return choice;
}

Choice chooseSet(std::span<const Need> needs, const Terms& terms) {
    return chooseAmong([needs](auto test) { anySet(needs, test); }, terms);
}

Choice chooseSet(const Request& waiting) {
    const auto forAnySet = [&](auto test) {
        waiting.anyAlternative([&](const Request& each) { return test(each.lane->needs); });
    };
    return chooseAmong(forAnySet, waiting);
}

[[gnu::noinline]] void makeRoom(NeedSet needs, const Terms& terms) {
    // All that must be free is reckoned first: a victim that leaves frees units in other pools, which may look
    // reserved.
    std::pmr::vector<Need> wanted(&needs[0].pool->context().memory());
    for (const Need& need : needs) {
        const double available = availableTo(*need.pool, terms);
        if (need.quantity > std::max(0.0, available))
            wanted.push_back({need.pool, need.quantity + need.pool->free() - available});
    }
    for (const Need& need : wanted) {
        Pool& pool = *need.pool;
        while (pool.free() < need.quantity)
            evict(*pool.nextVictim(terms.priority, terms.agent), need.quantity - pool.free(), true);
    }
}

/// The caller has the pool reconsider.
void grant(const Need& need, const Terms& terms) { need.pool->handFirst(need.pool->newShare(terms), need.quantity); }

void grant(NeedSet needs, const Terms& terms) {
    for (const Need& need : needs) {
        if (need.quantity > 0) grant(need, terms);
    }
}

/// The same for a request that resumes.
void repay(const Need& need, const Request& request) {
    Share& share = shareOf(request, *need.pool);
    need.pool->hand(share, std::exchange(share.debt, 0));
}

void repay(NeedSet needs, const Request& request) {
    for (const Need& need : needs) repay(need, request);
}

/// Withdraws the request for the debts of the share's grant. Returns whether there was one.
[[gnu::noinline]] bool stopAskingBack(Share& share) {
    const auto asks = [&share](const Share& each) {
        return each.terms.waiting() && each.terms.turn == share.terms.turn;
    };
    // A share that is being destroyed is no longer attached.
    Share* asking = asks(share) ? &share : share.terms.agent->attachments.findIf<Share>(asks);
    if (asking != nullptr) cancel(asking->terms);
    return asking != nullptr;
}

/// All the debts of a grant are paid together: two agents that got theirs back piece by piece could each come to hold
/// what the other lacks. Returns whether there are any.
[[gnu::noinline]] bool askBack(const Terms& grant) {
    std::pmr::vector<Need> needs(&grant.agent->context().memory());
    Share* last = nullptr;
    grant.agent->attachments.forEachOf<Share>([&](Share& share) {
        if (share.debt > 0 && share.terms.turn == grant.turn)
            needs.push_back({(last = &share)->pool, share.debt, false});
    });
    if (last != nullptr) enqueue(last->terms, needs);
    reconsiderHoldings(*grant.agent);
    return last != nullptr;
}

[[gnu::noinline]] void waiveDebt(Share& share) {
    stopAskingBack(share);
    share.debt = 0;
    if (!askBack(share.terms)) share.resumeHolder();
}

/// Returns false if the block that gave the units is gone.
[[gnu::noinline]] bool expel(const Share& victim) {
    if (!victim.keepClient.pointer<Block>()->owner().alive()) return false;
    Agent& agent = *victim.terms.agent;
    Client& client = *victim.terms.client;
    giveBackIf(agent, [turn = victim.terms.turn](const Share& share) { return share.terms.turn == turn; });
    client.expel(agent);
    return true;
}

template <class Needs, class Reconsider>
void serve(Request& request, const Needs& needs, Reconsider reconsider) {
    if (request.resumes()) {
        repay(needs, request);
        reconsider();
        dequeue(request);
        return request.agent->resume();
    }
    grant(needs, request);
    reconsider();
    request.client->granted(request);
}

[[gnu::noinline, gnu::flatten]] void serveAmongRivals(Pool& pool) {
    const Demand* demand = firstServable(pool, Precedence::last());
    if (demand == nullptr) return;
    while (const Demand* rival =
               demand->lane->needs.size() > 1 ? rivalFor(demand->lane->needs, demand->head()) : nullptr)
        demand = rival;
    Request* const original = demand->head().original;
    Request& request = original != nullptr ? *original : demand->head();
    const NeedSet chosen = original != nullptr ? chooseSet(request).needs : NeedSet(request.lane->needs);
    pool.wake();
    if (request.preempts) makeRoom(chosen, request);
    serve(request, chosen, [&request] { reconsiderPools(request); });
}

}  // namespace

double availableTo(const Pool& pool, const Terms& terms) {
    return pool.free() > 0 && !pool.outranksAll(terms) && isReserved(pool, terms) ? 0 : pool.free();
}

bool canAcquire(std::span<const Need> needs, const Terms& terms) { return !chooseSet(needs, terms).needs.empty(); }

bool isFeasible(std::span<const Need> needs, const Terms& terms) {
    return anySet(needs, [&](NeedSet set) { return feasibilityOf(set, terms) != Feasibility::No; });
}

[[gnu::flatten, gnu::noinline]] bool tryAcquire(std::span<const Need> needs, const Terms& terms) {
    const Choice choice = chooseSet(needs, terms);
    if (choice.needs.empty()) {
        // The rival may be served by another pool, or come to nothing.
        for (const Need& need : rarely(choice.gaveWay) ? needs : NeedSet()) need.pool->dispatchSoon();
        return false;
    }
    if (!choice.isFree) makeRoom(choice.needs, terms);
    grant(choice.needs, terms);
    for (const Need& need : choice.needs) need.pool->reconsider();
    return true;
}

[[gnu::flatten]] bool tryAcquire(const Need& need, const Terms& terms) {
    Pool& pool = *need.pool;
    if (need.quantity > pool.free()) {
        const double shortage = need.quantity - pool.free();
        Share* victim = terms.preempts ? pool.lowestHolder() : nullptr;
        if (victim == nullptr || victim->terms.priority >= terms.priority) return false;
        const bool suffices = victim->quantity >= shortage && victim->down == 0 && victim->terms.agent != terms.agent;
        if (rarely(!suffices) || !pool.outranksAll(terms)) return tryAcquire({&need, 1}, terms);
        evict(*victim, shortage, true);
    } else if (!pool.outranksAll(terms)) {
        return tryAcquire({&need, 1}, terms);
    }
    // No waiter comes before it, and none gains by the grant.
    grant(need, terms);
    pool.changed();
    return true;
}

[[gnu::flatten]] void serveNext(Pool& pool) {
    if (rarely(pool.demands.empty())) return;
    const Demand* first = pool.demands.data();
    for (const Demand& demand : std::span(pool.demands).subspan(1))
        first = demand.head().beforeWithoutBranch(first->head()) ? &demand : first;
    Request& head = first->head();
    if (rarely(!head.waiting())) return;
    // The first of all has no rival, and nothing is reserved against it.
    if (!(first->quantityIfAll <= pool.free()) || rarely(head.original != nullptr)) return serveAmongRivals(pool);
    serve(head, Need{&pool, first->quantity}, [&] { pool.reconsiderUpTo(head.priority); });
}

[[gnu::noinline, gnu::flatten]] void evict(Share& victim, double quantity, bool working) {
    if (rarely(victim.terms.policy == WhenPreempted::Leave) && expel(victim)) return;
    Agent& agent = *victim.terms.agent;
    const double taken = std::min(quantity, victim.quantity - (working ? victim.down : 0));
    if (!rarely(agent.suspended()) || !stopAskingBack(victim)) agent.suspend();
    if (victim.terms.policy == WhenPreempted::Restart && agent.stay.holder != nullptr)
        agent.stay.holder->restartWork(agent);
    victim.pool->takeBack(victim, taken);
    victim.debt += taken;
    const auto isOther = [&victim](const Share& share) { return &share != &victim; };
    if (agent.attachments.findIf<Share>(isOther) != nullptr) return static_cast<void>(askBack(victim.terms));
    const Need need{victim.pool, victim.debt};
    enqueue(victim.terms, {&need, 1});
}

void surrender(Share& share) {
    share.pool->takeAll(share);
    share.pool->reconsider();
    if (rarely(share.debt > 0)) waiveDebt(share);
}

[[gnu::flatten]] void giveBack(Share& share, Attachments& holdings) {
    surrender(share);
    share.pool->recycle(share, holdings);
}

[[gnu::noinline]] void reconsiderHoldings(const Agent& agent) {
    agent.attachments.forEachOf<Share>([](const Share& share) { share.pool->reconsider(); });
}

}  // namespace weir::resources
