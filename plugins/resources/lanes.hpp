// The lanes in which requests wait.
#pragma once

#include <vector>

#include "claims.hpp"
#include "weir/ranking.hpp"

namespace weir::resources {

/// The requests that wait for just the same thing. Nobody in it passes its first, so a pool looks at the heads of a
/// few lanes, however many wait.
struct Lane : Link {
    explicit Lane(Context& run) : context(&run), needs(&run.memory()), ranking(requests, run.memory()) {}

    /// Whether it has emptied is hard to predict, so this takes no branch.
    void findHead() { head = &requests.frontOr(nobody); }

    Request* head = &nobody;
    Context* context;
    std::pmr::vector<Need> needs;
    bool lingers = false;  ///< Whether it stays open while it is empty, as the first few of a pool do.
    Chain<Request> requests;
    Ranking<Request, Request::precedenceOf> ranking;
    Request nobody{{Precedence::last(), nullptr, nullptr, WhenPreempted::Never, false}};
};

/// A lane may outlive any of its pools, so the run owns them all.
class Lanes final : public Service {
public:
    static constexpr Key key = keyOf("weir.resources.lanes");

    explicit Lanes(Context& /*context*/) {}
    ~Lanes() override {
        while (Lane* lane = open.first()) lane->unlink(), lane->context->memory().discard(lane);
    }

    Chain<Lane> open;
};

/// A lane, as one of its pools sees it.
struct Demand {
    [[nodiscard]] Request& head() const { return *lane->head; }

    Lane* lane;
    double quantity;       ///< Of this pool.
    double quantityIfAll;  ///< The same if the lane's needs are single, or else missing.
    bool preempts;
    bool resumes;
};

/// Puts the request into a lane for each of its alternatives.
void enqueue(Request& request, std::span<const Need> needs);
/// Takes a waiting request out of them. Unless it has been served, call stepAside() first.
void dequeue(Request& request);
/// Has a waiting request stand for another agent, which wants the same. The same holds for stepAside().
void reassign(Request& request, Agent& agent, Precedence precedence);
/// Has the pools look at whoever the request has held up.
void stepAside(const Request& request);
/// Withdraws the request, if it waits.
void cancel(Request& request);

/// Those of all its alternatives.
void reconsiderPools(const Request& request);
/// The pool is being removed.
void forgetPool(Pool& pool);

}  // namespace weir::resources
