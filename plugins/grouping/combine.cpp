#include "blocks.hpp"
#include "contents.hpp"
#include "joining_block.hpp"

namespace weir::grouping {
namespace {

class Combine final : public JoiningBlock {
public:
    struct Spec : JoiningBlock::Spec {
        Action onCombine;
    };

    static void declare(Declaration<Combine>& d) {
        JoiningBlock::declare(d, twoInputs);
        d.parameter("onCombine", &Spec::onCombine, "Runs for each pair, before agent2 ends.")
            .sees("agent1", Kind::Agent, "agentType")
            .sees("agent2", Kind::Agent);
    }

private:
    void arrived(Agent& /*agent*/, std::size_t /*index*/) override {
        Agent* first = line(0).agents.first();
        Agent* second = line(1).agents.first();
        if (first == nullptr || second == nullptr) return;
        if (const Action& onCombine = specAs<Spec>().onCombine) {
            const std::array<Value, 2> pair{first, second};
            onCombine(*this, nullptr, pair.data());
            if (first->stay.holder != this || second->stay.holder != this) return;
        }
        absorb(*second);
        mergeInto(*second, *first);
        leaving(*first);
        sendLater(*first, out);
    }
};

}  // namespace

void declareCombine(Registry& registry) {
    registry.block<Combine>(
        "Combine", "Pairs agents in order. The one from in1 goes on, and inherits the units of the one from in2.");
}

}  // namespace weir::grouping
