#include "lanes.hpp"

#include <algorithm>

#include "pool.hpp"

namespace weir::resources {
namespace {

constexpr std::size_t mostLingering = 4;

[[gnu::noinline]] Lane& openLane(NeedSet needs, const Terms& terms) {
    Context& context = needs[0].pool->context();
    Lane& lane = *context.memory().make<Lane>(context);
    needs[0].pool->lanes().open.pushBack(lane);
    lane.needs.assign(needs.begin(), needs.end());
    lane.lingers =
        std::ranges::all_of(needs, [](const Need& need) { return need.pool->demands.size() < mostLingering; });
    for (const Need& need : needs) {
        const double quantityIfAll = isSingle(needs) ? need.quantity : missing;
        need.pool->addDemand({&lane, need.quantity, quantityIfAll, terms.preempts, terms.resumes()});
    }
    return lane;
}

[[gnu::noinline]] void closeLane(Lane& lane) {
    if (lane.context->closing()) return;
    for (const Need& need : lane.needs) {
        if (need.pool != nullptr)
            std::erase_if(need.pool->demands, [&lane](const Demand& demand) { return demand.lane == &lane; });
    }
    lane.unlink();
    lane.context->memory().discard(&lane);
}

Lane& laneFor(NeedSet needs, const Terms& terms) {
    const auto same = [](const Need& a, const Need& b) { return a.pool == b.pool && a.quantity == b.quantity; };
    for (const Demand& demand : needs[0].pool->demands) {
        if (demand.resumes != terms.resumes() || demand.preempts != terms.preempts) continue;
        if (isSingle(needs) ? demand.quantityIfAll == needs[0].quantity
                            : std::ranges::equal(needs, demand.lane->needs, same))
            return *demand.lane;
    }
    return openLane(needs, terms);
}

void joinLane(Request& request, NeedSet needs) {
    Lane& lane = *(request.lane = &laneFor(needs, request));
    // Whoever has just lost units usually goes first, and this takes no branch on whether anybody else waits.
    if (request.resumes() && request.before(*lane.head)) {
        lane.ranking.insertFirst(request);
    } else {
        lane.ranking.insert(request);
    }
    lane.head = &lane.requests.front();
}

/// Among many, those who are next have long left the cache. Each was fetched as the second before it came to be first.
[[gnu::noinline]] void fetchNext(const Lane& lane) {
    const Request* second = lane.requests.after(*lane.head);
    if (second == nullptr) return;
    prefetch<0, sizeof(Request)>(Chain<Request>::beyond(*second));
    Agent::prefetch(second->agent);
    if (lane.head->agent != nullptr) Agent::prefetch(Chain<Agent>::beyond(*lane.head->agent));
}

void leaveLane(Request& request) {
    Lane& lane = *request.lane;
    lane.ranking.forget(request);
    request.unlink();
    lane.findHead();
    if (rarely(!lane.lingers) && lane.requests.empty()) closeLane(lane);
}

[[gnu::noinline, gnu::flatten]] void joinLanes(Request& request, std::span<const Need> needs) {
    Request* last = nullptr;
    anySet(needs, [&](NeedSet set) {
        last =
            last == nullptr
                ? &request
                : (last->nextCopy = request.lane->context->memory().make<Request>(static_cast<const Terms&>(request)));
        last->original = set.size() < needs.size() ? &request : nullptr;
        return joinLane(*last, set), false;
    });
}

[[gnu::noinline, gnu::flatten]] void dropCopies(Request& request) {
    request.original = nullptr;
    for (Request* copy = std::exchange(request.nextCopy, nullptr); copy != nullptr;) {
        leaveLane(*copy);
        request.lane->context->memory().discard(std::exchange(copy, copy->nextCopy));
    }
}

[[gnu::noinline, gnu::flatten]] void rerank(Request& request, Precedence precedence) {
    Lane& lane = *request.lane;
    lane.ranking.forget(request);
    request.unlink();
    request.setPrecedence(precedence);
    lane.ranking.insert(request);
    lane.head = &lane.requests.front();
    if (lane.head != &request) fetchNext(lane);
}

void reassignInLane(Request& request, Agent& agent, Precedence precedence) {
    request.agent = &agent;
    request.lane->ranking.ignoresPriorityOf(request) ? request.setPrecedence(precedence) : rerank(request, precedence);
}

[[gnu::noinline, gnu::flatten]] void reassignCopies(const Request& request) {
    for (Request* copy = request.nextCopy; copy != nullptr; copy = copy->nextCopy)
        reassignInLane(*copy, *request.agent, Request::precedenceOf(request));
}

}  // namespace

void enqueue(Request& request, std::span<const Need> needs) {
    needs.size() == 1 ? joinLane(request, needs) : joinLanes(request, needs);
}

void dequeue(Request& request) {
    if (rarely(request.nextCopy != nullptr)) dropCopies(request);
    leaveLane(request);
}

void reassign(Request& request, Agent& agent, Precedence precedence) {
    reassignInLane(request, agent, precedence);
    if (rarely(request.nextCopy != nullptr)) reassignCopies(request);
}

void stepAside(const Request& request) {
    const auto isHead = [](const Request& each) { return each.lane->head == &each; };
    if (request.anyAlternative(isHead) && !request.lane->context->closing()) reconsiderPools(request);
}

void cancel(Request& request) {
    if (request.waiting()) stepAside(request), dequeue(request);
}

[[gnu::noinline, gnu::flatten]] void reconsiderPools(const Request& request) {
    request.anyAlternative([](const Request& each) {
        for (const Need& need : each.lane->needs) {
            if (need.pool != nullptr) need.pool->reconsider();
        }
        return false;
    });
}

void forgetPool(Pool& pool) {
    for (const Demand& demand : std::exchange(pool.demands, {})) {
        Lane& lane = *demand.lane;
        for (Need& need : lane.needs) need.pool = need.pool == &pool ? nullptr : need.pool;
        lane.lingers = false;
        if (lane.requests.empty()) closeLane(lane);
    }
}

}  // namespace weir::resources
