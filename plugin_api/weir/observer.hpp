// The kernel's signals, as a plugin sees them. An observer must not change the model.
#pragma once

#include <array>
#include <cstdint>

#include "weir/error.hpp"

namespace weir {

class Agent;
class Block;
class Output;

enum class EngineState : std::uint8_t { Idle, Paused, Running, Finished, Error, PleaseWait };

inline const char* describe(EngineState state) {
    constexpr std::array names{"IDLE", "PAUSED", "RUNNING", "FINISHED", "ERROR", "PLEASE_WAIT"};
    return names[static_cast<std::size_t>(state)];
}

/// A step in an agent's visit to a flow block.
struct Move {
    enum class Step : std::uint8_t {
        Entered,
        Started,  ///< Work on it began.
        Left,     ///< By `exit`, or without one if the block took it out of the flow.
        Removed   ///< By a script, or because it or the block was destroyed.
    };
    Step step;
    const Agent& agent;
    const Block& block;
    const Output* exit = nullptr;
};

class Observer {
public:
    virtual void stateChanged(EngineState /*state*/) {}
    /// After the event and all that it set moving.
    virtual void eventExecuted(const Block& /*block*/) {}
    virtual void agentMoved(const Move& /*move*/) {}
    /// Once a run, while the model is still whole.
    virtual void runEnded() {}
    virtual void failed(const RunError& /*error*/) {}

protected:
    ~Observer() = default;
};

}  // namespace weir
