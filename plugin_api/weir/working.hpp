// Work on agents that takes time, and that another plugin can freeze.
#pragma once

#include "weir/storing_block.hpp"

namespace weir {

/// Adds that to a storing block. Self has `void finish(Agent&)`, which is called when the work is over, and
/// moves the agent on or sets its stage to `done`.
template <class Self, class Base>
class Working : public Base {
public:
    void stopDelay(Agent& agent) {
        if (agent.stay.holder == this && abortWork(agent)) this->sendLater(agent, this->out);
    }

    /// While an agent is suspended, its stay's `due` is the time that its work still needs.
    void suspended(Agent& agent) override {
        if (agent.stage != working) return Base::suspended(agent);
        this->context().cancel(agent.stay.ticket);
        agent.stay.due -= this->now();
    }
    void resumed(Agent& agent) override {
        if (agent.stage != working) return Base::resumed(agent);
        timer_.startIn(this->context(), agent, agent.stay.due);
    }
    /// The same work is to be done again, so it takes the time that was drawn for it.
    void restartWork(Agent& agent) override {
        if (agent.stage == working) agent.stay.due = agent.stay.figure;
    }

protected:
    /// An agent's stage while its work lasts, and afterwards. A block's own stages are below these.
    static constexpr std::uint8_t working = 0x80;
    static constexpr std::uint8_t done = 0x81;

    [[gnu::always_inline]] void beginWork(Agent& agent, double duration) {
        agent.stage = working;
        agent.stay.figure = duration;
        if (rarely(agent.suspended())) {
            agent.stay.due = duration;
        } else {
            timer_.startIn(this->context(), agent, duration);
        }
    }

    /// Ends the work early. Returns false if there was none.
    bool abortWork(Agent& agent) {
        if (agent.stage != working) return false;
        this->context().cancel(agent.stay.ticket);
        agent.stage = done;
        return true;
    }

private:
    [[gnu::always_inline]] void ring(Agent& agent) { static_cast<Self*>(this)->finish(agent); }

    AgentTimer timer_{*this, call<&Working::ring>};
};

}  // namespace weir
