#include "allocation.hpp"

#include <algorithm>

#include "pool.hpp"

namespace weir::resources {
namespace {

enum class Feasibility : std::uint8_t { No, ByPreemption, Free };

double availableTo(const Pool& pool, const Terms& terms) {
    const double free = pool.free();
    if (free <= 0 || free >= pool.largestRequest() || pool.allowsOvertaking()) return free;
    const auto reserves = [&](const Lane* lane) {
        return lane->head().terms.before(terms) && lane->needOf(pool) > free;
    };
    return std::ranges::any_of(pool.lanes, reserves) ? 0 : free;
}

Feasibility feasibilityOf(NeedSet needs, const Terms& terms, const User* user) {
    Feasibility result = Feasibility::Free;
    for (const Need& need : needs) {
        if (need.pool == nullptr) return Feasibility::No;
        const double shortage = need.quantity - availableTo(*need.pool, terms);
        if (shortage <= 0 || need.quantity == 0) continue;
        if (!terms.preempts || !need.pool->canEvict(shortage, terms.priority, user)) return Feasibility::No;
        result = Feasibility::ByPreemption;
    }
    return result;
}

/// The first lane in the pool whose head can be served, if that comes before `limit`.
const Lane* firstServable(const Pool& pool, const Terms* limit) {
    const Lane* best = nullptr;
    for (const Lane* lane : pool.lanes) {
        const Request& head = lane->head();
        if (limit != nullptr && !head.terms.before(*limit)) continue;
        if (feasibilityOf(lane->needs, head.terms, head.user) == Feasibility::No) continue;
        best = lane;
        limit = &head.terms;
    }
    return best;
}

/// Another request that is about to be served from one of these pools, and has the better claim.
const Lane* rivalFor(NeedSet needs, const Terms& terms) {
    for (const Need& need : needs) {
        if (const Lane* rival = need.pool->lanes.empty() ? nullptr : firstServable(*need.pool, &terms)) return rival;
    }
    return nullptr;
}

/// The first alternative that is free or, failing that, the first that preemption can free.
template <class ForAnySet>
NeedSet chooseSet(ForAnySet forAnySet, const Terms& terms, const User* user) {
    NeedSet chosen;
    forAnySet([&](NeedSet set) {
        const Feasibility feasibility = feasibilityOf(set, terms, user);
        if (feasibility == Feasibility::No || rivalFor(set, terms) != nullptr) return false;
        if (feasibility == Feasibility::Free || chosen.empty()) chosen = set;
        return feasibility == Feasibility::Free;
    });
    return chosen;
}

void grant(User& user, NeedSet needs, const Terms& terms, Share* resumed) {
    for (const Need& need : needs) {
        if (need.quantity == 0) continue;
        Pool& pool = *need.pool;
        if (rarely(terms.preempts)) {
            const double wanted = need.quantity + (pool.free() < infinity ? pool.free() - availableTo(pool, terms) : 0);
            while (pool.free() < wanted) evict(*pool.nextVictim(terms.priority, &user), wanted - pool.free(), true);
        }
        Share* share = resumed;
        if (share == nullptr) {
            share = user.context->memory().make<Share>(user, pool, terms);
            share->next = std::exchange(user.shares, share);
            if (rarely(terms.policy == WhenPreempted::Leave)) share->keepClient = &terms.client->asBlock();
        }
        pool.hand(*share, need.quantity);
    }
}

void join(Entry& entry, Request& request, NeedSet needs) {
    const auto same = [&](const Lane* lane) {
        return lane->preempts == request.terms.preempts &&
               std::equal(needs.begin(), needs.end(), lane->needs.begin(), lane->needs.end());
    };
    const auto& known = needs[0].pool->lanes;
    const auto found = std::ranges::find_if(known, same);
    entry.request = &request;
    if (found != known.end()) {
        entry.lane = *found;
    } else {
        Memory& memory = request.user->context->memory();
        entry.lane = memory.make<Lane>(needs, request.terms.preempts, memory);
        for (const Need& need : needs) need.pool->addLane(*entry.lane, need.quantity);
    }
    entry.lane->ranking.insert(entry);
}

void enqueue(Request& request, std::span<const Need> needs) {
    Entry* last = nullptr;
    anySet(needs, [&](NeedSet set) {
        last = last == nullptr ? &request.first : (last->next = request.user->context->memory().make<Entry>());
        join(*last, request, set);
        return false;
    });
}

void leaveLane(Entry& entry, Context& context) {
    Lane& lane = *std::exchange(entry.lane, nullptr);
    const bool wasHead = lane.entries.first() == &entry;
    lane.ranking.forget(entry);
    entry.unlink();
    for (const Need& need : lane.needs) {
        if (need.pool == nullptr || context.closing()) continue;
        if (lane.entries.empty()) need.pool->removeLane(lane);
        if (wasHead) need.pool->wake();
    }
    if (lane.entries.empty()) context.memory().discard(&lane);
}

[[gnu::noinline]] void settleDebt(Share& share) {
    Request* owed = std::exchange(share.owed, nullptr);
    cancel(*owed);
    share.user->context->memory().discard(owed);
}

}  // namespace

bool canAcquire(const User* user, std::span<const Need> needs, const Terms& terms) {
    return !chooseSet([needs](auto test) { anySet(needs, test); }, terms, user).empty();
}

[[gnu::flatten]] bool acquire(User& user, std::span<const Need> needs, const Terms& terms) {
    const NeedSet chosen = chooseSet([needs](auto test) { anySet(needs, test); }, terms, &user);
    if (!chosen.empty()) return grant(user, chosen, terms, nullptr), true;
    user.request.terms = terms;
    enqueue(user.request, needs);
    // It may have given way to a rival that another pool is about to serve, and which then comes to nothing.
    for (const Need& need : needs) {
        if (need.pool->lanes.size() > 1) need.pool->wake();
    }
    return false;
}

void cancel(Request& request) {
    if (!request.waiting()) return;
    Context& context = *request.user->context;
    leaveLane(request.first, context);
    for (Entry* entry = std::exchange(request.first.next, nullptr); entry != nullptr;) {
        leaveLane(*entry, context);
        context.memory().discard(std::exchange(entry, entry->next));
    }
}

[[gnu::flatten]] void serveNext(Pool& pool) {
    const Lane* lane = firstServable(pool, nullptr);
    if (lane == nullptr) return;
    while (const Lane* rival = lane->needs.size() > 1 ? rivalFor(lane->needs, lane->head().terms) : nullptr)
        lane = rival;
    Request& request = lane->head();
    User& user = *request.user;
    const auto forEachEntry = [&request](auto test) {
        for (const Entry* entry = &request.first; entry != nullptr && !test(entry->lane->needs);) entry = entry->next;
    };
    const NeedSet chosen =
        request.first.next == nullptr ? NeedSet(lane->needs) : chooseSet(forEachEntry, request.terms, &user);
    Share* resumed = request.resumes;
    grant(user, chosen, request.terms, resumed);
    pool.wake();
    if (rarely(resumed != nullptr)) return settleDebt(*resumed), user.resume();
    cancel(request);
    Client& client = *request.terms.client;
    client.asBlock().answerFor([&] { client.granted(user); });
}

[[gnu::noinline]] void evict(Share& victim, double quantity, bool working) {
    User& user = *victim.user;
    Pool& pool = *victim.pool;
    const Terms terms = victim.terms;
    if (terms.policy == WhenPreempted::Leave && victim.keepClient.pointer<Block>()->owner().alive()) {
        Agent& agent = *user.agent();
        giveBackIf(user, [&terms](const Share& share) { return share.terms.asked == terms.asked; });
        return terms.client->expel(agent);
    }
    double owed = std::min(quantity, victim.quantity - (working ? victim.down : 0));
    const bool first = victim.owed == nullptr;
    if (first) user.suspend();
    if (terms.policy == WhenPreempted::Restart && user.agent()->stay.holder != nullptr) {
        user.agent()->stay.holder->restartWork(*user.agent());
    }
    pool.takeBack(victim, owed);
    if (!first) {
        owed += victim.owed->first.lane->needs[0].quantity;
        settleDebt(victim);
    }
    victim.owed = user.context->memory().make<Request>();
    victim.owed->user = &user;
    victim.owed->terms = terms;
    victim.owed->terms.resuming = true;
    victim.owed->resumes = &victim;
    const Need need{&pool, owed};
    enqueue(*victim.owed, {&need, 1});
}

[[gnu::flatten]] void giveBack(Share& share, double quantity) {
    User& user = *share.user;
    if (!rarely(user.context->closing())) {
        share.pool->takeBack(share, std::min(quantity, share.quantity));
        if (rarely(share.quantity > 0)) return;
    }
    if (rarely(share.linked())) share.unlink();
    if (rarely(share.owed != nullptr)) {
        settleDebt(share);
        if (!user.context->closing()) user.resume();
    }
    Share** place = &user.shares;
    while (*place != &share) place = &(*place)->next;
    *place = share.next;
    user.context->memory().discard(&share);
}

void abandon(User& user) {
    cancel(user.request);
    while (user.shares != nullptr) giveBack(*user.shares);
}

}  // namespace weir::resources
