// Message ports. Delivery is synchronous, and each kind of link is kept in the order made.
#pragma once

#include <array>
#include <typeinfo>
#include <vector>

#include "weir/declaration.hpp"

namespace weir {

/// A message of a C++ type. Scripts can pass it on, but not look into it.
class NativeMessage : public Opaque {
public:
    [[nodiscard]] virtual const std::type_info& type() const = 0;
};

template <class T>
struct Boxed final : NativeMessage {
    Boxed(T given, Memory& home) : content(std::move(given)), memory(&home) {}
    [[nodiscard]] const std::type_info& type() const override { return typeid(T); }
    void dispose() override { memory->discard(this); }
    T content;
    Memory* memory;
};

/// What a port takes in or sends out.
struct MessageType {
    TypeName script;
    const std::type_info* native = nullptr;

    [[nodiscard]] bool accepts(const Value& message) const {
        if (!script.accepts(message)) return false;
        return native == nullptr || message.pointer<NativeMessage>()->type() == *native;
    }
    [[nodiscard]] bool mayFeed(const MessageType& other) const {
        if (script.kind == Kind::Any || script.kind == Kind::Nothing || other.script.kind == Kind::Any) return true;
        return script == other.script && (native == nullptr || *native == *other.native);
    }
    [[nodiscard]] std::string describe() const {
        return native != nullptr ? concat("a C++ message (", native->name(), ")") : script.describe();
    }
};

/// One end of a link: a port, or a statechart.
class MessageEnd : Pinned {
public:
    using Endpoint = MessageEnd;
    static constexpr auto direction = PortDeclaration::Direction::Message;

    explicit MessageEnd(Block& block) : block_(&block) {}
    virtual ~MessageEnd() {
        if (links_ == nullptr || block_->context().closing()) return;
        for (const Way way : {Way::Flat, Way::Up, Way::Down, Way::Chart, Way::ChartOf}) {
            for (const Links::Entry& entry : linksOf(way).entries) {
                if (entry.peer != nullptr) entry.peer->drop(mirror(way), entry.mirrorIndex);
            }
        }
    }

    virtual void receive(const Value& message) = 0;
    [[nodiscard]] Block& block() const { return *block_; }

    /// The one message port that a block declares.
    static MessageEnd& of(Block& block) {
        const PortDeclaration* found = nullptr;
        for (const PortDeclaration& port : block.specAs().type->ports) {
            if (port.direction != direction) continue;
            if (std::exchange(found, &port) != nullptr) fail(block.path(), " has several message ports");
        }
        if (found == nullptr) fail(block.path(), " is no port or statechart");
        return *static_cast<MessageEnd*>(found->locate(block, 0));
    }

    /// `a <-> b`: picks the kind of link from where the two stand.
    static void link(MessageEnd& first, MessageEnd& second) {
        if (first.isSiblingOf(second)) return first.connect(second);
        if (first.wayDownTo(second)) return first.map(second);
        if (second.wayDownTo(first)) return second.map(first);
        first.cannotLink(second,
                         "a link joins ports of sibling agents, a port to one of an agent inside its owner, "
                         "or a port to one of its owner's statecharts");
    }

    void connect(MessageEnd& other) {
        if (!isSiblingOf(other)) cannotLink(other, "connect joins the ports of two agents in the same container");
        check(sends(), other, other.takes());
        other.check(other.sends(), *this, takes());
        join(Way::Flat, other);
    }
    void disconnect(MessageEnd& other) { part(Way::Flat, other); }

    void map(MessageEnd& other) {
        const std::optional<Way> way = wayDownTo(other);
        if (!way && other.wayDownTo(*this)) return other.map(*this);
        if (!way) cannotLink(other, "map joins a port to a port or a statechart directly inside its owner");
        check(takes(), other, other.takes());
        if (way == Way::Down) other.check(other.sends(), *this, sends());
        join(*way, other);
    }
    void unmap(MessageEnd& other) {
        for (const Way way : {Way::Down, Way::Up, Way::Chart}) part(way, other);
    }

    /// Calls `visit(peer)` for every end that this one is linked to.
    template <class Visit>
    void forEachPeer(Visit visit) {
        for (const Way way : {Way::Flat, Way::Up, Way::Down, Way::Chart, Way::ChartOf}) along(way, visit);
    }

protected:
    enum class Way : std::uint8_t { Flat, Up, Down, Chart, ChartOf };

    /// A Port block stands for its owner. A member of a C++ block stands for that block, as if it were an agent.
    enum class Stance : std::uint8_t { ForOwner, ForBlock, Statechart };
    [[nodiscard]] virtual Stance stance() const = 0;
    [[nodiscard]] virtual MessageType takes() const { return {}; }
    [[nodiscard]] virtual MessageType sends() const { return {}; }

    /// Holds back the closing of gaps while a message is on its way.
    class Delivery : Pinned {
    public:
        explicit Delivery(MessageEnd& end) : depth_(end.links_ ? ++end.links_->deliveries : unlinked_) {}
        ~Delivery() { --depth_; }

    private:
        int unlinked_ = 0;
        int& depth_;
    };

    [[nodiscard]] std::size_t linkCount(Way way) const { return links_ ? linksOf(way).entries.size() : 0; }

    /// Visits those of the first `count` links that are still there, so a new link starts with the next message.
    template <class Visit>
    [[gnu::always_inline]] void along(Way way, Visit visit, std::size_t count = SIZE_MAX) {
        for (std::size_t at = 0, end = std::min(count, linkCount(way)); at < end; ++at) {
            MessageEnd* peer = linksOf(way).entries[at].peer;
            if (peer != nullptr && peer->block_->owner().alive()) visit(*peer);
        }
    }

private:
    /// Each entry knows where its mirror is, so a link is undone at once however many the other end has.
    struct Links {
        struct Entry {
            MessageEnd* peer;
            std::size_t mirrorIndex;
        };
        std::vector<Entry> entries;
        std::size_t gaps = 0;
    };
    struct AllLinks {
        std::array<Links, 5> ways;
        int deliveries = 0;
    };

    static Way mirror(Way way) {
        constexpr std::array mirrors{Way::Flat, Way::Down, Way::Up, Way::ChartOf, Way::Chart};
        return mirrors[static_cast<std::size_t>(way)];
    }
    [[nodiscard]] Links& linksOf(Way way) const { return links_->ways[static_cast<std::size_t>(way)]; }

    /// The agent that lists the block, also when the block is one of a population.
    [[nodiscard]] const Agent& home() const { return inWrapper() ? *block_->owner().parent() : block_->owner(); }
    [[nodiscard]] bool inWrapper() const { return block_->specAs().name.empty(); }
    [[nodiscard]] const Agent* outerAgent() const { return stance() == Stance::ForOwner ? home().parent() : &home(); }

    [[nodiscard]] bool isSiblingOf(const MessageEnd& other) const {
        if (stance() == Stance::Statechart || other.stance() == Stance::Statechart || &other == this) return false;
        const bool oneOwner =
            stance() == Stance::ForOwner && other.stance() == Stance::ForOwner && &home() == &other.home();
        return !oneOwner && outerAgent() != nullptr && outerAgent() == other.outerAgent();
    }

    [[nodiscard]] std::optional<Way> wayDownTo(const MessageEnd& other) const {
        if (stance() != Stance::ForOwner || other.outerAgent() != &home()) return std::nullopt;
        return other.stance() == Stance::Statechart ? Way::Chart : Way::Down;
    }

    [[noreturn]] void cannotLink(const MessageEnd& other, const std::string& why) const {
        fail(block_->path(), " and ", other.block_->path(), " cannot be linked: ", why);
    }

    void check(const MessageType& given, const MessageEnd& other, const MessageType& wanted) const {
        if (given.mayFeed(wanted)) return;
        cannotLink(other,
                   concat("the first passes on ", given.describe(), ", and the second takes ", wanted.describe()));
    }

    /// Where `other` stands among this end's links. The shorter of the two lists is searched.
    [[nodiscard]] std::optional<std::size_t> find(Way way, const MessageEnd& other) const {
        const bool here = linkCount(way) <= other.linkCount(mirror(way));
        if (std::min(linkCount(way), other.linkCount(mirror(way))) == 0) return std::nullopt;
        const auto& entries = here ? linksOf(way).entries : other.linksOf(mirror(way)).entries;
        for (std::size_t at = 0; at < entries.size(); ++at) {
            if (entries[at].peer == (here ? &other : this)) return here ? at : entries[at].mirrorIndex;
        }
        return std::nullopt;
    }

    void join(Way way, MessageEnd& other) {
        if (find(way, other)) return;
        closeGaps(way);
        other.closeGaps(mirror(way));
        auto& mine = linksOf(way).entries;
        auto& theirs = other.linksOf(mirror(way)).entries;
        mine.push_back({&other, theirs.size()});
        theirs.push_back({this, mine.size() - 1});
    }

    void part(Way way, MessageEnd& other) {
        if (const std::optional<std::size_t> at = find(way, other)) {
            other.drop(mirror(way), linksOf(way).entries[*at].mirrorIndex);
            drop(way, *at);
        }
    }

    void drop(Way way, std::size_t at) {
        linksOf(way).entries[at].peer = nullptr;
        ++linksOf(way).gaps;
        closeGaps(way);
    }

    void closeGaps(Way way) {
        if (!links_) links_ = std::make_unique<AllLinks>();
        Links& links = linksOf(way);
        if (links_->deliveries != 0 || 2 * links.gaps <= links.entries.size()) return;
        std::erase_if(links.entries, [](const Links::Entry& entry) { return entry.peer == nullptr; });
        links.gaps = 0;
        for (std::size_t at = 0; const Links::Entry& entry : links.entries) {
            entry.peer->linksOf(mirror(way)).entries[entry.mirrorIndex].mirrorIndex = at++;
        }
    }

    Block* block_;
    std::unique_ptr<AllLinks> links_;
};

/// A port for any value. A derived class supplies the two actions, which return false to stop the message.
class MessagePort : public MessageEnd {
public:
    using MessageEnd::MessageEnd;

    /// After onSend, each up link sends the message, and then each flat link receives it.
    void send(const Value& message) {
        const Delivery delivery(*this);
        const std::size_t up = linkCount(Way::Up);
        const std::size_t flat = linkCount(Way::Flat);
        if (!passes([&] { return onSend(message); })) return;
        along(
            Way::Up, [&](MessageEnd& outer) { static_cast<MessagePort&>(outer).send(message); }, up);
        along(
            Way::Flat, [&](MessageEnd& peer) { peer.receive(message); }, flat);
    }

    /// After onReceive and the owner's onChange(), each down link receives the message, and then each statechart.
    void receive(const Value& message) final {
        const Delivery delivery(*this);
        const std::size_t down = linkCount(Way::Down);
        const std::size_t charts = linkCount(Way::Chart);
        const bool goesOn = passes([&] { return onReceive(message); });
        block().owner().onChange();
        if (!goesOn) return;
        along(
            Way::Down, [&](MessageEnd& inner) { inner.receive(message); }, down);
        along(
            Way::Chart, [&](MessageEnd& chart) { chart.receive(message); }, charts);
    }

protected:
    virtual bool onSend(const Value& /*message*/) { return true; }
    virtual bool onReceive(const Value& /*message*/) { return true; }

    static void expect(const MessageType& type, const Value& message) {
        if (type.accepts(message)) return;
        fail("it takes ", type.describe(), ", but the message is ", TypeName::of(message).describe());
    }

private:
    template <class Act>
    [[gnu::always_inline]] bool passes(Act act) {
        return block().answerFor([&] {
            block().ensurePrepared();
            block().context().guardRecursion(block());
            return act();
        });
    }
};

/// A member of a C++ block, typed by what it takes in and sends out; `void` stands for nothing. Numbers, booleans and
/// std::string travel as script values, and any other type as itself.
template <class In, class Out = In>
class Port : public MessagePort {
public:
    /// For a port that only sends.
    explicit Port(Block& block) : MessagePort(block) {}

    /// The member function takes a `const In&`.
    template <auto Method>
    Port(Block& block, Call<Method> /*method*/)
        : MessagePort(block),
          deliver_([](Block& target, const Value& message) { Call<Method>::on(target, unwrap(message)); }) {}

    template <class T = Out>
    void send(std::type_identity_t<T> message) {
        if constexpr (isScriptValue<T>) {
            MessagePort::send(Value(std::move(message)));
        } else {
            Memory& memory = block().context().memory();
            MessagePort::send(memory.make<Boxed<T>>(std::move(message), memory));
        }
    }

protected:
    virtual void deliver(const Value& message) {
        if (deliver_ != nullptr) deliver_(block(), message);
    }

    static decltype(auto) unwrap(const Value& message) {
        if constexpr (std::is_same_v<In, Value>)
            return message;
        else if constexpr (std::is_same_v<In, bool>)
            return message.boolean();
        else if constexpr (std::is_arithmetic_v<In>)
            return static_cast<In>(message.number());
        else if constexpr (std::is_same_v<In, std::string>)
            return message.text();
        else if constexpr (!std::is_void_v<In>)
            return std::as_const(message.pointer<Boxed<In>>()->content);
    }

private:
    template <class T>
    static constexpr bool isScriptValue =
        std::is_void_v<T> || std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Value>;

    template <class T>
    static MessageType typeOf() {
        if constexpr (isScriptValue<T>)
            return {{kindOf<T>()}};
        else
            return {{Kind::Object}, &typeid(T)};
    }

    [[nodiscard]] Stance stance() const override { return Stance::ForBlock; }
    [[nodiscard]] MessageType takes() const override { return typeOf<In>(); }
    [[nodiscard]] MessageType sends() const override { return typeOf<Out>(); }

    bool onReceive(const Value& message) override {
        expect(takes(), message);
        deliver(message);
        return true;
    }

    void (*deliver_)(Block&, const Value&) = nullptr;
};

}  // namespace weir
