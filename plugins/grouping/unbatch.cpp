#include "blocks.hpp"
#include "contents.hpp"

namespace weir::grouping {
namespace {

class Unbatch final : public StoringBlock {
public:
    struct Spec : StoringBlock::Spec {
        TypeName batchType;
    };

    static void declare(Declaration<Unbatch>& d) {
        StoringBlock::declare(d);
        d.parameter("batchType", &Spec::batchType,
                    "The agent type of the batches; agentType is that of their members.");
        d.parameter("onEnter", &Spec::onEnter, "Runs as a batch enters.").seesAgent("batchType");
    }

    Unbatch() { out.offers = Outlet::Offers::HeadOnly; }

    Input* take(Agent& batch, Input& /*input*/) override {
        if (!admit(batch)) return nullptr;
        Agent* last = nullptr;
        while (Agent* member = Contents::next(batch)) {
            Contents::unload(*member);
            store(*member, out.agents);
            last = member;
        }
        if (last == nullptr) return sendOn(batch, out);
        absorb(batch);
        mergeInto(batch, *last);
        out.request();
        return nullptr;
    }
};

}  // namespace

void declareUnbatch(Registry& registry) {
    registry.block<Unbatch>("Unbatch",
                            "Sends a batch's members on, in order. The last inherits the batch's own units. An agent "
                            "without contents passes.");
}

}  // namespace weir::grouping
