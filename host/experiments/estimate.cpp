#include "host/experiments/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace weir {

double Estimate::halfWidth() const {
    if (count_ < 2) return missing;
    if (squares_ == 0) return 0;
    // Nearly all the estimates of one study have the same count, and the quantile is slow.
    thread_local std::pair<double, double> last{0, 0};
    if (last.first != count_) last = {count_, boost::math::quantile(boost::math::students_t(count_ - 1), 0.975)};
    return last.second * std::sqrt(squares_ / (count_ - 1) / count_);
}

}  // namespace weir
