// The units that a flowing agent holds. The attachment exists only while it holds or awaits some.
#pragma once

#include "allocation.hpp"
#include "pool.hpp"

namespace weir::resources {

class Holdings final : public Attachment, public User {
public:
    static constexpr Key key = keyOf("weir.resources.holdings");

    explicit Holdings(Agent& agent) : User(agent.context()), agent_(&agent) {}
    ~Holdings() override { abandon(*this); }

    static Holdings* find(const Agent& agent) { return agent.attachments.find<Holdings>(); }
    static Holdings& of(Agent& agent) {
        Holdings* found = find(agent);
        return found != nullptr ? *found : agent.attachments.add<Holdings>(agent.context().memory(), key, agent);
    }

    void dropIfEmpty() {
        if (shares == nullptr && !request.waiting()) agent_->attachments.remove(context->memory(), *this);
    }

    void suspend() override {
        ++suspensions_;
        agent_->suspend();
    }
    void resume() override {
        --suspensions_;
        agent_->resume();
    }
    [[nodiscard]] Agent* agent() const override { return agent_; }

    void inheritedBy(Agent& /*agent*/, Agent& heir) override {
        if (shares == nullptr) return;
        Holdings& other = of(heir);
        while (shares != nullptr) {
            Share& share = *std::exchange(shares, shares->next);
            share.user = &other;
            if (share.owed != nullptr) share.owed->user = &other;
            share.next = std::exchange(other.shares, &share);
        }
        for (; suspensions_ > 0; resume()) other.suspend();
    }

    void reachedSink(Agent& agent) override {
        if (shares == nullptr) return;
        fail(agent.path(), " has arrived still holding ", shares->quantity,
             shares->quantity == 1 ? " unit of " : " units of ", shares->pool->path(),
             ". Put a Release before the Sink.");
    }

private:
    Agent* agent_;
    int suspensions_ = 0;
};

}  // namespace weir::resources
