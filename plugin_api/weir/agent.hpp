// Agents: the things that flow, the members of populations, messages, and the model itself.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "weir/context.hpp"

namespace weir {

class Code;
class Holder;

/// What all agents of one type share. Part of the plan.
struct AgentType {
    /// An attribute, a parameter, a variable, or the reference to an inner agent or population.
    struct Slot {
        std::string name;
        Kind kind = Kind::Any;
        Value initial;
    };

    [[nodiscard]] std::span<const Slot> parameters() const {
        return std::span(slots).subspan(attributes, firstVariable - attributes);
    }

    std::string name;
    std::vector<Slot> slots;     ///< The model's attributes come first, in every type.
    std::size_t attributes = 0;  ///< How many those are.
    std::size_t values = 0;      ///< How many are attributes, parameters or variables.
    std::size_t firstVariable = 0;
    std::vector<const Code*> bindings;  ///< What the handles of a type built in C++ stand for.
};

/// Typed data that a plugin hangs on an agent. A derived class has `static constexpr Key key`.
class Attachment : Pinned {
public:
    virtual ~Attachment() = default;

    /// `copy` was split off from the agent.
    virtual void copiedTo(Agent& /*agent*/, Agent& /*copy*/) {}
    /// The agent ends as a part of `heir`, which goes on.
    virtual void inheritedBy(Agent& /*agent*/, Agent& /*heir*/) {}
    /// The agent has come to the end of the flow. This may fail the run.
    virtual void reachedSink(Agent& /*agent*/) {}
    /// The agent is gone, while the run goes on.
    virtual void destroyed(Agent& /*agent*/) {}
    /// Calls `visit` for the agents that travel inside this one.
    virtual void visitCarried(const std::function<void(Agent&)>& /*visit*/) const {}

private:
    friend class Attachments;
    Attachment* next_ = nullptr;
    Key key_ = 0;
    std::size_t bytes_ = 0;
};

/// A short list of attachments, in the run's memory.
class Attachments {
public:
    [[nodiscard]] bool empty() const { return first_ == nullptr; }
    /// Zero if empty; see FlowBlock::quiet().
    [[nodiscard]] std::uintptr_t mark() const { return std::bit_cast<std::uintptr_t>(first_); }

    template <class T>
    [[nodiscard]] T* find(Key key = T::key) const {
        return findIf<T>([](const T& /*any*/) { return true; }, key);
    }

    /// Several may have one key. The newest comes first.
    template <class T, class Test>
    [[nodiscard]] T* findIf(Test test, Key key = T::key) const {
        Attachment* at = first_;
        while (at != nullptr && !(at->key_ == key && test(static_cast<const T&>(*at)))) at = at->next_;
        return static_cast<T*>(at);
    }

    template <class T, class... Arguments>
    T& add(Memory& memory, Key key, Arguments&&... arguments) {
        T* added = memory.make<T>(std::forward<Arguments>(arguments)...);
        Attachment& base = *added;
        base.key_ = key;
        base.bytes_ = sizeof(T);
        base.next_ = std::exchange(first_, &base);
        return *added;
    }

    template <class T>
    void remove(Memory& memory, T& removed) {
        Attachment& attachment = removed;
        detach(attachment);
        if constexpr (std::is_final_v<T>) return memory.discard(&removed);
        const std::size_t bytes = attachment.bytes_;
        void* cell = dynamic_cast<void*>(&attachment);
        attachment.~Attachment();
        memory.giveBack(cell, bytes);
    }

    [[nodiscard]] Attachment& newest() const { return *first_; }

    /// Moves an attachment to another list.
    void pass(Attachment& attachment, Attachments& to) {
        detach(attachment);
        attachment.next_ = std::exchange(to.first_, &attachment);
    }

    [[gnu::noinline]] void clear(Memory& memory) {
        while (first_ != nullptr) remove(memory, *first_);
    }

    /// `visit` may remove the attachment that it is given.
    template <class Visit>
    void forEach(Visit visit) const {
        for (Attachment* at = first_; at != nullptr;) visit(*std::exchange(at, at->next_));
    }
    template <class T, class Visit>
    void forEachOf(Visit visit) const {
        forEach([&visit](Attachment& attachment) {
            if (attachment.key_ == T::key) visit(static_cast<T&>(attachment));
        });
    }

private:
    void detach(const Attachment& attachment) {
        Attachment** at = &first_;
        while (rarely(*at != &attachment)) at = &(*at)->next_;
        *at = attachment.next_;
    }

    Attachment* first_ = nullptr;
};

/// The kernel makes agents. Their slots, blocks and random streams follow this header in memory.
class Agent : public Object, public Link {
public:
    static constexpr Kind valueKind = Kind::Agent;

    enum class Life : std::uint8_t {
        Alive,
        Retired,  ///< It reached the end of a flow. Its values can still be read.
        Removed,
        Unborn
    };

    /// Where an agent stands in the one that contains it.
    struct Place {
        std::string name;
        bool inPopulation = false;
        std::size_t slot = 0;  ///< In the parent.
    };

    /// The state of its stay in a storing block. Only the holder changes it.
    struct Stay {
        Holder* holder = nullptr;
        double enteredAt = 0;
        Ticket ticket = Ticket::None;  ///< The end of its delay, or its timeout.
        double due = 0;                ///< When its work ends, or the bits of its turn in a line for units.
        double figure = 0;             ///< Its priority while it waits, or the whole length of its work.
        Agent* follower = nullptr;     ///< A Lookahead's hint, or the next spare agent.
        Attachments notes;             ///< What the blocks ahead remember of its offer, until it moves.
    };

    explicit Agent(const AgentType& type, Context* context = nullptr) : context_(context), type_(&type) {}

    [[nodiscard]] const AgentType& type() const { return *type_; }
    [[nodiscard]] Context& context() const { return *context_; }
    [[nodiscard]] Life life() const { return life_; }
    [[nodiscard]] bool alive() const { return life_ == Life::Alive; }

    /// From 1, in the order in which agents enter the flow; 0 for one that never has.
    [[nodiscard]] std::uint64_t id() const { return id_; }
    [[nodiscard]] Agent* parent() const { return parent_; }
    [[nodiscard]] const Place* place() const { return place_; }
    /// Its number in its population, which never changes.
    [[nodiscard]] std::uint64_t index() const { return index_; }
    [[nodiscard]] Key key() const { return key_; }

    /// Such as "cells[3].robot", or "agent 12"; empty for the top agent.
    [[nodiscard]] std::string path() const {
        if (place_ == nullptr && this == &context_->top()) return {};
        if (place_ == nullptr) return id_ == 0 ? type_->name : concat(type_->name, " ", id_);
        std::string path = parent_->path();
        if (!path.empty()) path += '.';
        return place_->inPopulation ? concat(path, place_->name, "[", index_, "]") : path + place_->name;
    }

    /// The object that the plan has put `offset` bytes into this agent.
    template <class T>
    [[nodiscard]] T& at(std::size_t offset) const {
        return *std::launder(std::bit_cast<T*>(std::bit_cast<std::byte*>(this) + offset));
    }

    static constexpr std::size_t offsetOfSlot(std::size_t index) { return sizeof(Agent) + index * sizeof(Value); }
    [[nodiscard]] Value& slot(std::size_t index) const { return at<Value>(offsetOfSlot(index)); }

    /// Stores a value, which must be of the slot's kind, and wakes its watchers.
    void set(std::size_t index, Value value) {
        slot(index) = std::move(value);
        slotChanged(index);
    }
    void slotChanged(std::size_t index) const {
        if (rarely(changes_ != nullptr)) changes_[index].notify();
    }
    Observable& changesOf(std::size_t index) {
        if (changes_ == nullptr) {
            bare_ = false;
            const std::size_t count = type_->slots.size() + 1;
            changes_ = static_cast<Observable*>(context_->memory().take(count * sizeof(Observable)));
            std::uninitialized_default_construct_n(changes_, count);
        }
        return changes_[index];
    }

    /// Has the agent's C++ predicates tested again when the current event ends.
    void onChange() const {
        if (changes_ != nullptr) changes_[type_->slots.size()].notify();
    }
    Observable& anyChange() { return changesOf(type_->slots.size()); }

    /// The flow holds one reference to an agent, from the block where it enters to the one where it leaves.
    void enterFlow() {
        if (std::exchange(inFlow_, true)) return;
        retain();
        if (id_ != 0) return;
        id_ = context_->nextAgentId();
        createdAt = context_->now();
    }
    void leaveFlow() {
        if (std::exchange(inFlow_, false)) release();
    }
    [[nodiscard]] bool inFlow() const { return inFlow_; }

    /// Suspensions are counted. A suspended agent's delay is frozen, and it cannot leave its block.
    void suspend();
    void resume();
    [[nodiscard]] bool suspended() const { return suspensions_ != 0; }

    /// Calls `visit` for the agents that travel inside it, such as the members of a batch, and for theirs.
    void visitCarried(const std::function<void(Agent&)>& visit) const {
        attachments.forEach([&visit](const Attachment& attachment) {
            attachment.visitCarried([&visit](Agent& carried) {
                visit(carried);
                carried.visitCarried(visit);
            });
        });
    }

    /// Its attachment of type T, made on first use.
    template <class T>
    T& attachment() {
        T* found = attachments.find<T>();
        return found != nullptr ? *found : attachments.add<T>(context_->memory(), T::key);
    }

    /// For a block that will soon work on it. In a long line, whoever is next has long left the cache.
    [[gnu::always_inline]] static void prefetch(const Link* agent) { weir::prefetch<-16, 112>(agent); }
    /// Whether it has no values, blocks or watchers.
    [[nodiscard]] bool bare() const { return bare_; }

    Stay stay;
    double createdAt = 0;
    Attachments attachments;
    std::uint8_t stage = 0;  ///< The holder's own mark; 0 on entry.
    bool offered = false;    ///< Whether the holder's onAtExit has run.

private:
    friend class AgentTree;
    friend class Block;
    friend class Context;
    friend class Population;

    void dispose() override { context_->abandoned(*this); }

    std::uint16_t suspensions_ = 0;
    Life life_ = Life::Unborn;
    bool inFlow_ = false;
    bool assembled_ : 1 = false;  ///< Whether its blocks exist.
    bool ending_ : 1 = false;
    bool bare_ = false;  ///< It can then be used again as it is.
    std::uint64_t id_ = 0;
    Context* context_;  ///< A plain agent's way through a flow touches nothing after this: two cache lines.
    Agent* parent_ = nullptr;
    Observable* changes_ = nullptr;  ///< One for each slot and one for onChange(), made when first watched.
    const AgentType* type_;
    const Place* place_ = nullptr;
    Key key_ = 0;
    std::uint32_t index_ = 0;
    std::uint32_t position_ = 0;

public:
    /// When the work of its stay began, or missing. Kept only while moves are observed.
    mutable double startedAt = 0;
};

[[gnu::always_inline]] inline Agent& Context::createFlowing() {
    Agent* agent = spareAgents_;
    if (rarely(agent == nullptr)) return createInFull();
    spareAgents_ = agent->stay.follower;
    agent->id_ = ++created_;
    agent->createdAt = now_;
    agent->life_ = Agent::Life::Alive;
    return *agent;
}

[[gnu::always_inline]] inline void Context::retire(Agent& agent) {
    if (rarely(!agent.bare_) || rarely(agent.references_ != 1) || rarely(!agent.attachments.empty()))
        return retireInFull(agent);
    shelve(agent);
}

[[gnu::always_inline]] inline void Context::shelve(Agent& agent) {
    agent.life_ = Agent::Life::Unborn;
    agent.id_ = 0;
    agent.stay.follower = std::exchange(spareAgents_, &agent);
    ++destroyed_;
}

}  // namespace weir
