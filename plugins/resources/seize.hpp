// Waiting for units. Seize passes the agent on with them, and Service works with them first.
#pragma once

#include "line.hpp"
#include "pool.hpp"
#include "weir/waiting_block.hpp"
#include "weir/watch.hpp"

namespace weir::resources {

struct NeedRecord : Record {
    Ref<Pool> pool;
    Expr<double> quantity;

    static void declare(Fields<NeedRecord>& d) {
        d.parameter("pool", &NeedRecord::pool, "A pool.").required().seesAgent();
        d.parameter("quantity", &NeedRecord::quantity, "Its units.")
            .byDefault(1)
            .atLeast(0)
            .finite()
            .whole()
            .seesAgent();
    }
};

class Seize : public WaitingBlock, Client {
public:
    struct Spec : WaitingBlock::Spec {
        Ref<Pool> pool;
        Expr<double> quantity;
        std::vector<std::vector<NeedRecord>> resourceSets;
        Expr<double> priority;
        Expr<bool> preempt;
        WhenPreempted whenPreempted = WhenPreempted::Resume;
        Expr<double> queueCapacity;
        Action onSeize;
        bool needsAreFixed = false;  ///< The same for every agent, all through a run.
        void check(Checker& checker) override;
    };

    template <class B>
    static void declare(Declaration<B>& d) {
        WaitingBlock::declare(d);
        d.parameter("pool", &Spec::pool, "The pool, or an expression that gives one.").example("helper").seesAgent();
        d.parameter("quantity", &Spec::quantity, "How many of its units.")
            .onlyWith("pool")
            .byDefault(1)
            .atLeast(0)
            .finite()
            .whole()
            .seesAgent();
        d.parameter(
            "resourceSets", &Spec::resourceSets,
            "Alternatives, each a list of pools and quantities that is taken whole. The first that is free is taken.");
        d.parameter("priority", &Spec::priority, "Larger is served first.").byDefault(0).seesAgent();
        d.parameter("preempt", &Spec::preempt, "It may take units from lower priorities.").byDefault(false).seesAgent();
        d.parameter("whenPreempted", &Spec::whenPreempted,
                    "What an agent does when units that it got here are taken away.")
            .oneOf({"RESUME", "RESTART", "LEAVE", "NEVER"});
        d.parameter("queueCapacity", &Spec::queueCapacity, "How many can wait.")
            .byDefault(infinity)
            .atLeast(0)
            .whole()
            .atStart();
        d.parameter("onSeize", &Spec::onSeize, "Runs when an agent gets its units.").seesAgent();
        d.port("outPreempted", &Seize::outPreempted_, "Under LEAVE, agents that lose their units leave here.")
            .onlyWith("whenPreempted", {"LEAVE"});
        d.statistic("length", &Seize::waiting_, "The agents that wait for units.");
        d.statistic("wait", &Seize::wait, "Until an agent is first served, or is gone.");
    }

    void start() override;
    Input* take(Agent& agent, Input& input) override;
    void visitAgents(const std::function<bool(Agent&)>& visit) const override;
    void remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const override;
    void addDependencies(std::vector<Dependency>& dependencies) const override;
    std::string obstacle(const Input& /*input*/, std::vector<const Output*>& /*beyond*/) const override {
        return queueCapacity_ == 0 ? "lets nobody wait, and cannot get the units" : "is full";
    }
    [[nodiscard]] const Line& line() const { return line_; }

protected:
    static constexpr std::uint8_t awaitingUnits = 1;
    static constexpr std::uint8_t served = 2;

    /// These two return whether the agent has its units, and is still here after onSeize.
    bool enter(Agent& agent);
    bool beginAfterWait(Agent& agent);
    /// All that leaving takes while the block is quiet. Nobody asks for the history of its size.
    void leaveQuietly(Agent& agent) {
        occupancy.correct(size() - 1);
        agent.unlink();
        agent.stay.holder = nullptr;
        countExit();
    }
    /// The agent, which is in this block, is about to be sent to outPreempted.
    virtual void interrupt(Agent& /*agent*/) {}
    void leaving(Agent& agent) override;
    void giveBackOwn(Agent& agent);
    /// Null unless this block asks for units of just one pool, and the agent has had them last.
    [[nodiscard]] Share* onlyShareOf(const Agent& agent) const {
        Share* share = onlyPoolsOwner_ != nullptr ? agent.attachments.find<Share>() : nullptr;
        return share != nullptr && share->terms.client == this ? share : nullptr;
    }
    [[nodiscard]] double waitingCount() const { return waiting_.value(); }
    [[nodiscard]] std::string awaiting() const override { return "the units that were taken away"; }

private:
    /// What an agent asks for, kept while it is on offer to a full block so that nothing is drawn twice.
    struct Asking : Attachment {
        explicit Asking(Memory& memory) : needs(&memory), pools(&memory) {}
        std::pmr::vector<Need> needs;
        std::pmr::vector<Value> pools;
        double priority = 0;
        bool preempts = false;
    };

    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }
    [[nodiscard]] Key noteKey() const { return std::bit_cast<std::uintptr_t>(this); }
    void prepare() override;
    /// These leave the terms in terms_, and the last two the needs in needs_.
    void setTerms(Agent& agent, double priority);
    void evaluateTerms(Agent& agent);
    void evaluateRequest(Agent& agent);
    void recall(Agent& agent, const Asking& asking);
    [[nodiscard]] bool hasFixedNeeds() const;
    Answer canPassWithoutWaiting(Agent& agent) override;
    void poolsChanged();
    bool enterInFull(Agent& agent);
    template <class Needs>
    bool ask(Agent& agent, const Needs& needs);
    void changeWaiting(double change);
    void endWait(Agent& agent);
    void stopWaiting(Agent& agent);
    void givingUp(Agent& agent) override { stopWaiting(agent); }
    bool begin(Agent& agent);
    void granted(Request& request) override;
    void expel(Agent& agent) override;
    Block& asBlock() override { return *this; }

    Outlet outPreempted_{*this};
    Line line_;
    DrawsAtHand priorities_;
    Level waiting_;
    double queueCapacity_ = infinity;
    Terms terms_{};  ///< Of the agent that is asking. No other does meanwhile, since none moves during an action.
    bool constantTerms_ = false;
    std::vector<Need> needs_;
    std::vector<Value> fixedPools_;          ///< The owners of the pools in needs_, if those are fixed.
    const Agent* onlyPoolsOwner_ = nullptr;  ///< If they are single too.
    Need onlyNeed_{};
    std::vector<Value> awaitedPools_;  ///< Of the agents that it has refused.
    Watch poolWatch_{*this, call<&Seize::poolsChanged>, Watch::Interest::Waiting};
};

}  // namespace weir::resources
