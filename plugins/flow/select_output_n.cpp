#include <algorithm>

#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::flow {
namespace {

bool addsUpToOne(double total) { return std::abs(total - 1) < 1e-4; }

/// The exit into whose part of the running totals a uniform number falls. It is known not to be before `exit`.
std::size_t exitFor(double uniform, const std::vector<double>& cumulative, std::size_t exit) {
    const double share = uniform * cumulative.back();
    while (rarely(cumulative[exit] <= share) && exit + 1 < cumulative.size()) ++exit;
    return exit;
}

class SelectOutputN final : public BranchBlock {
public:
    struct Spec : BranchBlock::Spec {
        std::vector<Expr<double>> probabilities;
        std::vector<Expr<bool>> conditions;
        Expr<double> exitNumber;
        bool firstAvailable = false;
        std::vector<double> cumulative;  ///< If the probabilities are constants.
        /// Then also the first exit for each of many equal parts of the uniform numbers, which spares a search.
        std::vector<std::uint32_t> guide;

        void check(Checker& checker) override {
            if (!checker.exactlyOneOf({"probabilities", "conditions", "exitNumber", "firstAvailable"})) return;
            if (probabilities.empty() && conditions.empty() && !exitNumber && !firstAvailable) {
                return checker.fault("", "it has nothing to choose by");
            }
            if (probabilities.empty() || !std::ranges::all_of(probabilities, &Script::isConstant)) return;
            double total = 0;
            for (const Expr<double>& each : probabilities) cumulative.push_back(total += each.constant.number());
            if (!addsUpToOne(total)) checker.fault("probabilities", concat("they add up to ", total, ", not 1"));
            // With a power of two, the parts' bounds are exact.
            const std::size_t parts = std::bit_ceil(16 * cumulative.size());
            for (std::size_t exit = 0; guide.size() < parts; guide.push_back(exit))
                exit = exitFor(static_cast<double>(guide.size()) / static_cast<double>(parts), cumulative, exit);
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
        const auto& spec = specAs<Spec>();
        const std::size_t exit = spec.guide.empty() ? evaluateExit(agent) : drawExit(spec);
        if (rarely(exit >= exits_.size())) refuseExit(static_cast<double>(exit + 1));
        return exits_[exit];
    }

    std::size_t drawExit(const Spec& spec) {
        const double uniform = random_.uniform();
        const auto part = static_cast<std::int64_t>(uniform * static_cast<double>(std::ssize(spec.guide)));
        return exitFor(uniform, spec.cumulative, spec.guide[part]);
    }

    [[gnu::noinline]] std::size_t evaluateExit(Agent& agent) {
        const auto& spec = specAs<Spec>();
        if (spec.exitNumber) {
            const double number = spec.exitNumber(*this, agent);
            if (number > static_cast<double>(exits_.size())) refuseExit(number);
            return static_cast<std::int64_t>(number) - 1;
        }
        if (spec.probabilities.empty()) {
            const auto holds = [&](const Expr<bool>& condition) { return condition(*this, agent); };
            return std::ranges::find_if(spec.conditions, holds) - spec.conditions.begin();
        }
        double total = 0;
        cumulative_.clear();
        for (const Expr<double>& each : spec.probabilities) cumulative_.push_back(total += each(*this, agent));
        if (!addsUpToOne(total)) fail("the probabilities add up to ", total, ", not 1");
        return exitFor(random_.uniform(), cumulative_, 0);
    }

    [[noreturn]] void refuseExit(double number) const { fail("it chose exit ", number, ", but has ", exits_.size()); }

    PortArray<Output> exits_{*this};
    Random random_;
    std::vector<double> cumulative_;
};

}  // namespace

void declareSelectOutputN(Registry& registry) {
    registry.block<SelectOutputN>("SelectOutputN", "Sends each agent one of several ways. It stores nothing.");
}

}  // namespace weir::flow
