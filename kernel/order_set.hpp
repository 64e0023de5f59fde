// A set of events, by their orders.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "weir/error.hpp"
#include "weir/event.hpp"

namespace weir {

/// A hash table of bit masks. Events that were scheduled one after another share a mask, which keeps it in the cache.
class OrderSet {
public:
    void insert(std::uint64_t order) {
        const std::uint64_t tie = Event::tieOf(order);
        pastHighest_ = std::max(pastHighest_, (order << rankBits) + 1);
        if (rarely(2 * used_ >= mask_)) grow();
        Word& word = words_[slotOf(tie / bitsInWord)];
        used_ += word.bits == 0 ? 1 : 0;
        word = {tie / bitsInWord, word.bits | std::uint64_t{1} << tie % bitsInWord};
    }

    /// False for an empty set and, with ties in their usual order, for all that came after its newest event.
    [[nodiscard]] bool mayContain(std::uint64_t order) const { return order << rankBits < pastHighest_; }

    /// Something must have been inserted before.
    [[nodiscard]] bool contains(std::uint64_t order) const {
        const std::uint64_t tie = Event::tieOf(order);
        return (words_[slotOf(tie / bitsInWord)].bits >> tie % bitsInWord & 1U) != 0;
    }

    /// Keeps room for as many again.
    void clear() {
        if (words_.size() > std::max(leastSize, 16 * used_))
            replaceWords(std::max(leastSize, std::bit_ceil(4 * used_)));
        std::ranges::fill(words_, Word{});
        used_ = pastHighest_ = 0;
    }

private:
    static constexpr unsigned rankBits = 64 - Event::rankShift;
    static constexpr std::uint64_t bitsInWord = 64;
    static constexpr std::size_t leastSize = 64;

    struct Word {
        std::uint64_t key = 0;
        std::uint64_t bits = 0;  ///< None in a free slot.
    };

    [[nodiscard]] std::size_t slotOf(std::uint64_t key) const {
        // A run of keys lies in a row, without a collision. After one, the steps are scattered, so rows do no harm.
        std::size_t slot = key & mask_;
        // Whether a key is there is hard to predict, but a collision is rare, so both tests make one branch.
        while (rarely(std::min(words_[slot].bits, words_[slot].key ^ key) != 0))
            slot = (slot + (key * 0x9e3779b97f4a7c15U >> 32U | 1U)) & mask_;
        return slot;
    }

    std::vector<Word> replaceWords(std::size_t size) {
        mask_ = static_cast<std::uint32_t>(size - 1);
        return std::exchange(words_, std::vector<Word>(size));
    }

    [[gnu::noinline]] void grow() {
        for (const Word& word : replaceWords(std::max(leastSize, 2 * words_.size()))) {
            if (word.bits != 0) words_[slotOf(word.key)] = word;
        }
    }

    std::vector<Word> words_;
    std::uint32_t mask_ = 0;
    std::size_t used_ = 0;
    std::uint64_t pastHighest_ = 0;  ///< Of the orders without their ranks.
};

}  // namespace weir
