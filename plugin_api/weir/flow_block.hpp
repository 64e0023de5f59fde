// What all flow blocks share, and the base of those that store nothing.
#pragma once

#include <functional>
#include <string>

#include "weir/flow_port.hpp"

namespace weir {

class FlowBlock : public FlowNode {
public:
    struct Spec : BlockSpec {
        TypeName agentType;
        Action onEnter;
    };

    template <class B>
    static void declare(Declaration<B>& d) {
        d.parameter("agentType", &Spec::agentType, "The type of its agents, whose members its scripts can then use.");
        d.parameter("onEnter", &Spec::onEnter, "Runs as an agent enters.").seesAgent();
        d.port("in", &FlowBlock::in, "Agents enter here.");
        d.template function<&FlowBlock::size>("size", {}, "The agents inside.");
        d.template function<&FlowBlock::count>("count", {}, "The agents that have left by any exit.");
    }

    [[nodiscard]] double size() const { return occupancy.value(); }
    [[nodiscard]] double count() const { return static_cast<double>(count_); }

    /// Calls `visit` for each agent inside, from the next to leave, until it returns false.
    virtual void visitAgents(const std::function<bool(Agent&)>& /*visit*/) const {}
    void withdraw(Agent& /*agent*/) override {}

protected:
    [[gnu::always_inline]] void report(Move::Step step, const Agent& agent, const Output* exit = nullptr) const {
        if (rarely(context().movesObserved() != 0)) {
            context().publish({step, agent, *this, exit});
        }
    }

    /// Whether a move here is bookkeeping and no more: the block has called allowQuiet(), no condition or slot would
    /// notice, and `more` is zero. The words are merged so that the common case takes one branch.
    [[nodiscard, gnu::always_inline]] bool quiet(std::uintptr_t more = 0) const {
        return !rarely((elaborate_ | changes().mark() | context().movesObserved() | more) != 0);
    }
    void allowQuiet(bool allowed) { elaborate_ = allowed ? 0 : 1; }

    /// The bookkeeping for an agent that enters and leaves in one go, by `exit` or out of the flow.
    [[gnu::always_inline]] void countPassage(const Agent& agent, const Output* exit) {
        countExit();
        changed();
        if (rarely(context().movesObserved() != 0)) {
            context().publish({Move::Step::Entered, agent, *this});
            context().publish({Move::Step::Left, agent, *this, exit});
        }
    }
    void countExit() { ++count_; }

    /// A block that keeps an agent or ends its flow calls this: the choices made on the way there are spent.
    [[gnu::always_inline]] void forgetOffer(Agent& agent) const {
        if (!agent.stay.notes.empty()) agent.stay.notes.clear(context().memory());
    }

    Input in{*this};
    Level occupancy;

private:
    std::uint64_t count_ = 0;
    std::uintptr_t elaborate_ = 1;
};

/// Stores nothing: the question "can you take it?" goes through it. A derived class overrides passing().
class PassBlock : public FlowBlock {
public:
    template <class B>
    static void declare(Declaration<B>& d) {
        FlowBlock::declare(d);
        d.role(Role::Passes);
        d.parameter("onEnter", &Spec::onEnter, "Runs for each agent that passes.").runsAtMove();
        d.port("out", &PassBlock::out, "Agents leave here.");
    }

    PassBlock() { in.askAlways(); }

    Answer canTake(Agent& agent, Input& /*input*/) override { return out.ask(agent); }

    Input* take(Agent& agent, Input& /*input*/) override { return pass(agent, out); }

    bool offer(Output& /*output*/) final {
        context().guardRecursion(*this);
        return in.serve();
    }

    std::string obstacle(const Input& /*input*/, std::vector<const Output*>& beyond) const override {
        beyond.push_back(&out);
        return {};
    }

protected:
    /// An agent passes; onEnter follows.
    virtual void passing(Agent& /*agent*/) {}

    Input* pass(Agent& agent, Output& exit) {
        countPassage(agent, &exit);
        passing(agent);
        specAs<Spec>().onEnter(*this, agent);
        return exit.forward();
    }

    /// For a block that has stopped refusing. The input ahead decides whose turn it is.
    void relent() {
        in.reopen(Phase::Move);
        if (in.hasWaiting() && out.connected()) out.request();
    }

    /// The key under which this instance keeps a note on an agent's offer.
    [[nodiscard]] Key noteKey() const { return std::bit_cast<std::uintptr_t>(this); }

    Output out{*this};
};

/// Stores nothing and steers. An agent's exit is chosen once, when its offer first gets here, and kept while it waits.
class BranchBlock : public PassBlock {
public:
    template <class B>
    static void declare(Declaration<B>& d) {
        PassBlock::declare(d);
        d.omit("out");
    }

    Answer canTake(Agent& agent, Input& /*input*/) override {
        const auto* kept = agent.stay.notes.find<Choice>(noteKey());
        Output& exit = kept != nullptr ? *kept->exit : choose(agent);
        if (exit.ask(agent) == Answer::Yes) return accept(exit);
        if (kept == nullptr) agent.stay.notes.add<Choice>(context().memory(), noteKey(), exit);
        refused_ = &exit;
        return Answer::NotThisAgent;
    }

    Input* take(Agent& agent, Input& /*input*/) final { return pass(agent, *accepted_); }

    std::string obstacle(const Input& /*input*/, std::vector<const Output*>& beyond) const override {
        if (refused_ != nullptr) beyond.push_back(refused_);
        return {};
    }

protected:
    virtual Output& choose(Agent& agent) = 0;

    /// One agent moves at a time, so the take() that follows a yes is for the same agent.
    Answer accept(Output& exit) {
        accepted_ = &exit;
        return Answer::Yes;
    }

    Output* refused_ = nullptr;

private:
    struct Choice : Attachment {
        explicit Choice(Output& chosen) : exit(&chosen) {}
        Output* exit;
    };

    Output* accepted_ = nullptr;
};

}  // namespace weir
