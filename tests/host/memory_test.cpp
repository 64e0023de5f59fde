// The sanitizers replace the allocator, and look for leaks themselves.
#ifndef WEIR_SANITIZED
#include <malloc.h>

#include <atomic>

#include "tests/support/models.hpp"

namespace {
std::atomic<long> allocations;
}

void* operator new(std::size_t bytes) {
    ++allocations;
    return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace weir::test {
namespace {

const std::string station =
    R"x("variables": {"n": 0}, "blocks": {"s": {"type": "Source", "rate": 1}, "q": {"type": "Queue", "capacity": 5}, "h": {"type": "Hold"},
    "d": {"type": "Delay", "capacity": 2, "delayTime": "uniform(0.5, 1.5)", "onExit": "n += 1"}, "p": {"type": "ResourcePool", "capacity": 2},
    "w": {"type": "Service", "pool": "p", "delayTime": "uniform(0.5, 1.5)"}, "k": {"type": "Sink"}}, "connections": ["s -> q -> h -> d -> w -> k"])x";

TEST(Memory, ASteadyRunDoesNotAllocate) {
    Simulation simulation(modelOf(station));
    simulation.engine().start();
    simulation.engine().runFast(1e6);
    const long before = allocations;
    simulation.engine().runFast(1.2e6);
    EXPECT_EQ(allocations - before, 0);
}

TEST(Memory, TenThousandStartsLeaveNothingBehind) {
    Simulation simulation(modelOf(station));
    const auto inUseAfter = [&engine = simulation.engine()](int runs) {
        for (int run = 0; run < runs; ++run) EXPECT_TRUE(engine.start() && engine.runFast(20) && engine.stop());
        return mallinfo2().uordblks;
    };
    const std::size_t before = inUseAfter(100);
    EXPECT_LE(inUseAfter(10000), before + 4096);
}

}  // namespace
}  // namespace weir::test
#endif
