#include "blocks.hpp"

namespace weir::events {
namespace {

class DynamicEvent final : public Block {
public:
    struct Spec : BlockSpec {
        TypeName valueType;
        Action action;
    };

    static void declare(Declaration<DynamicEvent>& d) {
        d.parameter("valueType", &Spec::valueType, "The type of `value`, whose members the action can then use.");
        d.parameter("action", &Spec::action, "Runs for each event.").sees("value", Kind::Any, "valueType");
        d.function<&DynamicEvent::schedule>("schedule", {"dt"}, "Adds an event after dt.");
        d.function<&DynamicEvent::scheduleWith>("schedule", {"dt", "value"}, "The same, with a value for the action.");
    }

    ~DynamicEvent() override {
        while (!kept_.empty()) {
            Kept& kept = kept_.popFront();
            context().cancel(kept.ticket);
            context().memory().discard(&kept);
        }
    }

    [[gnu::always_inline]] void schedule(double delay) { add(delay, {}); }

    void scheduleWith(double delay, Value value) {
        const TypeName& type = specAs<Spec>().valueType;
        if (!type.accepts(value))
            fail(path(), " takes ", type.describe(), ", but the value is ", TypeName::of(value).describe());
        add(delay, std::move(value));
    }

private:
    struct Kept : Link {
        Ticket ticket = Ticket::None;
        Value value;
    };

    void prepare() override {
        const Agent* agent = &owner();
        while (agent->place() != nullptr && !agent->place()->inPopulation) agent = agent->parent();
        permanent_ = agent == &context().top();
    }

    /// An event needs a record only if it may have to be cancelled, or its value released.
    [[gnu::always_inline]] void add(double delay, Value value) {
        if (!(delay >= 0)) fail("cannot schedule an event after a delay of ", delay);
        if (permanent_ && !value.counted()) {
            context().schedule(bare_, now() + delay, value.bits(), Rank::Ordinary);
        } else if (delay < infinity) {
            auto* kept = context().memory().make<Kept>();
            kept_.pushBack(*kept);
            kept->value = std::move(value);
            kept->ticket =
                context().schedule(recorded_, now() + delay, std::bit_cast<std::uint64_t>(kept), Rank::Ordinary);
        }
    }

    static void fireBare(Block& block, std::uint64_t bits) {
        const Value value = Value::fromUncountedBits(bits);
        block.specAs<Spec>().action(block, nullptr, &value);
    }

    static void fireRecorded(Block& block, std::uint64_t payload) {
        auto* kept = std::bit_cast<Kept*>(payload);
        const Value value = std::move(kept->value);
        kept->unlink();
        block.context().memory().discard(kept);
        block.specAs<Spec>().action(block, nullptr, &value);
    }

    bool permanent_ = false;  ///< Its owner lasts as long as the run.
    Handler bare_{fireBare, this};
    Handler recorded_{fireRecorded, this};
    Chain<Kept> kept_;
};

}  // namespace

void declareDynamicEvent(Registry& registry) {
    registry.block<DynamicEvent>("DynamicEvent", "Events that scripts schedule. Any number may be pending.");
}

}  // namespace weir::events
