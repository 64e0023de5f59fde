// The pending events, in order of time and then of `order`.
//
// A ladder: the nearest events stand in a short sorted array, and the rest lie unsorted in the buckets of a few rungs.
// A bucket is sorted, or spread over a finer rung, only when its turn comes. A handful of events needs no rung at all.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernel/huge_pages.hpp"
#include "kernel/order_set.hpp"
#include "weir/chain.hpp"
#include "weir/event.hpp"
#include "weir/memory.hpp"

namespace weir {

class EventQueue : Pinned {
public:
    EventQueue();

    /// Cancelled events do not count.
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The time must be finite, and not negative. Returns `order`.
    [[gnu::always_inline]] std::uint64_t push(Instant instant, std::uint64_t order, Handler* handler,
                                              std::uint64_t payload) {
        // Every call here is the last thing done, which spares the common case a stack frame.
        ++size_;
        for (Rung* rung = rungs_.data(); instant >= nearBefore_;) {
            const double position = rung->positionOf(std::bit_cast<double>(instant));
            if (position < rung->next) {
                if (++rung == rungsEnd_) break;
                continue;
            }
            Bucket& bucket = rung->bucketAt(position);
            if (rarely(bucket.end == bucket.limit)) return extendWith(bucket, instant, order, handler, payload);
            *bucket.end++ = {instant, order, handler, payload};
            prefetch<64, 65>(bucket.end);
            return order;
        }
        if (rarely(top_ >= shortEnd_) && rarely(instant >= top_[1 - shortRun].instant || top_ + 1 == &near_.back()))
            return insertInLongRun(instant, order, handler, payload);
        insertNear({instant, order, handler, payload});
        return order;
    }

    /// The first event. With none, one at infinity.
    const Event& front() {
        while (dropIfCancelled(peek())) {
        }
        return *top_;
    }

    /// The same, but it may be a cancelled event. That is enough to tell whether another comes before all.
    [[gnu::always_inline]] const Event& peek() {
        if (rarely(top_ < floor_)) bringFrontForward();
        return *top_;
    }

    /// Takes what peek() has just given.
    [[gnu::always_inline]] bool dropIfCancelled(const Event& first) {
        return rarely(cancelled_.mayContain(first.order)) && dropFirstIfCancelled();
    }

    /// Removes the first event, which must just have been seen, and not be cancelled.
    void pop() {
        --top_;
        --size_;
    }

    /// The event must be pending.
    [[gnu::noinline]] void cancel(std::uint64_t order);

    /// Whether `test` holds for a pending event.
    bool any(bool (*test)(const Event&));

private:
    static constexpr std::ptrdiff_t shortRun = 32;

    /// Buckets are lists of chunks from one pool, so memory follows the number of events and not their history.
    struct alignas(64) Chunk {
        /// It makes an odd number of cache lines, which spreads the buckets over the cache.
        static constexpr std::size_t capacity = 33;
        Chunk* older;
        alignas(sizeof(Event)) std::array<Event, capacity> events;
    };
    struct Bucket {
        Event* end = nullptr;
        Event* limit = nullptr;
        Chunk* newest = nullptr;
    };

    /// Buckets of equal width. The last takes everything later.
    struct Rung {
        double start = 0;
        double scale = 0;
        double next = 0;  ///< The first bucket that has not had its turn.
        double last = 0;
        std::vector<Bucket> buckets;

        /// It never falls as time rises, even in floating point, and nothing else decides where an event lies.
        [[nodiscard]] double positionOf(double time) const { return (time - start) * scale; }
        Bucket& bucketAt(double position) { return buckets[static_cast<std::int64_t>(std::min(position, last))]; }
    };

    [[gnu::always_inline]] void append(Bucket& bucket, const Event& event) {
        if (rarely(bucket.end == bucket.limit)) extend(bucket);
        *bucket.end++ = event;
    }

    [[gnu::always_inline]] void insertNear(const Event& event) {
        Event* place = top_++;
        for (; place->before(event); --place) place[1].copy(*place);
        place[1].copy(event);
    }

    template <class Visit>
    void drain(Bucket& bucket, Visit visit);
    void extend(Bucket& bucket);
    [[gnu::noinline]] std::uint64_t extendWith(Bucket& bucket, Instant instant, std::uint64_t order, Handler* handler,
                                               std::uint64_t payload);
    void setBounds();
    [[gnu::noinline]] std::uint64_t insertInLongRun(Instant instant, std::uint64_t order, Handler* handler,
                                                    std::uint64_t payload);
    [[gnu::noinline]] void bringFrontForward();
    [[gnu::noinline]] bool dropFirstIfCancelled() {
        if (top_ == near_.data() || !isCancelled(*top_)) return false;
        --top_;
        --cancelledInside_;
        return true;
    }
    void takeNextBucket();
    void spread(Bucket& bucket, std::size_t count);
    void sortIntoNear(Bucket& bucket, std::size_t count);
    void reserveNear(std::size_t count);
    void prefetchNear() const;
    [[nodiscard]] bool isCancelled(const Event& event) const { return cancelled_.contains(event.order); }
    [[gnu::noinline]] void sweep();

    Event* top_ = nullptr;       ///< The last element of near_ in use: the first event.
    Event* shortEnd_ = nullptr;  ///< Below this, an insertion cannot be slow.
    /// Below this, peek() must look closer: a rung must refill near_, or late_ may hide the front.
    Event* floor_ = nullptr;
    Instant nearBefore_{};  ///< Whatever is earlier belongs in no rung. Infinity if there is none.
    Rung* rungsEnd_ = nullptr;
    std::size_t size_ = 0;
    std::vector<Event> near_;    ///< Latest first, above a sentinel at infinity.
    std::vector<Event> late_;    ///< A heap of events that belong deep in a long near_. It bounds the worst case.
    std::array<Rung, 8> rungs_;  ///< Coarsest first.

    Chunk* spareChunks_ = nullptr;
    std::pmr::monotonic_buffer_resource chunks_{&HugePages::resource()};
    std::vector<Event> unsorted_;
    std::vector<std::uint32_t> slotStarts_;

    OrderSet cancelled_;  ///< Since the last sweep. A run without cancellation never looks at it.
    std::size_t cancellations_ = 0;
    std::size_t cancelledInside_ = 0;
};

}  // namespace weir
