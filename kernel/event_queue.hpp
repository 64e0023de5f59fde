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

#include "weir/context.hpp"

namespace weir {

struct Event {
    double time;
    std::uint64_t order;  ///< Unique and never 0. It breaks ties, and is the event's ticket.
    Handler* handler;
    std::uint64_t payload;

    [[nodiscard]] bool before(const Event& other) const {
        return time < other.time || (time == other.time && order < other.order);
    }
};

class EventQueue : Pinned {
public:
    EventQueue();

    /// Cancelled events do not count.
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The time must be finite, and not before that of the last event popped.
    [[gnu::always_inline]] void push(double time, std::uint64_t order, Handler* handler, std::uint64_t payload) {
        ++size_;
        for (Rung* rung = rungs_.data(); rung != rungsEnd_; ++rung) {
            const double position = rung->positionOf(time);
            if (position >= rung->next) return append(rung->bucketAt(position), {time, order, handler, payload});
        }
        if (top_ >= shortEnd_) [[unlikely]] {
            return insertInLongRun(time, order, handler, payload);
        }
        insertNear({time, order, handler, payload});
    }

    /// The first event. With none, one at infinity.
    [[gnu::always_inline]] const Event& front() {
        if (top_ == near_.data() || needsCare_) [[unlikely]] {
            bringFrontForward();
        }
        return *top_;
    }

    /// Follows front().
    void pop() {
        --top_;
        --size_;
    }

    /// The event must be pending.
    void cancel(std::uint64_t order);

    /// Whether `test` holds for a pending event.
    bool any(bool (*test)(const Event&));

private:
    static constexpr std::ptrdiff_t shortRun = 32;

    /// Buckets are lists of chunks from one pool, so memory follows the number of events and not their history.
    struct Chunk {
        static constexpr std::size_t capacity = 32;
        std::array<Event, capacity> events;
        Chunk* older;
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
        if (bucket.end == bucket.limit) [[unlikely]] {
            extend(bucket);
        }
        *bucket.end++ = event;
    }

    [[gnu::always_inline]] void insertNear(const Event& event) {
        Event* place = top_++;
        for (; place->before(event); --place) place[1] = *place;
        place[1] = event;
    }

    template <class Visit>
    void drain(Bucket& bucket, Visit visit);
    void extend(Bucket& bucket);
    void insertInLongRun(double time, std::uint64_t order, Handler* handler, std::uint64_t payload);
    void bringFrontForward();
    void takeNextBucket();
    void spread(Bucket& bucket, std::size_t count);
    void sortIntoNear(Bucket& bucket, std::size_t count);
    void reserveNear(std::size_t count);
    [[nodiscard]] std::size_t slotOf(std::uint64_t order) const;
    [[nodiscard]] bool isCancelled(const Event& event) const;
    void sweep();

    Event* top_ = nullptr;       ///< The last element of near_ in use: the first event.
    Event* shortEnd_ = nullptr;  ///< Below this, an insertion cannot be slow.
    Rung* rungsEnd_ = nullptr;
    std::size_t size_ = 0;
    bool needsCare_ = false;     ///< late_ or a cancelled event may hide the true front.
    std::vector<Event> near_;    ///< Latest first, above a sentinel at infinity.
    std::vector<Event> late_;    ///< A heap of events that belong deep in a long near_. It bounds the worst case.
    std::array<Rung, 8> rungs_;  ///< Coarsest first.

    Chunk* spareChunks_ = nullptr;
    std::vector<std::unique_ptr<Chunk[]>> chunks_;
    std::vector<Event> unsorted_;
    std::vector<std::uint32_t> slotStarts_;

    /// A hash set of the orders cancelled since the last sweep. A run without cancellation never looks at it.
    std::vector<std::uint64_t> cancelled_;
    std::size_t cancellations_ = 0;
    std::size_t cancelledInside_ = 0;
};

}  // namespace weir
