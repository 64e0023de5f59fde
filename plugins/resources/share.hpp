// The units of one pool that one grant gave to one holder.
#pragma once

#include "claims.hpp"

namespace weir::resources {

inline constexpr std::uint32_t noUnit = ~std::uint32_t{0};

/// It is attached to its holder, the newest first, and is in its pool's list of holders while it has any units.
struct Share final : Attachment, Link {
    static constexpr Key key = keyOf("weir.resources.share");

    explicit Share(Pool& from) : pool(&from) {}
    ~Share() override {
        if (rarely(linked() || debt > 0)) abandon();
    }
    static double priorityOf(const Share& share) { return share.terms.priority; }

    void inheritedBy(Agent& agent, Agent& heir) override;
    void reachedSink(Agent& agent) override;

    /// Counted: once for each grant that is owed units, and once for each unit that is down.
    void suspendHolder() const;
    void resumeHolder() const;

    Pool* pool;
    /// One share of a grant that is owed units has this wait, for all the debts of that grant together.
    Request terms;
    double quantity = 0;
    double debt = 0;                   ///< The units that were taken away.
    Value keepClient;                  ///< Under LEAVE the client is needed for as long as the units are held.
    std::uint32_t firstUnit = noUnit;  ///< Units are told apart only in a pool that has breakdowns.
    std::uint32_t down = 0;

private:
    void abandon();
};

/// A holder that is no flowing agent: a coroutine or a repair. It asks one pool, and neither preempts nor is preempted.
class Tenant : public Client, Pinned {
public:
    /// Returns whether it has the units at once. If not, served() follows.
    bool ask(Pool& pool, double quantity, double priority);
    /// Gives the units back, or withdraws the request. It must come before the tenant's end.
    void leave(Context& context);

    virtual void served() = 0;
    virtual void suspend() = 0;
    virtual void resume() = 0;
    /// Whether the run should go on for the sake of its request.
    [[nodiscard]] virtual bool matters() const { return true; }
    /// Whether it will give its units back though only background events are left.
    [[nodiscard]] virtual bool temporary() const { return false; }

    Attachments shares;

protected:
    ~Tenant() = default;

private:
    void granted(Request& request) final;

    Request request_;
};

/// Null for an agent's terms.
inline Tenant* tenantOf(const Terms& terms) {
    return terms.agent == nullptr ? static_cast<Tenant*>(terms.client) : nullptr;
}
inline Attachments& sharesOf(const Terms& terms) {
    return rarely(terms.agent == nullptr) ? tenantOf(terms)->shares : terms.agent->attachments;
}

inline void Share::suspendHolder() const {
    terms.agent != nullptr ? terms.agent->suspend() : tenantOf(terms)->suspend();
}
inline void Share::resumeHolder() const { terms.agent != nullptr ? terms.agent->resume() : tenantOf(terms)->resume(); }

/// What the grant for which a request resumes gave of one pool.
inline Share& shareOf(const Request& resuming, const Pool& pool) {
    return *resuming.agent->attachments.findIf<Share>(
        [&](const Share& share) { return share.terms.turn == resuming.turn && share.pool == &pool; });
}

inline bool isOwed(const Agent& agent) {
    return agent.attachments.findIf<Share>([](const Share& share) { return share.debt > 0; }) != nullptr;
}

}  // namespace weir::resources
