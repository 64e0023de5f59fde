// Keeps most of a crowd's timeouts out of the event queue, since their agents will be served first.
//
// By Little's law, a timeout is pending for about as long as it takes to set as many again. Those that lie well beyond
// that are put aside in bundles, where cancelling one clears a bit. A bundle has a deputy in the queue, ahead of all
// its timeouts, which puts in what is left of them if its time comes. So a wrong guess costs time and changes nothing.
#pragma once

#include <vector>

#include "kernel/event_queue.hpp"

namespace weir {

class Timeouts : Pinned {
public:
    explicit Timeouts(EventQueue& queue) : queue_(&queue) {}

    /// The payload is an agent, which must keep the ticket in its stay: that changes if the event enters the queue.
    [[gnu::always_inline]] Ticket add(double now, Instant instant, std::uint64_t order, Handler* handler,
                                      std::uint64_t payload) {
        // Every call here is the last thing done, which spares the common case a stack frame.
        if (rarely(--leftInRound_ < 0)) return addToNewRound(now, instant, order, handler, payload);
        if (instant <= horizon_) return Ticket{queue_->push(instant, order, handler, payload)};
        if (rarely(bundles_[open_].pending == 0)) return addWithDeputy(instant, order, handler, payload);
        return putAside(instant, order, handler, payload);
    }

    /// All that are in the queue or put aside.
    [[nodiscard]] std::size_t pendingEvents() const { return queue_->size() + aside_; }

    /// Unlike an order, such a ticket has no rank.
    static bool isAside(Ticket ticket) { return static_cast<std::uint64_t>(ticket) >> Event::rankShift == 0; }
    [[gnu::always_inline]] void cancel(Ticket ticket) {
        const std::uint64_t place = static_cast<std::uint64_t>(ticket) - 1;
        --aside_;
        if (rarely((bundles_[place / round].pending ^= std::uint64_t{1} << place % round) == 0))
            dismissDeputy(place / round);
    }

    static bool isDeputy(const Event& event) { return (event.order & Event::deputy) == Event::deputy; }
    /// Replaces the deputy that is first in the queue by its timeouts.
    void relieveFirst();

private:
    static constexpr int round = 64;
    static constexpr Instant never = instantOf(infinity);

    /// What was put aside in one round.
    struct Bundle {
        std::uint64_t pending = 0;  ///< A bit for each event.
        std::uint64_t deputy = 0;   ///< Its order.
        Event* events = nullptr;
    };

    [[gnu::always_inline]] Ticket putAside(Instant instant, std::uint64_t order, Handler* handler,
                                           std::uint64_t payload) {
        Bundle& bundle = bundles_[open_];
        bundle.pending |= std::uint64_t{1} << leftInRound_;
        bundle.events[leftInRound_] = {instant, order, handler, payload};
        ++aside_;
        return Ticket{open_ * round + leftInRound_ + 1};
    }

    [[gnu::noinline]] Ticket addToNewRound(double now, Instant instant, std::uint64_t order, Handler* handler,
                                           std::uint64_t payload);
    [[gnu::noinline]] Ticket addWithDeputy(Instant instant, std::uint64_t order, Handler* handler,
                                           std::uint64_t payload);
    [[gnu::noinline]] void dismissDeputy(std::size_t bundle);
    void openBundle();

    int leftInRound_ = round;
    Instant horizon_ = never;  ///< After a lull it may have passed, and then the deputy comes at once.
    std::size_t open_ = 0;
    std::size_t aside_ = 0;
    std::vector<Bundle> bundles_;
    EventQueue* queue_;
    double roundBegan_ = 0;
    double roundLength_ = 0;  ///< A moving mean.
    double gain_ = 0;         ///< Of late, in the time saved by one that is never queued.
    std::vector<std::size_t> spare_;
    std::pmr::monotonic_buffer_resource memory_{HugePages::page, &HugePages::resource()};
};

}  // namespace weir
