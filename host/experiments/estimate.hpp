#pragma once

#include <cmath>

#include "weir/error.hpp"

namespace weir {

/// The mean of independent values, and its 95 % confidence interval by Student's t. Missing values are left out.
class Estimate {
public:
    void add(double value) {
        if (std::isnan(value)) return;
        // Welford's update, which is exact while all values are equal.
        const double offset = value == mean_ ? 0 : value - mean_;
        mean_ = std::isinf(mean_) ? mean_ + value : mean_ + offset / (count_ + 1);
        squares_ += offset == 0 ? 0 : offset * (value - mean_);
        ++count_;
    }

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] double mean() const { return count_ > 0 ? mean_ : missing; }
    [[nodiscard]] double halfWidth() const;

private:
    double count_ = 0;
    double mean_ = 0;
    double squares_ = 0;
};

}  // namespace weir
