#include "lanes.hpp"

#include <algorithm>

#include "pool.hpp"

namespace weir::resources {
namespace {

[[gnu::noinline]] Lane& openLane(std::span<const Need> needs, const Terms& terms) {
    Pool& first = *needs[0].pool;
    Lane& lane = first.spareLane ? *first.spareLane.release() : *first.context().memory().make<Lane>(first.context());
    lane.needs.resize(needs.size());
    for (std::size_t at = 0; const Need& need : needs) lane.needs[at++] = {need.pool, need.quantity, need.endsSet};
    lane.preempts = terms.preempts;
    lane.resumes = terms.resumes();
    anySet(lane.needs, [&lane](NeedSet set) {
        for (const Need& need : set)
            need.pool->addDemand({&lane, set, need.quantity, lane.needs.size() == 1 ? need.quantity : infinity});
        return false;
    });
    return lane;
}

[[gnu::noinline]] void closeLane(Lane& lane) {
    Memory::Owned<Lane> closed(&lane, {&lane.context->memory()});
    if (lane.context->closing()) return;
    for (const Need& need : lane.needs) {
        if (need.pool == nullptr) continue;
        need.pool->removeDemands(lane);
        need.pool->reconsider();
        if (!need.pool->spareLane) need.pool->spareLane.swap(closed);
    }
}

Lane& laneFor(std::span<const Need> needs, const Terms& terms) {
    for (const Demand& demand : needs[0].pool->demands) {
        Lane& lane = *demand.lane;
        if (lane.resumes == terms.resumes() && lane.preempts == terms.preempts && std::ranges::equal(needs, lane.needs))
            return lane;
    }
    return openLane(needs, terms);
}

}  // namespace

void enqueue(Request& request, std::span<const Need> needs) {
    request.lane = &laneFor(needs, request);
    request.lane->ranking.insert(request);
}

void cancel(Request& request) {
    if (!request.waiting()) return;
    Lane& lane = *request.lane;
    const bool wasHead = &lane.head() == &request;
    lane.ranking.forget(request);
    request.unlink();
    if (lane.requests.empty()) return closeLane(lane);
    if (wasHead && !rarely(lane.context->closing())) reconsiderPools(lane);
}

void reassign(Request& request, Agent& agent, Precedence precedence) {
    request.agent = &agent;
    request.lane->ranking.change(request,
                                 [&] { request.priority = precedence.priority, request.turn = precedence.turn; });
}

void reconsiderPools(const Lane& lane) {
    for (const Need& need : lane.needs) {
        if (need.pool != nullptr) need.pool->reconsider();
    }
}

}  // namespace weir::resources
