#include "blocks.hpp"
#include "weir/flow_block.hpp"

namespace weir::routing {
namespace {

/// When an agent passed one TimeMeasureStart. Copies and heirs have it too.
struct Stamp final : Attachment {
    Stamp(Key start, double when) : key(start), time(when) {}

    static void put(Agent& agent, Key key, double time) {
        auto* old = agent.attachments.find<Stamp>(key);
        (old != nullptr ? *old : agent.attachments.add<Stamp>(agent.context().memory(), key, key, time)).time = time;
    }

    void copiedTo(Agent& /*agent*/, Agent& copy) override { put(copy, key, time); }
    void inheritedBy(Agent& /*agent*/, Agent& heir) override {
        const auto* own = heir.attachments.find<Stamp>(key);
        put(heir, key, own != nullptr ? std::min(own->time, time) : time);
    }

    Key key;
    double time;
};

class MeasureStart final : public PassBlock {
public:
    static constexpr const char* interfaceName = "a TimeMeasureStart";

    static void declare(Declaration<MeasureStart>& d) {
        PassBlock::declare(d);
        d.implements<MeasureStart>();
    }

    [[nodiscard]] Key stampKey() const { return stampKey_; }

private:
    void prepare() override { stampKey_ = streamKey("stamp"); }
    void passing(Agent& agent) override { Stamp::put(agent, stampKey_, now()); }

    Key stampKey_ = 0;
};

class MeasureEnd final : public PassBlock {
public:
    struct Spec : PassBlock::Spec {
        Ref<MeasureStart> start;
    };

    static void declare(Declaration<MeasureEnd>& d) {
        PassBlock::declare(d);
        d.parameter("start", &Spec::start, "The TimeMeasureStart.").required().seesAgent();
        d.statistic("duration", &MeasureEnd::duration_, "The time since the agent last passed the start.");
    }

private:
    bool measure(const Agent& agent, const MeasureStart& start) {
        const auto* stamp = agent.attachments.find<Stamp>(start.stampKey());
        if (stamp != nullptr) duration_.add(now() - stamp->time);
        return stamp != nullptr;
    }

    void passing(Agent& agent) override {
        const MeasureStart& start = specAs<Spec>().start(*this, &agent);
        if (measure(agent, start)) return;
        bool any = false;
        agent.visitCarried([&](Agent& carried) { any = measure(carried, start) || any; });
        if (!any) fail(agent.path(), " has not passed ", start.path());
    }

    Tally duration_;
};

}  // namespace

void declareTimeMeasure(Registry& registry) {
    registry.block<MeasureStart>("TimeMeasureStart", "Notes the time at which each agent passes.");
    registry.block<MeasureEnd>(
        "TimeMeasureEnd",
        "Measures the time since then; for a batch that was formed between them, that of each member.");
}

}  // namespace weir::routing
