// The lanes in which requests wait.
#pragma once

#include <vector>

#include "claims.hpp"
#include "weir/ranking.hpp"

namespace weir::resources {

/// The requests that wait for just the same thing. If its first cannot be served none can, so a pool looks at the
/// heads of a few lanes, however many wait.
struct Lane {
    explicit Lane(Context& run) : context(&run), needs(&run.memory()), ranking(requests, run.memory()) {}

    [[nodiscard]] Request& head() const { return requests.front(); }

    Context* context;
    std::pmr::vector<Need> needs;  ///< All the alternatives.
    bool preempts = false;
    bool resumes = false;
    Chain<Request> requests;
    Ranking<Request, Request::precedenceOf> ranking;
};

/// One alternative of a lane, as a pool in it sees it.
struct Demand {
    [[nodiscard]] Request& head() const { return lane->head(); }

    Lane* lane;
    NeedSet needs;
    double quantity;       ///< Of this pool.
    double quantityIfAll;  ///< The same if the lane asks for nothing else, or else infinity.
};

void enqueue(Request& request, std::span<const Need> needs);
/// Takes it out of its lane, if it waits.
void cancel(Request& request);
/// Has a waiting request stand for another agent, which wants the same.
void reassign(Request& request, Agent& agent, Precedence precedence);
/// After the lane's head has gone.
void reconsiderPools(const Lane& lane);

}  // namespace weir::resources
