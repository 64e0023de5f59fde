// A checked model with every name resolved. It never changes, and any number of runs can share it.
#pragma once

#include <deque>
#include <vector>

#include "weir/declaration.hpp"
#include "weir/engine.hpp"

namespace weir {

/// How to build the agents of one type. Each is one piece of memory: header, slots, blocks, random streams.
struct AgentPlan : AgentType {
    /// Evaluated in the container, with the new agent's index as its one argument.
    struct Argument {
        std::size_t slot;
        Expr<Value> value;
    };

    /// A block, an inner agent or a population.
    struct Member : Agent::Place {
        const BlockSpec* spec = nullptr;  ///< A block has these two.
        std::size_t offset = 0;
        const AgentPlan* type = nullptr;
        Expr<double> count;
        std::vector<Argument> arguments;
        Key key = 0;
    };

    struct StreamPlace {
        std::size_t offset;
        Key key;
        bool inBulk = false;
    };

    std::size_t number = 0;  ///< Its place in Plan::types.
    std::size_t bytes = sizeof(Agent);
    std::vector<Member> members;
    std::vector<StreamPlace> streams;
    BlockSpec self;  ///< Stands in for a block while the agent's own actions run.
    Action wire;
    Action onCreate;
    Action onStartup;
    Action onDestroy;
};

struct Plan {
    std::deque<AgentPlan> types;
    const AgentPlan* top = nullptr;
    const AgentPlan* plain = nullptr;  ///< Flowing agents that have only the model's attributes.
};

inline const AgentPlan& planOf(const Agent& agent) { return static_cast<const AgentPlan&>(agent.type()); }

/// The block on whose behalf an agent's own scripts run.
class StandIn final : public Block {
public:
    explicit StandIn(Agent& agent) { install(planOf(agent).self, agent); }
};

}  // namespace weir
