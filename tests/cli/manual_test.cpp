// Runs the manual's examples. A fence with file=NAME is written to that file. In a console fence, each line after
// "$ " is run, and each other line must be in its output.
#include <boost/algorithm/string/trim.hpp>

#include "tests/support/folder.hpp"
#include "tests/support/models.hpp"

namespace weir::test {
namespace {

void replay(const Folder& folder, const std::string& transcript) {
    std::istringstream lines(transcript);
    std::string output;
    for (std::string line; std::getline(lines, line);) {
        while (line.ends_with('\\')) {
            std::string more;
            std::getline(lines, more);
            line += "\n" + more;
        }
        boost::trim(line);
        if (line.starts_with("$ ")) {
            const auto outcome = folder.run(line.substr(2));
            output = outcome.out + outcome.err;
            EXPECT_EQ(outcome.status, 0) << line << "\n" << output;
        } else if (line != "...") {
            EXPECT_THAT(output, HasSubstr(line));
        }
    }
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, ExamplesRun) {
    const Folder folder;
    copy(sourceFolder / "configs", folder.path / "configs");
    std::istringstream page(contentOf(sourceFolder / "docs" / (GetParam() + ".md")));
    int transcripts = 0;
    for (std::string opening; std::getline(page, opening);) {
        if (!opening.starts_with("```")) continue;
        std::string body;
        for (std::string line; std::getline(page, line) && line != "```";) body += line + "\n";
        if (const auto name = opening.find("file="); name != std::string::npos)
            folder.write(opening.substr(name + 5), body);
        if (opening != "```console") continue;
        replay(folder, body);
        ++transcripts;
    }
    EXPECT_GT(transcripts, 0);
}

std::vector<std::string> pagesWithTranscripts() {
    std::vector<std::string> pages;
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder / "docs"))
        if (contentOf(entry).find("```console") != std::string::npos) pages.push_back(entry.path().stem());
    return pages;
}

INSTANTIATE_TEST_SUITE_P(Docs, Manual, testing::ValuesIn(pagesWithTranscripts()), [](const auto& info) {
    std::string name = info.param;
    std::erase(name, '-');
    return name;
});

TEST(Reference, IsWhatTheDeclarationsSay) {
    EXPECT_TRUE(Folder().run("weir blocks --markdown").out == contentOf(sourceFolder / "docs/blocks.md"))
        << "Run: build/bin/weir blocks --markdown > docs/blocks.md";
}

}  // namespace
}  // namespace weir::test
