#include "kernel/event_queue.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "weir/agent.hpp"

namespace weir {
namespace {

/// So few events are quicker in the sorted array alone.
constexpr std::size_t tooFewForARung = 12;

constexpr auto later = [](const Event& first, const Event& second) { return second.before(first); };

/// Near the square root: then a new event seldom falls into the bucket that is already sorted.
double bucketSizeFor(std::size_t events) { return 2 * std::sqrt(static_cast<double>(events)); }

}  // namespace

EventQueue::EventQueue() {
    rungsEnd_ = rungs_.data();
    near_.resize(shortRun + 2, {instantOf(infinity), 0, nullptr, 0});
    top_ = near_.data();
    shortEnd_ = top_ + shortRun;
    setBounds();
}

void EventQueue::setBounds() {
    const bool hasRungs = rungsEnd_ != rungs_.data();
    floor_ = near_.data() + (!late_.empty() ? near_.size() : hasRungs ? 1 : 0);
    nearBefore_ = !hasRungs ? instantOf(infinity) : top_ != near_.data() ? near_[1].instant : Instant{};
}

void EventQueue::reserveNear(std::size_t count) {
    if (count + 2 <= near_.size()) return;
    const std::ptrdiff_t used = top_ - near_.data();
    near_.resize(count + count / 2 + 2);
    top_ = near_.data() + used;
    shortEnd_ = near_.data() + shortRun;
    setBounds();
}

void EventQueue::extend(Bucket& bucket) {
    Chunk* chunk = spareChunks_ != nullptr ? std::exchange(spareChunks_, spareChunks_->older)
                                           : new (chunks_.allocate(sizeof(Chunk), alignof(Chunk))) Chunk;
    chunk->older = bucket.newest;
    prefetch<0, 65>(spareChunks_);
    bucket = {chunk->events.data(), chunk->events.data() + Chunk::capacity, chunk};
}

std::uint64_t EventQueue::extendWith(Bucket& bucket, Instant instant, std::uint64_t order, Handler* handler,
                                     std::uint64_t payload) {
    append(bucket, {instant, order, handler, payload});
    return order;
}

/// Empties the bucket, newest event first.
template <class Visit>
void EventQueue::drain(Bucket& bucket, Visit visit) {
    const Bucket taken = std::exchange(bucket, {});
    for (Chunk* chunk = taken.newest; chunk != nullptr;) {
        const Event* end = chunk == taken.newest ? taken.end : chunk->events.data() + Chunk::capacity;
        if (chunk->older != nullptr) prefetch<0, sizeof(Chunk) - 63>(chunk->older);
        while (end != chunk->events.data()) visit(*--end);
        Chunk* older = std::exchange(chunk->older, spareChunks_);
        spareChunks_ = std::exchange(chunk, older);
    }
}

std::uint64_t EventQueue::insertInLongRun(Instant instant, std::uint64_t order, Handler* handler,
                                          std::uint64_t payload) {
    const Event event{instant, order, handler, payload};
    const auto nearSize = static_cast<std::size_t>(top_ - near_.data());
    if (!top_[1 - shortRun].before(event)) {
        if (rarely(top_ + 1 == &near_.back())) reserveNear(nearSize + 1);
        return insertNear(event), order;
    }
    late_.push_back(event);
    std::push_heap(late_.begin(), late_.end(), later);
    setBounds();
    if (late_.size() <= nearSize / 4) return order;

    // The buckets are too coarse for what the model does now.
    Bucket all;
    const std::size_t count = nearSize + late_.size();
    while (top_ != near_.data()) append(all, *top_--);
    for (const Event& waiting : late_) append(all, waiting);
    late_.clear();
    spread(all, count);
    setBounds();
    return order;
}

void EventQueue::bringFrontForward() {
    while (true) {
        if (!late_.empty() && late_.front().before(*top_)) {
            reserveNear(static_cast<std::size_t>(top_ - near_.data()) + 1);
            *++top_ = late_.front();
            std::pop_heap(late_.begin(), late_.end(), later);
            late_.pop_back();
        } else if (top_ == near_.data()) {
            if (rungsEnd_ == rungs_.data()) break;
            takeNextBucket();
            prefetchNear();
        } else {
            break;
        }
    }
    setBounds();
}

void EventQueue::takeNextBucket() {
    Rung& rung = rungsEnd_[-1];
    Bucket* next = &rung.bucketAt(rung.next);
    while (next->newest == nullptr && next != &rung.buckets.back()) ++next;
    const bool wasLast = next == &rung.buckets.back();
    rung.next = static_cast<double>(next - rung.buckets.data() + 1);
    if (wasLast) --rungsEnd_;
    if (next->newest == nullptr) return;

    Bucket bucket = std::exchange(*next, {});
    auto count = static_cast<std::size_t>(bucket.end - bucket.newest->events.data());
    for (const Chunk* chunk = bucket.newest->older; chunk != nullptr; chunk = chunk->older) count += Chunk::capacity;
    if (count > tooFewForARung && (wasLast || count * count > 256 * size())) {
        spread(bucket, count);
    } else {
        sortIntoNear(bucket, count);
    }
}

void EventQueue::spread(Bucket& bucket, std::size_t count) {
    if (rungsEnd_ == rungs_.data() + rungs_.size()) return sortIntoNear(bucket, count);

    // Widths follow the median of a sample, which a heavy tail or one far event cannot stretch.
    std::array<double, 15> sample{};
    std::size_t sampled = 0;
    const std::size_t stride = count / sample.size() + 1;
    std::size_t place = 0;
    for (const Chunk* chunk = bucket.newest; chunk != nullptr; chunk = chunk->older) {
        const auto filled =
            chunk == bucket.newest ? static_cast<std::size_t>(bucket.end - chunk->events.data()) : Chunk::capacity;
        for (; place < filled; place += stride) sample[sampled++] = chunk->events[place].time();
        place -= filled;
    }
    std::sort(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(sampled));
    const double lowest = sample[0];
    const double halfSpan = (sample[sampled / 2] > lowest ? sample[sampled / 2] : sample[sampled - 1]) - lowest;

    constexpr double halfSpansCovered = 12;
    const double bucketsPerHalfSpan = std::ceil(static_cast<double>(count) / 1.5 / bucketSizeFor(count));
    Rung& rung = *rungsEnd_++;
    rung.next = 0;
    if (halfSpan > 1e-290) {
        rung.start = lowest - halfSpan / 4;
        rung.scale = bucketsPerHalfSpan / halfSpan;
        rung.last = bucketsPerHalfSpan * halfSpansCovered;
    } else {
        // Nearly all times are equal. They get the first bucket, and whatever is later gets the second.
        rung.start = lowest;
        rung.scale = 1e290;
        rung.last = 1;
    }
    rung.buckets.assign(static_cast<std::size_t>(rung.last) + 1, {});
    drain(bucket,
          [&](const Event& event) { append(rung.bucketAt(std::max(0.0, rung.positionOf(event.time()))), event); });

    // What is earlier than the rung's start must find the first bucket gone, so that it goes to near_.
    rung.next = 1;
    std::size_t first = 0;
    Bucket& earliest = rung.buckets[0];
    for (const Chunk* chunk = earliest.newest; chunk != nullptr; chunk = chunk->older) first += Chunk::capacity;
    if (first != 0) sortIntoNear(earliest, first - static_cast<std::size_t>(earliest.limit - earliest.end));
}

void EventQueue::sortIntoNear(Bucket& bucket, std::size_t count) {
    reserveNear(count);
    if (count <= 4) return drain(bucket, [this](const Event& event) { insertNear(event); });

    if (unsorted_.size() < count) unsorted_.resize(count);
    Event* const events = unsorted_.data();
    Event* filled = events;
    double lowest = infinity;
    double highest = -infinity;
    const auto gather = [&](const Event& event, bool gone) {
        *filled = event;
        filled += 1 - static_cast<std::ptrdiff_t>(gone);
        lowest = std::min(lowest, event.time());
        highest = std::max(highest, event.time());
    };
    if (cancelledInside_ == 0) {
        drain(bucket, [&](const Event& event) { gather(event, false); });
    } else {
        drain(bucket, [&](const Event& event) { gather(event, isCancelled(event)); });
        cancelledInside_ -= count - static_cast<std::size_t>(filled - events);
        count = static_cast<std::size_t>(filled - events);
        if (count == 0) return;
    }

    Event* const sorted = near_.data() + 1;
    top_ = sorted + count - 1;
    const auto sortByComparison = [&] {
        std::copy(events, filled, sorted);
        if (!std::is_sorted(sorted, top_ + 1, later)) std::sort(sorted, top_ + 1, later);
    };
    if (highest - lowest < 1e-290) return sortByComparison();

    // A counting sort into more slots than events leaves few out of order, and has no branch to mispredict.
    const std::size_t slots = 3 * count;
    const double scale = (static_cast<double>(slots) - 0.5) / (highest - lowest);
    const auto slotFor = [=](const Event& event) {
        return static_cast<std::int64_t>((highest - event.time()) * scale);
    };
    slotStarts_.assign(slots, 0);
    std::uint32_t* const starts = slotStarts_.data();
    std::uint32_t fullest = 0;
    for (const Event* event = events; event != filled; ++event) fullest = std::max(fullest, ++starts[slotFor(*event)]);
    if (fullest > shortRun) return sortByComparison();
    for (std::uint32_t total = 0, slot = 0; slot < slots; ++slot) total += std::exchange(starts[slot], total);
    for (const Event* event = events; event != filled; ++event) sorted[starts[slotFor(*event)]++] = *event;

    for (Event* next = sorted + 1; next <= top_; ++next) {
        if (!next[-1].before(*next)) continue;
        const Event event = *next;
        Event* place = next;
        for (; place[-1].before(event); --place) *place = place[-1];
        *place = event;
    }
}

/// Fetches what the events that have just come near will work on. Many fetches at once take little longer than one.
void EventQueue::prefetchNear() const {
    constexpr std::size_t fitsInCache = 4000;
    constexpr std::ptrdiff_t most = 2000;
    if (size() < fitsInCache) return;
    const std::span<const Event> coming(top_ + 1 - std::min(top_ - near_.data(), most), top_ + 1);
    const Handler* known = nullptr;
    std::uint64_t marks = 0;
    for (const Event& event : coming) {
        // A handler lies inside its block. A payload is often an address, and is a number if its top bits are set.
        if (std::exchange(known, event.handler) != event.handler) prefetch<-192, 96>(known);
        if (event.payload - 1 < std::uint64_t{1} << 48U) prefetch<0, 128>(std::bit_cast<const void*>(event.payload));
        marks |= event.order;
    }
    if ((marks & Event::forAgent) == 0) return;
    for (const Event& event : coming) {
        if (event.order % Event::tieUnit == Event::forAgent)
            std::bit_cast<const Agent*>(event.payload)->prefetchNeighbours();
    }
}

void EventQueue::cancel(std::uint64_t order) {
    --size_;
    if (rungsEnd_ == rungs_.data() && top_ <= shortEnd_) {
        for (Event* event = top_; event != near_.data(); --event) {
            if (event->order != order) continue;
            for (; event != top_; ++event) event->copy(event[1]);
            --top_;
            return;
        }
    }
    cancelled_.insert(order);
    ++cancelledInside_;
    if (rarely(++cancellations_ > 2 * size() + 64)) sweep();
}

/// Comes after twice as many cancellations as there are events, so they cannot pile up and each costs little.
void EventQueue::sweep() {
    if (cancelledInside_ != 0) {
        const auto gone = [this](const Event& event) { return isCancelled(event); };
        top_ = std::remove_if(near_.data() + 1, top_ + 1, gone) - 1;
        std::erase_if(late_, gone);
        std::make_heap(late_.begin(), late_.end(), later);
        for (Rung* rung = rungs_.data(); rung != rungsEnd_; ++rung) {
            for (Bucket& bucket : rung->buckets) {
                drain(bucket, [&](const Event& event) {
                    if (!gone(event)) append(bucket, event);
                });
            }
        }
    }
    cancelled_.clear();
    cancellations_ = cancelledInside_ = 0;
}

bool EventQueue::any(bool (*test)(const Event&)) {
    const auto holds = [&](const Event& event) {
        return (cancelledInside_ == 0 || !isCancelled(event)) && test(event);
    };
    if (std::any_of(near_.data() + 1, top_ + 1, holds) || std::any_of(late_.begin(), late_.end(), holds)) return true;
    for (const Rung* rung = rungs_.data(); rung != rungsEnd_; ++rung) {
        for (const Bucket& bucket : rung->buckets) {
            for (const Chunk* chunk = bucket.newest; chunk != nullptr; chunk = chunk->older) {
                const Event* end = chunk == bucket.newest ? bucket.end : chunk->events.data() + Chunk::capacity;
                if (std::any_of(chunk->events.data(), end, holds)) return true;
            }
        }
    }
    return false;
}

}  // namespace weir
