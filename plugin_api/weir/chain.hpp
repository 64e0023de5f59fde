// Intrusive lists: an item carries its own links, so joining and leaving never allocate.
#pragma once

#include "weir/branchless.hpp"

namespace weir {

/// Base of objects that others point to, and that therefore stay where they are.
class Pinned {
public:
    Pinned() = default;
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;

protected:
    ~Pinned() = default;
};

/// Base of an item that is in at most one Chain. It can leave without knowing which.
class Link : Pinned {
public:
    [[nodiscard]] bool linked() const { return next_ != nullptr; }
    /// The item must be linked.
    [[nodiscard]] bool isAloneInChain() const { return next_ == previous_; }

    /// For one that will soon be unlinked, which writes to both.
    void prefetchNeighbours() const { __builtin_prefetch(previous_), __builtin_prefetch(next_); }

    /// The item must be linked.
    void unlink() {
        previous_->next_ = next_;
        next_->previous_ = previous_;
        next_ = nullptr;
    }

private:
    template <class Item>
    friend class Chain;

    void insertBetween(Link& before, Link& after) {
        previous_ = &before;
        next_ = &after;
        before.next_ = this;
        after.previous_ = this;
    }

    Link* next_ = nullptr;
    Link* previous_ = nullptr;
};

/// A doubly linked list of items derived from Link. It does not own them.
template <class Item>
class Chain {
public:
    Chain() { end_.next_ = end_.previous_ = &end_; }
    ~Chain() {
        while (!empty()) end_.next_->unlink();
    }

    [[nodiscard]] bool empty() const { return end_.next_ == &end_; }

    /// These four give null past either end.
    [[nodiscard]] Item* first() const { return itemAt(end_.next_); }
    [[nodiscard]] Item* last() const { return itemAt(end_.previous_); }
    [[nodiscard]] Item* after(const Link& item) const { return itemAt(item.next_); }
    [[nodiscard]] Item* before(const Link& item) const { return itemAt(item.previous_); }

    /// Without a branch.
    [[nodiscard]] Item& frontOr(Item& otherwise) const {
        return static_cast<Item&>(*either<Link>(empty(), &otherwise, end_.next_));
    }

    /// Likewise. The first item gives itself.
    [[nodiscard]] Item& beforeOrSelf(Link& item) const {
        return static_cast<Item&>(*either(item.previous_ == &end_, &item, item.previous_));
    }

    /// The next link, which may be the chain's own end. It is good only for prefetching.
    [[nodiscard]] static const Link* beyond(const Link& item) { return item.next_; }

    void pushBack(Link& item) { item.insertBetween(*end_.previous_, end_); }
    void pushFront(Link& item) { item.insertBetween(end_, *end_.next_); }
    static void insertBefore(Link& place, Link& item) { item.insertBetween(*place.previous_, place); }
    /// After null is at the front.
    void insertAfter(Link* place, Link& item) {
        Link& before = place != nullptr ? *place : end_;
        item.insertBetween(before, *before.next_);
    }

    /// The chain must not be empty, for these three.
    [[nodiscard]] Item& back() const { return static_cast<Item&>(*end_.previous_); }
    [[nodiscard]] Item& front() const { return static_cast<Item&>(*end_.next_); }
    Item& popFront() {
        Link* item = end_.next_;
        item->unlink();
        return static_cast<Item&>(*item);
    }

    /// The current item must stay linked while a loop is on it.
    struct Iterator {
        Link* at;
        Item& operator*() const { return static_cast<Item&>(*at); }
        void operator++() { at = at->next_; }
        bool operator!=(const Link* end) const { return at != end; }
    };
    [[nodiscard]] Iterator begin() const { return {end_.next_}; }
    [[nodiscard]] const Link* end() const { return &end_; }

private:
    Item* itemAt(Link* link) const { return link == &end_ ? nullptr : &static_cast<Item&>(*link); }

    Link end_;
};

}  // namespace weir
