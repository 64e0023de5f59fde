#include "allocation.hpp"
#include "blocks.hpp"
#include "pool.hpp"
#include "weir/flow_block.hpp"

namespace weir::resources {
namespace {

class Release final : public PassBlock {
public:
    struct Spec : PassBlock::Spec {
        Ref<Pool> pool;
        Expr<double> quantity;
    };

    static void declare(Declaration<Release>& d) {
        PassBlock::declare(d);
        d.parameter("pool", &Spec::pool, "The pool whose units it gives back; by default, all pools.").seesAgent();
        d.parameter("quantity", &Spec::quantity, "How many units, the latest seized first; by default, all.")
            .atLeast(0)
            .whole()
            .seesAgent();
    }

private:
    [[gnu::flatten]] void passing(Agent& agent) override {
        const auto& spec = specAs<Spec>();
        const Pool* pool = spec.pool ? &spec.pool(*this, &agent) : nullptr;
        const double wanted = spec.quantity ? spec.quantity(*this, agent) : infinity;
        double released = 0;
        agent.attachments.forEachOf<Share>([&](Share& share) {
            if (released >= wanted || (pool != nullptr && share.pool != pool)) return;
            const double quantity = std::min(wanted - released, share.quantity);
            released += quantity;
            if (quantity == share.quantity) return giveBack(share, agent.attachments);
            share.pool->takeBack(share, quantity);
            share.pool->reconsider();
        });
        if (released > 0 && released < wanted && wanted < infinity)
            fail(agent.path(), " cannot release ", wanted, " units: it holds ", released);
    }
};

}  // namespace

void declareRelease(Registry& registry) {
    registry.block<Release>("Release", "Gives back an agent's units as it passes. It stores nothing.");
}

}  // namespace weir::resources
