// Items by distinct keys, in order. It does for Ranking what std::map would, without a cache miss at every level.
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "weir/branchless.hpp"
#include "weir/chain.hpp"
#include "weir/error.hpp"
#include "weir/memory.hpp"

namespace weir {

/// Sorted runs of limited length, and a map of them. The run of the highest keys is kept apart, so a handful of keys
/// needs no map.
template <class SortKey, class Item>
class SortedIndex : Pinned {
public:
    struct Entry {
        SortKey key;
        Item* item;
    };

private:
    static constexpr std::size_t runLength = 32;
    struct Run {
        std::size_t size = 0;
        std::array<Entry, runLength> entries{};
    };
    /// By a key that none in the run exceeds, and that all in the next run do. None is empty.
    using Runs = std::pmr::map<SortKey, Run*>;

public:
    /// Good until the next insertion or removal.
    struct Place {
        typename Runs::iterator run;
        std::size_t entry;
    };

    explicit SortedIndex(Memory& memory) : memory_(&memory), lower_(&memory) {}
    ~SortedIndex() {
        for (const auto& [key, run] : lower_) memory_->discard(run);
        if (top_ != nullptr) memory_->discard(top_);
    }

    [[nodiscard]] bool empty() const { return top_ == nullptr; }
    [[nodiscard]] Entry& highest() const { return top_->entries[top_->size - 1]; }

    /// Where the key is, or belongs.
    [[nodiscard]] Place find(const SortKey& key) {
        const auto listed = lower_.lower_bound(key);
        if (empty()) return {listed, 0};
        const Run& run = runAt(listed);
        return {listed, partitionPoint(run.size, [&](std::size_t at) { return run.entries[at].key < key; })};
    }

    /// The entry there, or else the next higher; null past the highest. The index must not be empty.
    [[nodiscard]] Entry* at(Place place) {
        if (place.entry < runAt(place.run).size) return &runAt(place.run).entries[place.entry];
        return place.run == lower_.end() ? nullptr : runAt(++place.run).entries.data();
    }

    void insert(Place place, const Entry& entry) {
        if (rarely(empty())) top_ = memory_->make<Run>();
        Run& run = runAt(place.run);
        Entry* const first = run.entries.data();
        std::copy_backward(first + place.entry, first + run.size, first + run.size + 1);
        first[place.entry] = entry;
        if (rarely(++run.size == runLength)) split(place.run);
    }

    void erase(Place place) {
        Run& run = runAt(place.run);
        Entry* const first = run.entries.data();
        std::copy(first + place.entry + 1, first + run.size, first + place.entry);
        if (--run.size == 0) drop(place.run);
    }

    /// The condition is an argument because it is hard to predict, and this takes no branch on it.
    void popHighestIf(bool condition) {
        top_->size -= static_cast<std::size_t>(condition);
        if (rarely(top_->size == 0)) drop(lower_.end());
    }

private:
    Run& runAt(typename Runs::iterator listed) { return listed == lower_.end() ? *top_ : *listed->second; }

    [[gnu::noinline]] void split(typename Runs::iterator listed) {
        constexpr std::size_t half = runLength / 2;
        Run& high = runAt(listed);
        high.size = half;
        lower_.emplace_hint(listed, high.entries[half - 1].key, memory_->make<Run>(high));
        std::copy(high.entries.begin() + half, high.entries.end(), high.entries.begin());
    }

    [[gnu::noinline]] void drop(typename Runs::iterator listed) {
        memory_->discard(&runAt(listed));
        if (listed == lower_.end()) top_ = lower_.empty() ? nullptr : (--listed)->second;
        if (listed != lower_.end()) lower_.erase(listed);
    }

    Run* top_ = nullptr;
    Memory* memory_;
    Runs lower_;
};

}  // namespace weir
