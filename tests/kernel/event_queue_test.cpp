#include "kernel/event_queue.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <set>

namespace weir::test {
namespace {

using Gap = double (*)(Random&);

const std::array<Gap, 7> gapShapes{
    [](Random& random) { return -std::log1p(-random.uniform()); },
    [](Random& /*random*/) { return 1.0; },
    [](Random& random) { return static_cast<double>(random.below(3)); },
    [](Random& random) { return std::pow(1 - random.uniform(), -4) - 1; },
    [](Random& random) { return random.uniform() < 0.9 ? 1e-6 * random.uniform() : 1e6 + random.uniform(); },
    [](Random& random) { return std::ldexp(1.0, static_cast<int>(random.below(1200)) - 1070); },
    [](Random& random) { return random.uniform() < 0.98 ? 0 : random.uniform(); }};

/// Grows to `size`, holds and drains, twice over, beside a sorted set.
void compareWithSortedSet(Gap gap, std::size_t size, double cancelShare, Key seed) {
    Random random(seed);
    EventQueue queue;
    std::set<std::pair<double, std::uint64_t>> sorted;
    std::vector<std::pair<double, std::uint64_t>> issued;
    double now = 0;
    const std::size_t period = 8 * size + 50;
    for (std::size_t step = 0; step < 2 * period || !sorted.empty(); ++step) {
        const bool fills = step < 2 * period && step % period < period * 3 / 4 && sorted.size() < size;
        if (random.uniform() < (fills ? 0.8 : step < 2 * period ? 0.3 : 0)) {
            const std::uint64_t order =
                (seed % 2 == 0 ? random.below(4) : random() >> 40U) << 32U | Event::tieUnit * (step + 1);
            const auto& [time, ticket] = issued.emplace_back(now + gap(random), order);
            sorted.emplace(time, ticket);
            queue.push(instantOf(time), ticket, nullptr, ticket + 7);
        } else if (!issued.empty() && random.uniform() < cancelShare) {
            const auto victim = issued[issued.size() - 1 - random.below(std::min(issued.size(), 2 * size))];
            if (sorted.erase(victim) != 0) queue.cancel(victim.second);
        } else if (!sorted.empty()) {
            const Event event = queue.front();
            ASSERT_EQ(std::pair(event.time(), event.order), *sorted.begin()) << "at step " << step;
            ASSERT_EQ(event.payload, event.order + 7);
            now = event.time();
            queue.pop();
            sorted.erase(sorted.begin());
        }
        ASSERT_EQ(queue.size(), sorted.size());
    }
    EXPECT_EQ(queue.front().time(), infinity);
}

TEST(EventQueue, AgreesWithASortedSetUnderRandomScheduleAndCancel) {
    Key seed = 0;
    for (const Gap gap : gapShapes) {
        for (const std::size_t size : {2, 20, 70, 600, 6000}) {
            for (const double cancelShare : {0.0, 0.1, 0.8}) {
                SCOPED_TRACE(concat("seed ", ++seed));
                compareWithSortedSet(gap, size, cancelShare, seed);
            }
        }
    }
}

TEST(EventQueue, CancelledEventsDoNotPileUp) {
    const auto bytesInUse = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    EventQueue queue;
    Random random(1);
    for (std::uint64_t order = 4; order <= 4000; order += 4) queue.push(instantOf(random.uniform()), order, nullptr, 0);
    const std::size_t before = bytesInUse();
    for (std::uint64_t order = 4004; order < 2'000'000; order += 4)
        queue.cancel(queue.push(instantOf(1e6 * random.uniform()), order, nullptr, 0));
    EXPECT_EQ(queue.size(), 1000);
    EXPECT_LT(bytesInUse(), before + 1'000'000);
}

}  // namespace
}  // namespace weir::test
