// A parameter that is evaluated for every agent, and is often one draw and no more.
#pragma once

#include "weir/block.hpp"
#include "weir/expr.hpp"

namespace weir {

/// Keeps the next draw in the block, because a branch that is hard to predict usually waits for it.
class DrawsAtHand {
public:
    /// False if the draw is out of the parameter's range too, so that evaluate() reports it.
    [[nodiscard]] bool ready() const { return next_ >= lowest_; }

    /// It must be ready. No script runs.
    [[gnu::always_inline]] double take() {
        stream_->take();
        return std::exchange(next_, stream_->peek());
    }

    /// If it is not. The parameter must be the same at each call.
    [[gnu::always_inline]] double evaluate(const Expr<double>& parameter, const Block& block, Agent& agent) {
        if (parameter.bulk != 0 && parameter.highest == infinity) return refill(parameter, block, agent);
        return parameter(block, agent);
    }

    [[gnu::always_inline]] double operator()(const Expr<double>& parameter, const Block& block, Agent& agent) {
        return ready() ? take() : evaluate(parameter, block, agent);
    }

private:
    [[gnu::noinline]] double refill(const Expr<double>& parameter, const Block& block, Agent& agent) {
        const double drawn = parameter(block, agent);
        stream_ = &block.owner().at<BulkStream>(parameter.bulk);
        lowest_ = parameter.lowest;
        next_ = stream_->peek();
        return drawn;
    }

    double next_ = missing;
    double lowest_ = 0;
    BulkStream* stream_ = nullptr;
};

}  // namespace weir
