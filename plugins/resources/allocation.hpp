// The rules by which requests are served, across all pools.
//
// A set is taken whole or not at all. Requests are served by priority, then suspended before new, then in the order of
// asking. Unless a pool allows overtaking, its free units are kept for an earlier request that needs more of them,
// unless it needs those of a suspended agent too: that agent may be waiting for the very units that are kept.
#pragma once

#include "lanes.hpp"
#include "share.hpp"

namespace weir::resources {

/// The free units, or none if they are kept for an earlier request.
double availableTo(const Pool& pool, const Terms& terms);
/// Whether a new request would be served at once.
bool canAcquire(std::span<const Need> needs, const Terms& terms);
/// Whether it would be, but for other requests that are about to be served.
bool isFeasible(std::span<const Need> needs, const Terms& terms);
/// Serves a new request at once, or returns false. The caller then has it wait.
bool tryAcquire(std::span<const Need> needs, const Terms& terms);
/// The same for a need that isSingle(), in few steps unless it has rivals or needs several victims.
bool tryAcquire(const Need& need, const Terms& terms);

/// Serves one waiting request that involves this pool, if any can be.
void serveNext(Pool& pool);

/// Takes up to `quantity` units from a holder, as its policy says. `working` leaves it the units that are down.
/// The caller has the pool reconsider.
void evict(Share& victim, double quantity, bool working);

/// Gives back all of a share's units, and waives its debt.
void surrender(Share& share);
/// The same, and takes the share from among its holder's attachments.
void giveBack(Share& share, Attachments& holdings);
/// Gives back each share for which `test` holds.
template <class Test>
void giveBackIf(Agent& agent, Test test) {
    agent.attachments.forEachOf<Share>([&](Share& share) {
        if (test(share)) giveBack(share, agent.attachments);
    });
}
/// After an agent has come to be owed units, which may end reservations in the pools whose units it holds.
void reconsiderHoldings(const Agent& agent);

}  // namespace weir::resources
