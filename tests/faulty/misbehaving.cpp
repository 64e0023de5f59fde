#include <atomic>
#include <stdexcept>

#include "weir/flow_block.hpp"
#include "weir/plugin.hpp"
#include "weir/timed_block.hpp"

namespace {

class Thrower final : public weir::PassBlock {
    void passing(weir::Agent& /*agent*/) override { throw std::runtime_error("out of toner"); }
};

class Unrepeatable final : public weir::TimedBlock {
    double duration(weir::Agent& /*agent*/) override {
        static std::atomic<int> calls;
        return 1 + ++calls / 1000.0;
    }
};

class Loser final : public weir::PassBlock {
    weir::Input* take(weir::Agent& /*agent*/, weir::Input& /*input*/) override { return nullptr; }
};

}  // namespace

WEIR_PLUGIN(registry) {
    registry.block<Thrower>("Thrower", "Throws.");
    registry.block<Unrepeatable>("Unrepeatable", "Keeps state that outlives a run.");
    registry.block<Loser>("Loser", "Forgets the agents that it takes.");
}
