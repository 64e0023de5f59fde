// Keyed random streams.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace weir {

/// Names a stream, an attachment or a service. Equal on every platform and in every plugin.
using Key = std::uint64_t;

/// Derives a key from two others, with the SplitMix64 finaliser.
constexpr Key combineKeys(Key first, Key second) {
    Key mixed = std::rotl(first, 29) * 0x9e3779b97f4a7c15U + second + 0x632be59bd9b4e019U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
}

constexpr Key keyOf(std::string_view name) {
    Key key = name.size();
    for (const char letter : name) key = combineKeys(key, static_cast<unsigned char>(letter));
    return key;
}

/// Blackman and Vigna's xoroshiro128++: 16 bytes, so every call in every agent can have its own stream.
/// It is a standard uniform random bit generator.
class Random {
public:
    using result_type = std::uint64_t;

    Random() : Random(0) {}
    explicit Random(Key key) : low_(combineKeys(key, 1)), high_(combineKeys(key, 2) | 1U) {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

    result_type operator()() {
        const std::uint64_t result = std::rotl(low_ + high_, 17) + low_;
        const std::uint64_t both = low_ ^ high_;
        low_ = std::rotl(low_, 49) ^ both ^ (both << 21U);
        high_ = std::rotl(both, 28);
        return result;
    }

    /// In [0, 1).
    double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

    /// One of 0 ... count - 1.
    std::size_t below(std::size_t count) {
        // Signed numbers convert in one instruction.
        return static_cast<std::int64_t>(uniform() * static_cast<double>(static_cast<std::int64_t>(count)));
    }

private:
    std::uint64_t low_;
    std::uint64_t high_;
};

/// A stream whose draws are made in bulk, for a place that can spare the room.
class BulkStream {
public:
    explicit BulkStream(Key key = 0) : random(key) {}  // NOLINT(*-member-init): values are written before they are read
    BulkStream(const BulkStream&) = delete;
    BulkStream& operator=(const BulkStream&) = delete;

    [[nodiscard]] bool empty() const { return next_ == end_; }
    double take() { return *next_++; }
    /// What take() would give; not a number if it is empty. It must have been filled before.
    [[nodiscard]] double peek() const { return *next_; }

    /// For the caller to fill. It grows, so that a short run draws little that it will not use.
    std::span<double> makeRoom() {
        const std::span room =
            std::span(values_).first(std::min<std::size_t>(end_ == nullptr ? 4 : 2 * (end_ - values_.data()), most));
        values_[room.size()] = std::numeric_limits<double>::quiet_NaN();
        next_ = room.data();
        end_ = next_ + room.size();
        return room;
    }

    Random random;

private:
    static constexpr std::size_t most = 128;

    const double* next_ = nullptr;
    const double* end_ = nullptr;
    std::array<double, most + 1> values_;
};

}  // namespace weir
