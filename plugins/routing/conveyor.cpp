#include "blocks.hpp"
#include "weir/lookahead.hpp"
#include "weir/storing_block.hpp"

namespace weir::routing {
namespace {

/// It keeps no positions. An agent reaches the end when it has had the time to travel, and its predecessor has had the
/// time to clear the way, both on a clock that stands still with the belt.
class Conveyor final : public StoringBlock {
public:
    struct Spec : StoringBlock::Spec {
        Expr<double> length;
        Expr<double> speed;
        Expr<double> agentLength;
        bool accumulating = true;

        void check(Checker& checker) override {
            if (length.isConstant() && agentLength.isConstant() &&
                agentLength.constant.number() > length.constant.number()) {
                checker.fault("agentLength", "it is more than the conveyor's length, so no agent would fit");
            }
        }
    };

    static void declare(Declaration<Conveyor>& d) {
        StoringBlock::declare(d);
        d.parameter("length", &Spec::length, "In any unit of length.").required().atLeast(0).finite().atStart();
        d.parameter("speed", &Spec::speed, "Length per unit of time.").required().positive().finite().atStart();
        d.parameter("agentLength", &Spec::agentLength,
                    "The room that each agent takes, which sets the spacing and the capacity.")
            .byDefault(0)
            .atLeast(0)
            .atStart();
        d.parameter("accumulating", &Spec::accumulating,
                    "Agents close up behind one that cannot leave; true by default. If false, the belt stops.");
        d.statistic("utilization", &Conveyor::utilization, "The mean size over the capacity, if agents have a length.");
    }

    Conveyor() { out.offers = Outlet::Offers::HeadOnly; }

    Input* take(Agent& agent, Input& /*input*/) override {
        lastEntry_ = beltTime();
        agent.stay.figure = lastEntry_;
        if (size() > longLine) lookahead_.joins(agent);
        if (admit(agent)) report(Move::Step::Started, agent);
        plan();
        return nullptr;
    }

    /// A suspended agent's travel is frozen, so the whole belt waits for it.
    void suspended(Agent& agent) override {
        agent.stage = frozen;
        ++frozenAgents_;
        plan();
        StoringBlock::suspended(agent);
    }
    void resumed(Agent& agent) override {
        leaving(agent);
        StoringBlock::resumed(agent);
    }

    void withdraw(Agent& agent) override {
        if (spacing_ > 0) keepGapBehind(agent);
        StoringBlock::withdraw(agent);
    }

private:
    static constexpr std::uint8_t frozen = 1;

    [[nodiscard]] double utilization() const {
        return places_ < infinity ? occupancy.summary(now()).mean() / places_ : missing;
    }
    [[nodiscard]] std::string awaiting() const override { return "the belt to move on"; }
    [[nodiscard]] double beltTime() const { return (stopped_ ? stoppedAt_ : now()) - stoppedFor_; }

    void prepare() override {
        StoringBlock::prepare();
        const auto& spec = specAs<Spec>();
        const double length = spec.length(*this);
        const double speed = spec.speed(*this);
        const double room = spec.agentLength(*this);
        if (room > length) fail("its agentLength is more than its length");
        travel_ = length / speed;
        spacing_ = room / speed;
        places_ = room > 0 ? std::floor(length / room * (1 + 1e-12)) : infinity;
    }

    void leaving(Agent& agent) override {
        if (std::exchange(agent.stage, 0) == frozen)
            --frozenAgents_;
        else if (&agent == out.agents.first() || &agent == arriving_)
            lastExit_ = beltTime();
        replan_.request(Phase::Refill);
    }

    /// The next agent may have been held up behind this one, and still has to travel from where it stands.
    void keepGapBehind(const Agent& removed) {
        double atEnd = std::max(beltTime(), lastExit_ + spacing_) - spacing_;
        const Agent* previous = nullptr;
        visitAgents([&](Agent& agent) {
            atEnd = std::max(agent.stay.figure + travel_, atEnd + spacing_);
            if (std::exchange(previous, &agent) != &removed) return true;
            agent.stay.figure = atEnd - travel_;
            return false;
        });
    }

    void plan() {
        const bool stops = frozenAgents_ > 0 || (!specAs<Spec>().accumulating && !out.agents.empty());
        if (stops && !stopped_) stoppedAt_ = now();
        if (!stops && stopped_) stoppedFor_ += now() - stoppedAt_;
        stopped_ = stops;

        const auto setFor = [this](Timer& timer, double onBelt) {
            const double time = std::max(now(), onBelt + stoppedFor_);
            if (!timer.active() || timer.due() != time) timer.startAt(time);
        };
        const bool headWaits = !out.agents.empty() && spacing_ > 0;
        if (stopped_ || inside.empty() || headWaits) {
            arrival_.cancel();
        } else {
            setFor(arrival_, std::max(inside.first()->stay.figure + travel_, lastExit_ + spacing_));
        }

        // The allowance keeps rounding from turning away an agent that comes just in time.
        const double clearAt = lastEntry_ + spacing_ * (1 - 1e-9);
        const bool hasPlace = !stopped_ && size() < places_;
        if (hasPlace && clearAt + stoppedFor_ <= now()) return entrance_.cancel(), in.reopen();
        in.close();
        hasPlace ? setFor(entrance_, lastEntry_ + spacing_) : entrance_.cancel();
    }

    void arrive() {
        replan_.request(Phase::Refill);
        if (inside.empty()) return;
        if (size() > longLine) lookahead_.serves(inside.front());
        sendNow(*(arriving_ = inside.first()), out);
        arriving_ = nullptr;
    }

    double travel_ = 0;
    double spacing_ = 0;
    double places_ = infinity;
    double lastEntry_ = -infinity;
    double lastExit_ = -infinity;
    Agent* arriving_ = nullptr;
    bool stopped_ = false;
    double stoppedAt_ = 0;
    double stoppedFor_ = 0;
    int frozenAgents_ = 0;
    Lookahead lookahead_;
    Timer arrival_{*this, call<&Conveyor::arrive>};
    Timer entrance_{*this, call<&Conveyor::plan>};
    Deferred replan_{*this, call<&Conveyor::plan>};
};

}  // namespace

void declareConveyor(Registry& registry) {
    registry.block<Conveyor>("Conveyor", "Carries agents in order, at a speed and a spacing.");
}

}  // namespace weir::routing
