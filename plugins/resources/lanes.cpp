#include "lanes.hpp"

#include <algorithm>

#include "pool.hpp"

namespace weir::resources {
namespace {

constexpr std::size_t mostLingering = 4;

[[gnu::noinline]] Lane& openLane(std::span<const Need> needs, const Terms& terms) {
    Context& context = needs[0].pool->context();
    Lane& lane = *context.memory().make<Lane>(context);
    needs[0].pool->lanes().open.pushBack(lane);
    lane.needs.assign(needs.begin(), needs.end());
    lane.lingers =
        std::ranges::all_of(needs, [](const Need& need) { return need.pool->demands.size() < mostLingering; });
    anySet(lane.needs, [&](NeedSet set) {
        for (const Need& need : set) {
            const double quantityIfAll = isSingle(needs) ? need.quantity : missing;
            need.pool->addDemand({&lane, set, need.quantity, quantityIfAll, terms.preempts, terms.resumes()});
        }
        return false;
    });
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

Lane& laneFor(std::span<const Need> needs, const Terms& terms) {
    for (const Demand& demand : needs[0].pool->demands) {
        if (demand.resumes != terms.resumes() || demand.preempts != terms.preempts) continue;
        if (isSingle(needs) ? demand.quantityIfAll == needs[0].quantity : std::ranges::equal(needs, demand.lane->needs))
            return *demand.lane;
    }
    return openLane(needs, terms);
}

}  // namespace

void enqueue(Request& request, std::span<const Need> needs) {
    Lane& lane = *(request.lane = &laneFor(needs, request));
    // Whoever has just lost units usually goes first, and this takes no branch on whether anybody else waits.
    if (request.resumes() && request.before(*lane.head)) {
        lane.ranking.insertFirst(request);
    } else {
        lane.ranking.insert(request);
    }
    lane.head = &lane.requests.front();
}

void dequeue(Request& request) {
    Lane& lane = *request.lane;
    lane.ranking.forget(request);
    request.unlink();
    lane.findHead();
    if (rarely(!lane.lingers) && lane.requests.empty()) closeLane(lane);
}

void reassign(Request& request, Agent& agent, Precedence precedence) {
    Lane& lane = *request.lane;
    request.agent = &agent;
    lane.ranking.change(request, [&] { request.priority = precedence.priority, request.turn = precedence.turn; });
    lane.head = &lane.requests.front();
}

void stepAside(const Request& request) {
    if (request.lane->head == &request && !request.lane->context->closing()) reconsiderPools(*request.lane);
}

void cancel(Request& request) {
    if (request.waiting()) stepAside(request), dequeue(request);
}

[[gnu::noinline]] void reconsiderPools(const Lane& lane) {
    for (const Need& need : lane.needs) {
        if (need.pool != nullptr) need.pool->reconsider();
    }
}

void forgetPool(Pool& pool) {
    while (!pool.demands.empty()) {
        Lane& lane = *pool.demands.back().lane;
        std::erase_if(pool.demands, [&lane](const Demand& demand) { return demand.lane == &lane; });
        for (Need& need : lane.needs) need.pool = need.pool == &pool ? nullptr : need.pool;
        lane.lingers = false;
        if (lane.requests.empty()) closeLane(lane);
    }
}

}  // namespace weir::resources
