#include "blocks.hpp"
#include "contents.hpp"
#include "joining_block.hpp"

namespace weir::grouping {
namespace {

class Assembler final : public JoiningBlock {
public:
    struct Spec : JoiningBlock::Spec {
        std::vector<Expr<double>> quantities;
        TypeName partType;
        Action onAssemble;

        void check(Checker& checker) override {
            if (quantities.empty()) checker.fault("quantities", "it needs a number for each input");
        }
    };

    static void declare(Declaration<Assembler>& d) {
        JoiningBlock::declare(d,
                              [](const BlockSpec& spec) { return static_cast<const Spec&>(spec).quantities.size(); });
        d.parameter("quantities", &Spec::quantities, "How many parts from each input go into one agent.")
            .example(Data::list({1, 2}))
            .required()
            .atLeast(1)
            .whole();
        d.parameter("agentType", &Spec::agentType, "The type of the agents that it builds; plain ones by default.");
        d.parameter("partType", &Spec::partType, "The type of the parts.");
        d.parameter("onEnter", &Spec::onEnter, "Runs as a part enters.").seesAgent("partType");
        d.parameter("onAssemble", &Spec::onAssemble, "Runs for each part, before it ends.")
            .seesAgent()
            .sees("part", Kind::Agent, "partType");
    }

    Assembler() { out.offers = Outlet::Offers::HeadOnly; }

private:
    void arrived(Agent& /*agent*/, std::size_t /*index*/) override {
        const auto& spec = specAs<Spec>();
        needed_.clear();
        for (const Expr<double>& quantity : spec.quantities) {
            const std::size_t index = needed_.size();
            if (line(index).size < needed_.emplace_back(quantity(*this))) return;
        }
        Agent& product = createFlowing(*this, spec.agentType, made_++);
        store(product, inside);
        for (std::size_t index = 0; index < needed_.size(); ++index) {
            for (auto left = static_cast<std::size_t>(needed_[index]); left > 0 && line(index).size > 0; --left) {
                Agent& part = *line(index).agents.first();
                absorb(part);
                if (spec.onAssemble) {
                    const Value shown = &part;
                    spec.onAssemble(*this, &product, &shown);
                }
                mergeInto(part, product);
            }
        }
        if (product.stay.holder == this) sendLater(product, out);
    }

    std::vector<double> needed_;
    Key made_ = 0;
};

}  // namespace

void declareAssembler(Registry& registry) {
    registry.block<Assembler>("Assembler",
                              "Builds one agent from the parts of several inputs. It inherits their units.");
}

}  // namespace weir::grouping
