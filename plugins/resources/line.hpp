// The agents that wait for units in one block, in the order of service.
#pragma once

#include <optional>

#include "lanes.hpp"
#include "share.hpp"
#include "weir/lookahead.hpp"

namespace weir::resources {

/// If all ask for the same, one request stands for whoever is first, and waiting takes no memory but the agent's own.
/// Otherwise each agent has a request attached.
class Line {
public:
    void prepare(Memory& memory, bool allAskTheSame) {
        ranking_.emplace(agents_, memory);
        alike_ = allAskTheSame;
    }
    ~Line() { cancel(first_); }

    [[nodiscard]] const Chain<Agent>& agents() const { return agents_; }
    [[nodiscard]] const Request& requestOf(const Agent& agent) const {
        return alike_ ? first_ : agent.attachments.find<Own>()->request;
    }

    /// The agent must be in no other list.
    void join(Agent& agent, std::span<const Need> needs, const Terms& terms, double length) {
        agent.stay.figure = terms.priority;
        agent.stay.due = std::bit_cast<double>(terms.turn);
        ranking_->insert(agent);
        if (length > longLine)
            ranking_->hasReordered() ? lookahead_.joins(agent, terms.priority) : lookahead_.joins(agent);
        if (rarely(!alike_)) {
            standAlone(agent, needs, terms);
        } else if (&agents_.front() != &agent) {
            return;
        } else if (first_.waiting()) {
            reassign(first_, agent, terms);
        } else {
            first_.adopt(terms);
            enqueue(first_, needs);
        }
        // One that needs its own units reserves nothing, and may have taken the place of a head that did.
        if (rarely(agent.attachments.find<Share>() != nullptr)) reconsiderPools(requestOf(agent));
    }

    /// Before leave(), for an agent that has not been served.
    void giveWay(const Agent& agent) const {
        if (const Request& request = requestOf(agent); request.agent == &agent) stepAside(request);
    }

    void leave(Agent& agent, double length) {
        const bool wasFirst = &agents_.front() == &agent;
        if (length > longLine) lookahead_.serves(agent);
        ranking_->forget(agent);
        agent.unlink();
        if (rarely(!alike_)) return stopStandingAlone(agent, length);
        if (!wasFirst) return;
        if (agents_.empty()) return dequeue(first_);
        Agent& next = agents_.front();
        reassign(first_, next, {priorityOf(next), std::bit_cast<std::uint64_t>(next.stay.due)});
    }

private:
    struct Own final : Attachment {
        static constexpr Key key = keyOf("weir.resources.request");
        explicit Own(const Terms& terms) : request(terms) {}
        ~Own() override { cancel(request); }
        Request request;
    };

    static double priorityOf(const Agent& agent) { return agent.stay.figure; }

    [[gnu::noinline, gnu::flatten]] static void standAlone(Agent& agent, std::span<const Need> needs,
                                                           const Terms& terms) {
        enqueue(agent.attachments.add<Own>(agent.context().memory(), Own::key, terms).request, needs);
    }
    [[gnu::noinline, gnu::flatten]] void stopStandingAlone(Agent& agent, double length) const {
        if (length > longLine) {
            // The lookahead has fetched the agents this far, but not their requests.
            const Agent* soon = agents_.first();
            for (int ahead = 0; ahead < 6; ++ahead) soon = agents_.after(*soon);
            prefetch<0, sizeof(Own)>(&soon->attachments.newest());
        }
        Own& own = *agent.attachments.find<Own>();
        dequeue(own.request);
        agent.attachments.remove(agent.context().memory(), own);
    }

    Chain<Agent> agents_;
    bool alike_ = false;
    Request first_;
    std::optional<Ranking<Agent, priorityOf>> ranking_;
    Lookahead lookahead_;
};

}  // namespace weir::resources
