#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::flow {
namespace {

class SelectOutput final : public BranchBlock {
public:
    struct Spec : BranchBlock::Spec {
        Expr<double> probability;
        Expr<bool> condition;
        void check(Checker& checker) override { checker.exactlyOneOf({"probability", "condition"}); }
    };

    static void declare(Declaration<SelectOutput>& d) {
        BranchBlock::declare(d);
        d.parameter("probability", &Spec::probability, "The chance of outT.")
            .example(0.5)
            .atLeast(0)
            .atMost(1)
            .steers();
        d.parameter("condition", &Spec::condition, "True sends the agent to outT.").steers();
        d.port("outT", &SelectOutput::yes_, "The exit for true.");
        d.port("outF", &SelectOutput::no_, "The exit for false.");
    }

private:
    void prepare() override { random_ = Random(streamKey("choice")); }

    Output& choose(Agent& agent) override {
        const auto& spec = specAs<Spec>();
        if (spec.condition) return spec.condition(*this, agent) ? yes_ : no_;
        const double probability = spec.probability(*this, agent);
        return random_.uniform() < probability ? yes_ : no_;
    }

    Output yes_{*this};
    Output no_{*this};
    Random random_;
};

}  // namespace

void declareSelectOutput(Registry& registry) {
    registry.block<SelectOutput>("SelectOutput", "Sends each agent one of two ways. It stores nothing.");
}

}  // namespace weir::flow
