#include "blocks.hpp"
#include "contents.hpp"

namespace weir::grouping {
namespace {

class Batch final : public StoringBlock {
public:
    struct Spec : StoringBlock::Spec {
        Expr<double> batchSize;
        Expr<double> timeout;
        bool permanent = false;
        TypeName batchType;
    };

    static void declare(Declaration<Batch>& d) {
        StoringBlock::declare(d);
        d.parameter("batchSize", &Spec::batchSize, "The members of a full batch. Evaluated when its first arrives.")
            .example(3)
            .required()
            .atLeast(1)
            .whole()
            .seesAgent();
        d.parameter("timeout", &Spec::timeout, "So long after its first member arrived, a part batch leaves.")
            .atLeast(0)
            .seesAgent();
        d.parameter("permanent", &Spec::permanent, "The members end here, and the batch inherits their units.");
        d.parameter("batchType", &Spec::batchType, "The agent type of the batches; plain by default.");
        d.parameter("onAtExit", &Spec::onAtExit, "Runs once, when a batch is first offered.").seesAgent("batchType");
        d.parameter("onExit", &Spec::onExit, "Runs as a batch leaves.").runsAtMove("out").seesAgent("batchType");
        d.function<&Batch::release>("release", {}, "Sends the members that wait on as a part batch, if there are any.");
        d.statistic("wait", &Batch::wait_, "How long members waited for their batch to form.");
    }

    Batch() { out.offers = Outlet::Offers::HeadOnly; }

    Input* take(Agent& agent, Input& /*input*/) override {
        if (!admit(agent)) return nullptr;
        agent.stage = member;
        if (++members_ == 1) {
            wanted_ = spec().batchSize(*this, agent);
            if (spec().timeout) timer_.startIn(spec().timeout(*this, agent), Rank::GiveUp);
        }
        if (members_ >= wanted_) form();
        return nullptr;
    }

    void release() { releasing_.request(); }

private:
    static constexpr std::uint8_t member = 1;

    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }
    [[nodiscard]] std::string awaiting() const override { return concat("a batch of ", wanted_, " to fill"); }

    void leaving(Agent& agent) override {
        if (agent.stage != member) return;
        wait_.add(now() - agent.stay.enteredAt);
        if (--members_ == 0) timer_.cancel();
    }

    void form() {
        if (inside.empty()) return;
        Agent& batch = createFlowing(*this, spec().batchType, made_++);
        while (Agent* each = inside.first()) {
            absorb(*each);
            spec().permanent ? mergeInto(*each, batch) : Contents::load(batch, *each);
        }
        store(batch, inside);
        sendLater(batch, out);
    }

    double members_ = 0;
    double wanted_ = 0;
    Key made_ = 0;
    Tally wait_;
    Timer timer_{*this, call<&Batch::form>};
    Deferred releasing_{*this, call<&Batch::form>};
};

}  // namespace

void declareBatch(Registry& registry) {
    registry.block<Batch>(
        "Batch", "Gathers agents into a new one, whose `contents` they are. It counts the batches that leave.");
}

}  // namespace weir::grouping
