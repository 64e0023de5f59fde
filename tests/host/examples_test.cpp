// The recorded fingerprints show that a result has moved. Whether it is right is for the other tests to say.
#include <fmt/format.h>

#include "tests/support/folder.hpp"
#include "tests/support/models.hpp"

namespace weir::test {
namespace {

class Example : public testing::TestWithParam<std::string> {};

TEST_P(Example, HasItsFingerprintHoweverItIsRun) {
    const Model model(stockCatalog(), ModelSource::fromFile(sourceFolder / "configs" / (GetParam() + ".json")));
    const RunResult fast = Simulation(model).run();
    ASSERT_FALSE(fast.failed()) << fast.error;
    EXPECT_THAT(contentOf(sourceFolder / "tests/host/fingerprints.txt"),
                HasSubstr(fmt::format("{} {:016x}", GetParam(), fast.fingerprint)));

    Simulation watched(model);
    const auto listening = watched.engine().onAgentMoved([](const Move&) {});
    watched.engine().start();
    for (int steps = 0; watched.engine().getState() == EngineState::Paused; ++steps) {
        watched.engine().step();
        if (steps % 5000 == 0) watched.result();
    }
    EXPECT_EQ(watched.result().fingerprint, fast.fingerprint);
    EXPECT_EQ(watched.result().outputs, fast.outputs);
}

std::vector<std::string> allExamples() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder / "configs"))
        if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
    return names;
}

INSTANTIATE_TEST_SUITE_P(Configs, Example, testing::ValuesIn(allExamples()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weir::test
