#include <gtest/gtest.h>

#include <weir/test_bench.hpp>

TEST(MyBlock, KeepsEachAgentForItsTime) {
    weir::TestBench bench(PLUGIN_FILE, "MyBlock", {{"time", 2}, {"capacity", 1}});
    bench.arrivals({0, 1});
    const weir::RunResult result = bench.run();
    EXPECT_EQ(bench.departures(), (std::vector<double>{2, 4}));
    EXPECT_EQ(result.figure("block", "times.mean"), 2);
}

TEST(MyBlock, KeepsAnAgentThatCannotLeave) {
    weir::TestBench bench(PLUGIN_FILE, "MyBlock", {{"time", 2}});
    bench.arrivals({0});
    bench.shutExits(0, 5);
    bench.run();
    EXPECT_EQ(bench.departures(), (std::vector<double>{5}));
}
