// Tallies and levels. Both take constant memory, and a figure that does not exist is `missing`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "weir/error.hpp"
#include "weir/sketch.hpp"

namespace weir {

/// The least and the greatest of some numbers.
class Extremes {
public:
    /// Whether a number lies between the two, by one comparison. Where either is negative, it says no.
    [[nodiscard, gnu::always_inline]] bool surelyCover(double value) const { return bitsOf(value) - first_ < count_; }

    void include(double value) {
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
        // The bits of positive doubles rise with them.
        first_ = bitsOf(min_);
        count_ = std::signbit(min_) ? 0 : bitsOf(max_) - first_ + 1;
    }

    [[nodiscard]] double min() const { return min_; }
    [[nodiscard]] double max() const { return max_; }

private:
    static std::uint64_t bitsOf(double value) { return std::bit_cast<std::uint64_t>(value); }

    std::uint64_t first_ = 0;
    std::uint64_t count_ = 0;
    double min_ = infinity;
    double max_ = -infinity;
};

/// Summarises observations, such as waits.
class Tally {
public:
    /// The value must be finite.
    [[gnu::always_inline]] void add(double value) {
        if (rarely(!binned_.surelyCover(value))) return value == 0 ? addZero() : addRarely(value);
        sketch_.addToBin(value);
        addToSums(value);
    }

    /// The wait of an agent that passes straight through costs one addition.
    void addZero() { ++zeros_; }

    [[nodiscard]] double count() const { return static_cast<double>(zeros_ + others_); }
    [[nodiscard]] double sum() const { return sum_ + origin_ * static_cast<double>(others_); }
    [[nodiscard]] double mean() const { return count() == 0 ? missing : sum() / count(); }
    [[nodiscard]] double min() const { return count() == 0 ? missing : zeros_ != 0 ? std::min(min_, 0.0) : min_; }
    [[nodiscard]] double max() const { return count() == 0 ? missing : zeros_ != 0 ? std::max(max_, 0.0) : max_; }

    /// The sample standard deviation.
    [[nodiscard]] double sd() const {
        if (count() < 2) return missing;
        if (others_ == 0) return 0;
        const auto others = static_cast<double>(others_);
        const double othersMean = sum() / others;
        const double within = std::max(0.0, squares_ - sum_ * sum_ / others);
        const double between = othersMean * othersMean * others * static_cast<double>(zeros_) / count();
        return std::sqrt((within + between) / (count() - 1));
    }

    /// Within 1 %, the least value that a share `p` of the observations does not exceed.
    [[nodiscard]] double quantile(double p) const {
        if (!(p >= 0 && p <= 1)) fail("a quantile needs a share from 0 to 1, but got ", p);
        double found = missing;
        quantiles({&p, 1}, &found);
        return p == 0 ? min() : p == 1 ? max() : found;
    }

    /// Several at once. The shares must rise.
    void quantiles(std::span<const double> shares, double* found) const {
        std::fill_n(found, shares.size(), missing);
        double seen = 0;
        std::size_t next = 0;
        forEachValue([&](double value, double times) {
            // Without the allowance, 0.07 * 100 would ask for the eighth value.
            for (seen += times; next < shares.size() && seen >= shares[next] * count() * (1 - 1e-14);)
                found[next++] = value;
        });
    }

    /// Calls `visit(value, times)` in rising order, with values that are right within 1 %.
    template <class Visit>
    void forEachValue(Visit visit) const {
        sketch_.forEach(zeros_, [&](double value, std::uint64_t times) {
            visit(std::clamp(value, min(), max()), static_cast<double>(times));
        });
    }

    void merge(const Tally& other) {
        if (others_ == 0) origin_ = other.origin_;
        const double shift = other.origin_ - origin_;
        const auto theirs = static_cast<double>(other.others_);
        squares_ += other.squares_ + shift * (2 * other.sum_ + shift * theirs);
        sum_ += other.sum_ + shift * theirs;
        others_ += other.others_;
        zeros_ += other.zeros_;
        min_ = std::min(min_, other.min_);
        max_ = std::max(max_, other.max_);
        sketch_.merge(other.sketch_);
    }

    void reset() { *this = {}; }

private:
    [[gnu::noinline]] void addRarely(double value) {
        if (!std::isfinite(value)) fail("a tally takes finite numbers, but got ", value);
        if (others_ == 0) origin_ = value;
        if (sketch_.add(value, 1)) binned_.include(value);
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
        addToSums(value);
    }

    [[gnu::always_inline]] void addToSums(double value) {
        const double offset = value - origin_;
        ++others_;
        sum_ += offset;
        squares_ += offset * offset;
    }

    std::uint64_t zeros_ = 0;
    std::uint64_t others_ = 0;
    double origin_ = 0;  ///< Sums are taken around the first value, lest large values drown a small spread.
    double sum_ = 0;
    double squares_ = 0;
    double min_ = infinity;
    double max_ = -infinity;
    Extremes binned_;  ///< A value between these has a bin already, and is no new extreme.
    Sketch sketch_;
};

/// A level's figures over a span of time. Spans can be pooled.
struct LevelSummary {
    double area = 0;
    double duration = 0;
    double min = infinity;
    double max = -infinity;

    [[nodiscard]] double mean() const { return duration > 0 ? area / duration : missing; }

    void include(double value) {
        min = std::min(min, value);
        max = std::max(max, value);
    }

    void merge(const LevelSummary& other) {
        area += other.area;
        duration += other.duration;
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
};

/// A value weighted by time, such as a queue's length. A value that lasts no time is no extreme.
class Level {
public:
    [[gnu::always_inline]] void set(double now, double value) {
        const double elapsed = now - changedAt_;
        area_ += value_ * elapsed;
        if (rarely(!extremes_.surelyCover(value_)) && elapsed > 0) extremes_.include(value_);
        changedAt_ = now;
        value_ = value;
    }
    [[gnu::always_inline]] void add(double now, double change) { set(now, value_ + change); }

    /// Replaces a value that was set at this very instant.
    void correct(double value) { value_ = value; }

    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] double changedAt() const { return changedAt_; }

    [[nodiscard]] LevelSummary summary(double now) const {
        return {area_ + value_ * (now - changedAt_), now - since_, std::min(extremes_.min(), value_),
                std::max(extremes_.max(), value_)};
    }

    /// Forgets the past and keeps the value.
    void reset(double now) {
        area_ = 0;
        changedAt_ = since_ = now;
        extremes_ = {};
    }

private:
    double value_ = 0;
    double changedAt_ = 0;
    double area_ = 0;
    Extremes extremes_;
    double since_ = 0;
};

/// Samples of a value over time.
struct Series {
    std::vector<double> times;
    std::vector<double> values;
};

}  // namespace weir
