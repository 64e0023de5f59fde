#include "tests/support/folder.hpp"
#include "tests/support/models.hpp"

namespace weir::test {
namespace {

Folder::Outcome runWith(const std::string& type, const std::string& plugins) {
    const Folder folder;
    folder.writeModel(chart(concat(R"("s": {"type": "Source", "times": [3]}, "mine": {"type": ")", type, "\"}"),
                            R"("s -> mine -> done")"));
    folder.write("text.so", "This is no library, though it is long enough to have the header of one. Truly it is not.");
    return folder.run("weir run model.json --quiet --plugins " + plugins);
}

TEST(Plugins, ABrokenFileIsReportedAndLeftOut) {
    for (const auto& [place, file, cause] : {std::tuple{".", "text.so", "move it away"},
                                             {WEIR_FAULTY_DIR "/no_entry", "no_entry.so", "WEIR_PLUGIN"},
                                             {WEIR_FAULTY_DIR "/other_version", "other_version.so", "version 999"}}) {
        const auto outcome = runWith("Hold", place);
        EXPECT_EQ(outcome.out, "3 1\n");
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(file), HasSubstr(cause)));
    }
}

TEST(Plugins, ARepeatedNameReplacesNothing) {
    const auto outcome = runWith("Conveyor", WEIR_FAULTY_DIR "/twin");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("twin.so"), HasSubstr("repeats the name Conveyor")));
}

TEST(Plugins, AnExceptionFailsTheRunWithBlockAndTime) {
    const auto outcome = runWith("Thrower", WEIR_FAULTY_DIR "/misbehaving");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("out of toner"), HasSubstr("mine"), HasSubstr("time 3")));
}

TEST(Plugins, AMissingTypeSaysWhereWeirLooked) {
    const auto outcome = runWith("Furnace", WEIR_FAULTY_DIR "/no_entry");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("Furnace"), HasSubstr("lib/weir/plugins")));
}

TEST(PluginCheck, CatchesEachFaultyBlock) {
    const auto outcome = Folder().run("weir plugin check " WEIR_FAULTY_DIR "/misbehaving/misbehaving.so 2>&1");
    EXPECT_EQ(outcome.status, 1);
    for (const std::string type : {"Thrower", "Unrepeatable", "Loser"})
        EXPECT_THAT(outcome.out, HasSubstr(type + ": FAILED"));
}

TEST(PluginCheck, PassesTheStockPlugins) {
    const auto outcome =
        Folder().run("for file in " WEIR_BIN_DIR "/../lib/weir/plugins/*.so; do weir plugin check $file || exit; done");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(PluginNew, NeverOverwrites) {
    const Folder folder;
    ASSERT_EQ(folder.run("weir plugin new oven").status, 0);
    folder.write("oven/block.cpp", "mine");
    EXPECT_EQ(folder.run("weir plugin new oven").status, 2);
    EXPECT_EQ(folder.read("oven/block.cpp"), "mine");
}

}  // namespace
}  // namespace weir::test
