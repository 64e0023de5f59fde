// Keeps a chain in order of priority.
#pragma once

#include <type_traits>

#include "weir/bands.hpp"
#include "weir/chain.hpp"
#include "weir/sorted_index.hpp"

namespace weir {

/// Larger priorities come first, and equal ones in the order of arrival. A step costs at most the logarithm of the
/// number of different priorities, however long the chain is.
template <class Item, auto priorityOf>
class Ranking {
public:
    Ranking(Chain<Item>& chain, Memory& memory) : chain_(&chain), memory_(&memory), lastOf_(memory) {}

    [[gnu::always_inline]] void insert(Item& item) {
        if (!bands_) {
            if (chain_->empty() || !(priorityOf(chain_->back()) < priorityOf(item))) return chain_->pushBack(item);
            findBands();
        }
        if (!lastOf_.empty()) return insertIndexed(item);
        const unsigned band = bandOf(item);
        Item* last = bands_->lastFrom(band, &item);
        if (rarely(priorityOf(*last) < priorityOf(item))) return insertInBand(item, band);
        chain_->insertAfter(last != &item ? last : nullptr, item);
        bands_->endWith(band, item);
    }

    /// Whether an item has ever passed another.
    [[nodiscard]] bool hasReordered() const { return bands_ != nullptr; }

    /// For an item that is known to pass all others.
    [[gnu::always_inline]] void insertFirst(Item& item) {
        rarely(bands_ != nullptr) ? reinsert(item) : chain_->pushFront(item);
    }

    /// Call just before the item is unlinked. It is quickest for the first.
    [[gnu::always_inline]] void forget(Item& item) {
        if (!bands_) return;
        if (&item != &chain_->front()) return forgetWithin(item);
        if (!lastOf_.empty()) return forgetIndexed(item);
        const unsigned band = bandOf(item);
        bands_->vacateIf(band, bands_->endsWith(band, item));
    }

    /// The same where the item may be anywhere.
    [[gnu::always_inline]] void forgetAny(Item& item) {
        if (!bands_) return;
        if (rarely(!lastOf_.empty())) return forgetIndexed(item);
        Item& ahead = chain_->beforeOrSelf(item);
        const unsigned band = bandOf(item);
        bands_->passEnd(band, item, ahead,
                        static_cast<int>(&ahead != &item) + static_cast<int>(bandOf(ahead) == band) == 2);
    }

    /// Whether the priority of an item in the chain may change while it stays where it is.
    [[nodiscard]] bool ignoresPriorityOf(const Item& item) const { return !bands_ && item.isAloneInChain(); }

private:
    [[gnu::noinline]] void reinsert(Item& item) { insert(item); }

    static constexpr int longestSearch = 24;

    static unsigned bandOf(const Item& item) { return Band::of(static_cast<double>(priorityOf(item))); }

    [[gnu::noinline]] void findBands() {
        bands_ = memory_->makeOwned<Bands<Item>>();
        for (Item& item : *chain_) bands_->endWith(bandOf(item), item);
    }

    /// Low priorities pile up at the back, so the place is seldom far from the front.
    [[gnu::noinline]] void insertInBand(Item& item, unsigned band) {
        const Item* higher = bands_->lastFrom(band + 1, nullptr);
        Item* behind = higher != nullptr ? chain_->after(*higher) : chain_->first();
        for (int passed = 0; !(priorityOf(*behind) < priorityOf(item)); behind = chain_->after(*behind)) {
            if (rarely(++passed == longestSearch)) return buildIndex(), insertIndexed(item);
        }
        Chain<Item>::insertBefore(*behind, item);
    }

    /// It stands in for the bands until the chain is empty.
    [[gnu::noinline]] void buildIndex() {
        *bands_ = {};
        for (Item* item = chain_->last(); item != nullptr; item = chain_->before(*item)) {
            if (lastOf_.empty() || lastOf_.highest().key < priorityOf(*item))
                lastOf_.insert(lastOf_.find(priorityOf(*item)), {priorityOf(*item), item});
        }
    }

    [[gnu::noinline]] void insertIndexed(Item& item) {
        const auto priority = priorityOf(item);
        const auto place = lastOf_.find(priority);
        auto* ahead = lastOf_.at(place);
        chain_->insertAfter(ahead != nullptr ? ahead->item : nullptr, item);
        if (ahead != nullptr && !(priority < ahead->key)) {
            ahead->item = &item;
        } else {
            lastOf_.insert(place, {priority, &item});
        }
    }

    /// Out of line, to keep forget() small.
    [[gnu::noinline]] void forgetWithin(Item& item) { forgetAny(item); }

    [[gnu::noinline]] void forgetIndexed(Item& item) {
        if (&item == &chain_->front()) return lastOf_.popHighestIf(lastOf_.highest().item == &item);
        Item& ahead = *chain_->before(item);
        const auto place = lastOf_.find(priorityOf(item));
        auto& entry = *lastOf_.at(place);
        if (entry.item != &item) return;
        entry.item = &ahead;
        if (entry.key < priorityOf(ahead)) lastOf_.erase(place);
    }

    Chain<Item>* chain_;
    Memory* memory_;
    Memory::Owned<Bands<Item>> bands_;  ///< None until insert() has had an item pass another.
    /// The last item of each priority; empty until a search has been long.
    SortedIndex<std::remove_cvref_t<std::invoke_result_t<decltype(priorityOf), const Item&>>, Item> lastOf_;
};

}  // namespace weir
