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
        if (rarely(4 * used_ >= mask_)) grow();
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
        std::size_t size = words_.size();
        while (size > leastSize && size > 16 * used_) size /= 2;
        words_.assign(size, {});
        measure();
        used_ = pastHighest_ = 0;
    }

private:
    static constexpr unsigned rankBits = 64 - Event::rankShift;
    static constexpr std::uint64_t bitsInWord = 64;
    static constexpr std::uint64_t wordsInLine = 4;
    static constexpr std::size_t leastSize = 64;

    struct Word {
        std::uint64_t key = 0;
        std::uint64_t bits = 0;  ///< None in a free slot.
    };

    [[nodiscard]] std::size_t slotOf(std::uint64_t key) const {
        // Neighbouring keys share a cache line, and Fibonacci hashing spreads a run of lines without a collision.
        std::size_t slot = (key / wordsInLine * 0x9e3779b97f4a7c15U >> shift_) ^ key % wordsInLine;
        // Whether a key is there is hard to predict, but a collision is rare, so both tests make one branch.
        while (rarely(std::min(words_[slot].bits, words_[slot].key ^ key) != 0)) slot = (slot + 1) & mask_;
        return slot;
    }

    void measure() {
        mask_ = std::max<std::size_t>(words_.size(), 1) - 1;
        shift_ = std::countl_zero(mask_);
    }

    [[gnu::noinline]] void grow() {
        const std::vector<Word> old = std::exchange(words_, std::vector<Word>(std::max(leastSize, 2 * words_.size())));
        measure();
        for (const Word& word : old) {
            if (word.bits != 0) words_[slotOf(word.key)] = word;
        }
    }

    std::vector<Word> words_;
    std::size_t mask_ = 0;
    int shift_ = 0;
    std::size_t used_ = 0;
    std::uint64_t pastHighest_ = 0;  ///< Of the orders without their ranks.
};

}  // namespace weir
