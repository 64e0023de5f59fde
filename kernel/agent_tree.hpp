// Creates, starts, destroys and recycles the agents of one run.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernel/huge_pages.hpp"
#include "kernel/plan.hpp"
#include "weir/population.hpp"

namespace weir {

class AgentTree : Pinned {
public:
    AgentTree(const Plan& plan, Context& context);
    ~AgentTree();

    /// The top agent, not yet built.
    Agent& allocateTop(Key key);
    /// Creates everything inside it and wires it, and runs none of the model's actions.
    void build(Agent& agent);
    void startTop() { start({}); }
    /// Runs every onDestroy, and leaves the model whole.
    void announceEnd(Agent& top);

    [[gnu::always_inline]] Agent& createFlowing() {
        Agent& agent = allocate(*plan_->plain, plainPool_);
        agent.life_ = Agent::Life::Alive;
        agent.references_ = 1;
        agent.inFlow_ = true;
        agent.bare_ = agent.type_->slots.empty();
        agent.id_ = context_->nextAgentId();
        agent.createdAt = context_->now();
        return agent;
    }
    Value create(const AgentPlan& type, Agent& creator, Key key, std::span<const Setting> settings, bool flowing);
    Agent& addTo(Population& population, std::span<const Setting> settings);

    [[gnu::always_inline]] void retire(Agent& agent) {
        if (agent.type_ != plan_->plain || agent.references_ != 1 || !agent.attachments.empty() || !agent.alive()) {
            return end(agent, Agent::Life::Retired);
        }
        if (rarely(agent.changes_ != nullptr)) clearSlots(agent);
        initialise(agent);
        context_->shelve(agent);
    }
    [[gnu::noinline]] void end(Agent& agent, Agent::Life life);
    /// Has it looked at once the action is over, and taken apart if it has ended or nothing refers to it.
    void doom(Agent& agent);

    /// Every block that exists: the tree in the order written, then those of flowing and free agents.
    void forEachBlock(Agent& top, const std::function<void(Block&)>& visit);

    /// A measure of the model's size: an agent of a type counts twice while it flows.
    [[nodiscard]] std::size_t living() const { return context_->created_ - context_->destroyed_ + typed_; }
    /// Of the agents that have been in the flow.
    [[nodiscard]] std::uint64_t destroyed() const { return context_->destroyed_; }

    /// Called for each block that goes while the run goes on, so that its statistics can be kept.
    std::function<void(Block&)> onDismantle;
    /// Called when the warm-up ends, so that those can be dropped.
    std::function<void()> onWarmUp;

private:
    struct Pool {
        struct Slab {
            std::byte* memory;
            std::size_t capacity;
            std::size_t used;
        };
        std::vector<Agent*> spare;
        std::vector<Slab> slabs;
    };

    /// How much of the two lists of newly built things belongs to an outer creation.
    struct Mark {
        std::size_t agents = 0;
        std::size_t blocks = 0;
    };

    struct Undertaker : Block {
        AgentTree* tree = nullptr;
        Task task{*this, [](Task& self) { static_cast<Undertaker&>(self.block()).tree->bury(); }};
    };

    Pool& poolOf(const AgentPlan& type) { return &type == plan_->plain ? plainPool_ : pools_[type.number]; }

    [[gnu::always_inline]] Agent& allocate(const AgentPlan& type, Pool& pool) {
        if (rarely(pool.spare.empty())) addSpare(type, pool);
        Agent& agent = *pool.spare.back();
        pool.spare.pop_back();
        if (type.values != 0) initialise(agent);
        return agent;
    }

    [[gnu::always_inline]] void recycle(Agent& agent, Pool& pool) {
        if (!agent.type_->slots.empty() || agent.changes_ != nullptr) clearSlots(agent);
        agent.life_ = Agent::Life::Unborn;
        pool.spare.push_back(&agent);
    }

    void addSpare(const AgentPlan& type, Pool& pool);
    static void initialise(Agent& agent);
    [[gnu::noinline]] static void clearSlots(Agent& agent);
    Agent& allocateIn(const AgentPlan& type, Agent* parent, const Agent::Place* place, Key key);
    Agent& buildMember(Population& population, std::span<const Setting> settings);
    static void configure(Agent& agent, const AgentPlan::Member* member, std::span<const Setting> settings);
    void start(Mark mark);
    void bury();
    void dismantle(Agent& agent);
    template <class Visit>
    void forEachCell(Visit visit, const AgentPlan* except);

    const Plan* plan_;
    Context* context_;
    Pool plainPool_;
    std::size_t typed_ = 0;  ///< Living agents that are not plain.
    std::vector<Pool> pools_;
    std::vector<Agent*> newAgents_;  ///< Inner ones first.
    std::vector<Block*> newBlocks_;  ///< In the order written.
    std::vector<Agent*> doomed_;     ///< Each entry holds a reference.
    Undertaker undertaker_;
};

}  // namespace weir
