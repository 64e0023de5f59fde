#include "contents.hpp"

#include "blocks.hpp"

namespace weir::grouping {
namespace {

struct Carried : Attachment {
    static constexpr Key key = keyOf("weir.grouping.carried");
    Agent* carrier = nullptr;
};

Agent& carrierOf(const Agent& member) { return *member.attachments.find<Carried>()->carrier; }

/// The holder of every carried agent. It hands on to the carrier what other plugins ask of a member.
class Carriers final : public Service, public Holder {
public:
    static constexpr Key key = keyOf("weir.grouping.carriers");

    explicit Carriers(Context& context) {
        spec_.name = "a carrier";
        install(spec_, context.top());
    }

    void suspended(Agent& member) override { carrierOf(member).suspend(); }
    void resumed(Agent& member) override { carrierOf(member).resume(); }
    void withdraw(Agent& member) override { Contents::unload(member); }
    void restartWork(Agent& member) override {
        Agent& carrier = carrierOf(member);
        if (carrier.stay.holder != nullptr) carrier.stay.holder->restartWork(carrier);
    }

private:
    BlockSpec spec_;
};

Value contentsOf(const Value& carrier) {
    Agent* agent = carrier.pointer<Agent>();
    if (agent == nullptr) fail("null has no contents");
    if (agent->context().reading() != nullptr) agent->context().read(agent->attachment<Contents>().changes);
    std::vector<Value> members;
    for (Agent* member = nullptr; (member = Contents::next(*agent, member)) != nullptr;) members.emplace_back(member);
    return List::of(std::move(members));
}

}  // namespace

void Contents::load(Agent& carrier, Agent& member) {
    constexpr int deepest = 1000;
    auto& contents = carrier.attachment<Contents>();
    const auto* inner = member.attachments.find<Contents>();
    contents.depth = std::max(contents.depth, inner != nullptr ? inner->depth + 1 : 1);
    if (contents.depth > deepest) fail("agents are nested over ", deepest, " deep");
    contents.members.pushBack(member);
    contents.changes.notify();
    member.attachment<Carried>().carrier = &carrier;
    member.stay.holder = &carrier.context().service<Carriers>();
    if (member.suspended()) carrier.suspend();
}

void Contents::unload(Agent& member) {
    Agent& carrier = carrierOf(member);
    member.unlink();
    member.stay.holder = nullptr;
    member.attachments.remove(member.context().memory(), *member.attachments.find<Carried>());
    carrier.attachments.find<Contents>()->changes.notify();
    if (member.suspended()) carrier.resume();
}

Agent* Contents::next(const Agent& carrier, const Agent* member) {
    const auto* contents = carrier.attachments.find<Contents>();
    if (contents == nullptr) return nullptr;
    return member == nullptr ? contents->members.first() : contents->members.after(*member);
}

void Contents::inheritedBy(Agent& /*agent*/, Agent& heir) {
    while (Agent* member = members.first()) {
        unload(*member);
        load(heir, *member);
    }
}

void Contents::reachedSink(Agent& /*agent*/) {
    for (Agent& member : members) member.attachments.forEach([&member](Attachment& each) { each.reachedSink(member); });
}

void Contents::destroyed(Agent& agent) {
    while (Agent* member = members.first()) {
        unload(*member);
        agent.context().retire(*member);
    }
}

void Contents::visitCarried(const std::function<void(Agent&)>& visit) const {
    for (Agent& member : members) visit(member);
}

void mergeInto(Agent& agent, Agent& heir) {
    agent.attachments.forEach([&](Attachment& attachment) { attachment.inheritedBy(agent, heir); });
    agent.context().retire(agent);
}

Agent& createFlowing(const Block& maker, const TypeName& type, Key serial) {
    if (type.agentType == nullptr) return maker.context().createFlowing();
    return *maker.context().create(*type.agentType, maker.owner(), maker.streamKey(serial), {}, true).pointer<Agent>();
}

void declareContents(Registry& registry) {
    registry.property<contentsOf>("contents", "The agents that travel inside it, in order.").returnsListOf(Kind::Agent);
}

}  // namespace weir::grouping
