#include <algorithm>

#include "blocks.hpp"
#include "weir/branchless.hpp"
#include "weir/flow_block.hpp"

namespace weir::flow {
namespace {

bool addsUpToOne(double total) { return std::abs(total - 1) < 1e-4; }

class SelectOutputN final : public BranchBlock {
public:
    struct Spec : BranchBlock::Spec {
        std::vector<Expr<double>> probabilities;
        std::vector<Expr<bool>> conditions;
        Expr<double> exitNumber;
        bool firstAvailable = false;
        std::vector<double> cumulative;  ///< If the probabilities are constants.

        void check(Checker& checker) override {
            if (!checker.exactlyOneOf({"probabilities", "conditions", "exitNumber", "firstAvailable"})) return;
            if (probabilities.empty() && conditions.empty() && !exitNumber && !firstAvailable) {
                return checker.fault("", "it has nothing to choose by");
            }
            if (!std::all_of(probabilities.begin(), probabilities.end(), std::mem_fn(&Script::isConstant))) return;
            double total = 0;
            for (const Expr<double>& each : probabilities) cumulative.push_back(total += each.constant.number());
            if (!probabilities.empty() && !addsUpToOne(total))
                checker.fault("probabilities", concat("they add up to ", total, ", not 1"));
        }

        static std::size_t exits(const BlockSpec& base) {
            const auto& spec = static_cast<const Spec&>(base);
            return spec.conditions.empty() ? spec.probabilities.size() : spec.conditions.size() + 1;
        }
    };

    static void declare(Declaration<SelectOutputN>& d) {
        BranchBlock::declare(d);
        d.parameter("probabilities", &Spec::probabilities, "The chance of each exit. They add up to 1.")
            .example(Data::list({0.3, 0.7}))
            .atLeast(0)
            .atMost(1)
            .steers();
        d.parameter("conditions", &Spec::conditions,
                    "The first that is true picks the exit; one more exit takes the rest.")
            .steers();
        d.parameter("exitNumber", &Spec::exitNumber, "The exit, from 1.").atLeast(1).whole().steers();
        d.parameter("firstAvailable", &Spec::firstAvailable, "The first exit that can take the agent.");
        d.port("out", &SelectOutputN::exits_, "The exits.").countedBy(Spec::exits);
    }

    Answer canTake(Agent& agent, Input& input) override {
        if (!specAs<Spec>().firstAvailable) return BranchBlock::canTake(agent, input);
        Answer refusal = Answer::No;
        for (std::size_t at = 0; at < exits_.size(); ++at) {
            const Answer answer = exits_[at].ask(agent);
            if (answer == Answer::Yes) return accept(exits_[at]);
            if (answer == Answer::NotThisAgent) refusal = answer;
        }
        return refusal;
    }

    std::string obstacle(const Input& input, std::vector<const Output*>& beyond) const override {
        return specAs<Spec>().firstAvailable ? "has no exit that is free" : BranchBlock::obstacle(input, beyond);
    }

private:
    void prepare() override { random_ = Random(streamKey("choice")); }

    Output& choose(Agent& agent) override {
        const double number = exitNumberFor(agent);
        if (number > static_cast<double>(exits_.size())) fail("it chose exit ", number, ", but has ", exits_.size());
        return exits_[static_cast<std::size_t>(number) - 1];
    }

    double exitNumberFor(Agent& agent) {
        const auto& spec = specAs<Spec>();
        if (spec.exitNumber) return spec.exitNumber(*this, agent);
        if (!spec.cumulative.empty()) return draw(spec.cumulative);
        if (spec.probabilities.empty()) {
            const auto holds = [&](const Expr<bool>& condition) { return condition(*this, agent); };
            return static_cast<double>(std::find_if(spec.conditions.begin(), spec.conditions.end(), holds) -
                                       spec.conditions.begin() + 1);
        }
        double total = 0;
        cumulative_.clear();
        for (const Expr<double>& each : spec.probabilities) cumulative_.push_back(total += each(*this, agent));
        if (!addsUpToOne(total)) fail("the probabilities add up to ", total, ", not 1");
        return draw(cumulative_);
    }

    double draw(const std::vector<double>& cumulative) {
        const double share = random_.uniform() * cumulative.back();
        const std::size_t exit =
            partitionPoint(cumulative.size() - 1, [&](std::size_t at) { return cumulative[at] <= share; });
        return static_cast<double>(static_cast<std::int64_t>(exit) + 1);
    }

    PortArray<Output> exits_{*this};
    Random random_;
    std::vector<double> cumulative_;
};

}  // namespace

void declareSelectOutputN(Registry& registry) {
    registry.block<SelectOutputN>("SelectOutputN", "Sends each agent one of several ways. It stores nothing.");
}

}  // namespace weir::flow
