// The distribution of a tally's observations, in bounded memory.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "weir/error.hpp"

namespace weir {

/// Keeps the first few values exactly. After that it counts them in bins named by a double's exponent and its top six
/// mantissa bits, so the middle of a bin is within 0.8 % of all that fell into it. Zeros are the caller's to count.
class Sketch {
public:
    /// For a value that lies between two for which add() returned true.
    [[gnu::always_inline]] void addToBin(double value) { ++positive_.counts[binOf(value) - positive_.first]; }

    /// Returns whether the value is positive, and has a bin of its own.
    [[gnu::always_inline]] bool add(double value, std::uint64_t times) {
        if (positive_.size == 0 && negative_.size == 0 && times == 1 && exact_.size() < exactLimit) {
            return keepExact(value), false;
        }
        if (rarely(!exact_.empty())) countExact();
        count(value, times);
        return value > 0 && binOf(value) != 0;
    }

    void merge(const Sketch& other) {
        other.forEach(0, [this](double value, std::uint64_t times) { add(value, times); });
    }

    /// Calls `visit(value, times)` in rising order.
    template <class Visit>
    void forEach(std::uint64_t zeros, Visit visit) const {
        const auto emit = [&](double value, std::uint64_t times) {
            if (value > 0 && zeros != 0) visit(0.0, std::exchange(zeros, 0));
            if (times != 0) visit(value, times);
        };
        std::array<double, exactLimit> sorted{};
        const auto end = std::copy(exact_.begin(), exact_.end(), sorted.begin());
        std::sort(sorted.begin(), end);
        std::for_each(sorted.begin(), end, [&emit](double value) { emit(value, 1); });
        for (std::uint64_t bin = negative_.size; bin-- > 0;) emit(-negative_.middleOf(bin), negative_.counts[bin]);
        for (std::uint64_t bin = 0; bin < positive_.size; ++bin) emit(positive_.middleOf(bin), positive_.counts[bin]);
        emit(1, 0);
    }

private:
    static constexpr std::size_t exactLimit = 32;
    static constexpr unsigned droppedBits = 46;
    static constexpr std::uint64_t binsPerOctave = 64;

    struct Bins {
        std::uint64_t first = 0;
        std::uint64_t size = 0;
        std::vector<std::uint64_t> counts;

        [[nodiscard]] double middleOf(std::uint64_t at) const {
            return std::bit_cast<double>(((first + at) * 2 + 1) << (droppedBits - 1));
        }

        std::uint64_t& at(std::uint64_t bin) {
            if (rarely(bin - first >= size)) reach(bin);
            return counts[std::max(bin, first) - first];
        }

        [[gnu::noinline]] void reach(std::uint64_t bin) {
            const std::uint64_t octave = bin - bin % binsPerOctave;
            // Bin 0 would take in zeros, so the least doubles share the next one.
            const std::uint64_t start = std::max<std::uint64_t>(octave, 1);
            if (size == 0) first = start;
            if (start < first) counts.insert(counts.begin(), first - start, 0);
            first = std::min(first, start);
            size = std::max<std::uint64_t>(counts.size(), octave + binsPerOctave - first);
            counts.resize(size);
        }
    };

    static std::uint64_t binOf(double value) { return std::bit_cast<std::uint64_t>(value) >> droppedBits; }

    [[gnu::always_inline]] void count(double value, std::uint64_t times) {
        (value > 0 ? positive_ : negative_).at(binOf(std::abs(value))) += times;
    }

    [[gnu::noinline]] void keepExact(double value) {
        exact_.reserve(exactLimit);
        exact_.push_back(value);
    }
    [[gnu::noinline]] void countExact() {
        for (const double early : std::exchange(exact_, {})) count(early, 1);
    }

    Bins positive_;
    Bins negative_;
    std::vector<double> exact_;
};

}  // namespace weir
