// Keeps a chain in order of priority.
#pragma once

#include <map>

#include "weir/chain.hpp"
#include "weir/memory.hpp"

namespace weir {

/// Larger priorities come first, and equal ones in the order of arrival. It indexes the last item of each priority,
/// so a step costs the logarithm of the number of different priorities, however long the chain is.
template <class Item, auto priorityOf>
class Ranking {
public:
    Ranking(Chain<Item>& chain, Memory& memory) : chain_(&chain), lastOf_(&memory) {}

    void insert(Item& item) {
        // The chain's last item stands for its own priority, so one priority alone never touches the index.
        Item* last = chain_->last();
        if (last == nullptr || priorityOf(*last) == priorityOf(item)) return chain_->pushBack(item);
        insertIndexed(item, *last);
    }

    /// Call just before the item is unlinked.
    void forget(Item& item) {
        if (!lastOf_.empty()) forgetIndexed(item);
    }

private:
    [[gnu::noinline]] void insertIndexed(Item& item, Item& last) {
        const auto priority = priorityOf(item);
        if (priorityOf(last) > priority) {
            lastOf_.emplace_hint(lastOf_.begin(), priorityOf(last), &last);
            return chain_->pushBack(item);
        }
        const auto ahead = lastOf_.lower_bound(priority);
        if (ahead == lastOf_.end()) {
            chain_->pushFront(item);
        } else {
            Chain<Item>::insertAfter(*ahead->second, item);
        }
        lastOf_.insert_or_assign(ahead, priority, &item);
    }

    [[gnu::noinline]] void forgetIndexed(Item& item) {
        const auto priority = priorityOf(item);
        Item* next = chain_->after(item);
        Item* previous = chain_->before(item);
        if (next != nullptr && priorityOf(*next) == priority) return;
        const bool alone = previous == nullptr || priorityOf(*previous) != priority;
        if (next == nullptr) {
            if (alone) lastOf_.erase(lastOf_.begin());
            return;
        }
        const auto entry = previous == nullptr ? std::prev(lastOf_.end()) : lastOf_.find(priority);
        if (alone) {
            lastOf_.erase(entry);
        } else {
            entry->second = previous;
        }
    }

    Chain<Item>* chain_;
    std::pmr::map<std::invoke_result_t<decltype(priorityOf), const Item&>, Item*> lastOf_;
};

}  // namespace weir
