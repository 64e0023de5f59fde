#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::routing {
namespace {

class AreaStart final : public PassBlock {
public:
    static constexpr const char* interfaceName = "a RestrictedAreaStart";

    struct Spec : PassBlock::Spec {
        Expr<double> capacity;
    };

    static void declare(Declaration<AreaStart>& d) {
        PassBlock::declare(d);
        d.implements<AreaStart>();
        d.parameter("capacity", &Spec::capacity, "The most agents in the area.")
            .byDefault(infinity)
            .atLeast(0)
            .whole()
            .atStart();
        d.function<&AreaStart::agentsInside>("agentsInside", {}, "The agents in the area.");
        d.statistic("inside", &AreaStart::inside_, "The agents in the area.");
        d.status(&AreaStart::status);
    }

    [[nodiscard]] double agentsInside() const { return inside_.value(); }

    /// Frees all the places that an agent has in this area.
    void letOut(Agent& agent) {
        while (auto* place = agent.attachments.find<Place>(noteKey()))
            agent.attachments.remove(context().memory(), *place);
    }

    std::string obstacle(const Input& input, std::vector<const Output*>& beyond) const override {
        return in.closed() ? "has a full area" : PassBlock::obstacle(input, beyond);
    }

    void addDependencies(std::vector<Dependency>& dependencies) const override {
        if (!in.closed()) return;
        for (const Place& place : places_) {
            if (place.agent->stay.holder == nullptr) return dependencies.clear();
            dependencies.push_back({Dependency::Form::HeldBy, place.agent, place.agent->stay.holder});
        }
    }

private:
    struct Place final : Attachment, Link {
        Place(AreaStart& start, Agent& holder) : area(&start), agent(&holder) {
            start.places_.pushBack(*this);
            start.count(1);
        }
        ~Place() override {
            if (!linked()) return;
            unlink();
            if (!agent->context().closing()) area.pointer<AreaStart>()->count(-1);
        }
        void inheritedBy(Agent& /*agent*/, Agent& heir) override {
            if (linked()) area.pointer<AreaStart>()->admit(heir);
        }

        Value area;
        Agent* agent;
    };

    [[nodiscard]] std::string status() const { return concat(agentsInside(), " inside"); }

    void prepare() override {
        capacity_ = specAs<Spec>().capacity(*this);
        count(0);
    }

    void passing(Agent& agent) override { admit(agent); }
    void admit(Agent& agent) { agent.attachments.add<Place>(context().memory(), noteKey(), *this, agent); }

    void count(double change) {
        inside_.add(now(), change);
        changed();
        if (inside_.value() >= capacity_) return in.close();
        if (in.closed()) relent();
    }

    double capacity_ = infinity;
    Level inside_;
    Chain<Place> places_;
};

class AreaEnd final : public PassBlock {
public:
    struct Spec : PassBlock::Spec {
        Ref<AreaStart> start;
    };

    static void declare(Declaration<AreaEnd>& d) {
        PassBlock::declare(d);
        d.parameter("start", &Spec::start, "The area's RestrictedAreaStart.").required().seesAgent();
    }

private:
    void passing(Agent& agent) override {
        AreaStart& start = specAs<Spec>().start(*this, &agent);
        start.letOut(agent);
        agent.visitCarried([&start](Agent& carried) { start.letOut(carried); });
    }
};

}  // namespace

void declareRestrictedArea(Registry& registry) {
    registry.block<AreaStart>(
        "RestrictedAreaStart",
        "Lets a limited number of agents into an area. One that is destroyed inside frees its place.");
    registry.block<AreaEnd>("RestrictedAreaEnd", "Frees the places of an agent and of those that it carries.");
}

}  // namespace weir::routing
