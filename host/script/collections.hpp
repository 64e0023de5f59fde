// How compiled scripts get at lists and populations.
#pragma once

#include "host/script/compiler.hpp"
#include "host/support/limits.hpp"
#include "weir/population.hpp"

namespace weir {

/// Fetches a list, and tells a watcher that it was read.
struct ListAccess {
    Operand list;
    bool watched;

    Value operator()(Scope& scope) const {
        Value value = list.get<Value>(scope);
        List& found = value.list();
        if (watched && !found.frozen()) scope.context().read(found.changes);
        return value;
    }

    Value forChange(Scope& scope) const {
        Value value = list.get<Value>(scope);
        if (value.list().frozen()) fail("this list is a parameter or a table's column, which cannot change");
        value.list().changes.notify();
        return value;
    }
};

/// The same for a population, which its owner keeps alive for the length of an action.
struct PopulationAccess {
    const Code* population;
    bool watched;

    Population& operator()(Scope& scope) const {
        auto* found = population->value(scope).pointer<Population>();
        if (found == nullptr) fail("this population does not exist yet, or no longer; list it earlier in the model");
        if (watched) scope.context().read(found->changes);
        return *found;
    }
};

/// What scripts get for a member of a population: the agent or, in a population of blocks, its block.
struct MemberValue {
    explicit MemberValue(const Type& item) : offset(item.member != nullptr ? item.member->offset : 0) {}
    Value operator()(Agent& member) const { return offset == 0 ? Value(&member) : Value(&member.at<Block>(offset)); }
    std::size_t offset;
};

[[gnu::always_inline]] inline std::size_t checkedIndex(double index, std::size_t size) {
    const auto position = index >= 0 && index < static_cast<double>(size) ? static_cast<std::int64_t>(index) : -1;
    if (position < 0 || static_cast<double>(position) != index) {
        fail("the index ", index, size == 0 ? " is into something empty" : concat(" is not one of 0 to ", size - 1));
    }
    return static_cast<std::size_t>(position);
}

/// No list may hold itself, or nest so deeply that printing or freeing it would overflow the stack.
inline void checkStorable(const Value& item, const List* holder, int depth = 0) {
    if (item.kind() != Kind::List || item.list().frozen()) return;
    if (&item.list() == holder) fail("a list cannot hold itself");
    if (depth > limits::listDepth) fail("lists nest over ", limits::listDepth, " deep");
    for (const Value& inner : item.list().items) checkStorable(inner, holder, depth + 1);
}

}  // namespace weir
