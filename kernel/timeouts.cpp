#include "kernel/timeouts.hpp"

#include <bit>

#include "weir/agent.hpp"

namespace weir {

Ticket Timeouts::addToNewRound(double now, Instant instant, std::uint64_t order, Handler* handler,
                               std::uint64_t payload) {
    constexpr double fewest = 1000;
    constexpr double margin = 1.25;
    const auto pending = static_cast<double>(pendingEvents());
    leftInRound_ = round;
    roundLength_ += (now - std::exchange(roundBegan_, now) - roundLength_) / 8;
    // A loss fades as the pending events turn over, and then it is tried again.
    gain_ -= gain_ * round / (2 * std::max(pending, fewest));
    if (horizon_ != never) gain_ += std::popcount(bundles_[open_].pending);

    const double horizon = now + margin * (pending / round + 1) * roundLength_;
    horizon_ = pending >= fewest && gain_ > -round && horizon > now ? instantOf(horizon) : never;
    if (horizon_ != never && (bundles_.empty() || bundles_[open_].pending != 0)) openBundle();
    return add(now, instant, order, handler, payload);
}

void Timeouts::openBundle() {
    if (spare_.empty()) {
        open_ = bundles_.size();
        bundles_.push_back({.events = std::pmr::polymorphic_allocator<Event>(&memory_).allocate(round)});
    } else {
        open_ = spare_.back();
        spare_.pop_back();
    }
}

/// The deputy can share its tie with the first timeout: it is cancelled only after that, and is gone before that is
/// queued.
Ticket Timeouts::addWithDeputy(Instant instant, std::uint64_t order, Handler* handler, std::uint64_t payload) {
    bundles_[open_].deputy = queue_->push(horizon_, order | Event::deputy, nullptr, open_);
    return putAside(instant, order, handler, payload);
}

void Timeouts::dismissDeputy(std::size_t bundle) {
    queue_->cancel(bundles_[bundle].deputy);
    if (bundle != open_) spare_.push_back(bundle);
}

void Timeouts::relieveFirst() {
    const std::size_t number = queue_->peek().payload;
    queue_->pop();
    Bundle& bundle = bundles_[number];
    // Each was counted as a gain, and has cost about twice as much instead.
    gain_ -= 3 * std::popcount(bundle.pending);
    for (std::uint64_t rest = bundle.pending; rest != 0; rest &= rest - 1)
        prefetch<0, 1>(std::bit_cast<const void*>(bundle.events[std::countr_zero(rest)].payload));
    for (; bundle.pending != 0; bundle.pending &= bundle.pending - 1, --aside_) {
        const Event& event = bundle.events[std::countr_zero(bundle.pending)];
        std::bit_cast<Agent*>(event.payload)->stay.ticket =
            Ticket{queue_->push(event.instant, event.order, event.handler, event.payload)};
    }
    if (number == open_) {
        horizon_ = never;
    } else {
        spare_.push_back(number);
    }
}

}  // namespace weir
