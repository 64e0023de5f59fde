// Runs each file under tests/cases through the program. tests/cases/README.md describes them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/folder.hpp"

namespace weir::test {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> wordsOf(std::string text, const char* separators) {
    std::vector<std::string> words;
    boost::trim(text);
    if (!text.empty()) boost::split(words, text, boost::is_any_of(separators));
    return words;
}

struct Played {
    Folder::Outcome outcome;
    Json results;
};

Played play(const Json& script) {
    const Folder folder;
    folder.write("model.json",
                 script.contains("modelText") ? script["modelText"].get<std::string>() : script["model"].dump(2));
    const Json files = script.value("files", Json::object());
    for (const auto& [name, content] : files.items()) folder.write(name, content);
    const std::string command = script.value("command", script.contains("console") ? "console" : "run");
    std::string line = concat("weir ", command, " model.json");
    if (command != "console" && command != "check") line += " --quiet --out results.json";
    for (const Json& argument : script.value("args", Json::array()))
        line += concat(" '", argument.get<std::string>(), "'");
    folder.write("input", boost::join(script.value("console", std::vector<std::string>()), "\n") + "\n");
    const Folder::Outcome outcome = folder.run(line + " <input");
    return {outcome, folder.has("results.json") ? Json::parse(folder.read("results.json")) : Json()};
}

void expectPrinted(const std::string& out, const std::vector<std::string>& expected, double tolerance) {
    const std::vector<std::string> lines = wordsOf(out, "\n");
    ASSERT_EQ(lines.size(), expected.size()) << out;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const std::vector<std::string> got = wordsOf(lines[line], " ");
        const std::vector<std::string> wanted = wordsOf(expected[line], " ");
        ASSERT_EQ(got.size(), wanted.size()) << lines[line];
        for (std::size_t word = 0; word < got.size(); ++word) {
            if (got[word] != wanted[word]) {
                EXPECT_NEAR(std::stod(got[word]), std::stod(wanted[word]), tolerance) << lines[line];
            }
        }
    }
}

void expectAt(const Json& results, const std::string& path, const Json& expected) {
    SCOPED_TRACE(path);
    const Json& got = results.at(Json::json_pointer("/" + boost::replace_all_copy(path, ".", "/")));
    if (expected.is_array()) {
        EXPECT_NEAR(got.get<double>(), expected[0].get<double>(), expected[1].get<double>());
    } else if (expected.is_number()) {
        EXPECT_NEAR(got.get<double>(), expected.get<double>(), 1e-9);
    } else {
        EXPECT_EQ(got, expected);
    }
}

class Case : public testing::TestWithParam<std::filesystem::path> {};

TEST_P(Case, HasItsKnownAnswer) {
    const Json script = Json::parse(contentOf(GetParam()));
    const auto [outcome, results] = play(script);
    ASSERT_EQ(outcome.status, script.value("exit", 0)) << outcome.err;
    for (const std::string& word : script.value("mentions", std::vector<std::string>()))
        EXPECT_THAT(outcome.err, testing::HasSubstr(word));
    if (script.contains("prints")) expectPrinted(outcome.out, script["prints"], script.value("tolerance", 1e-9));
    const Json outputs = script.value("outputs", Json::object());
    for (const auto& [name, expected] : outputs.items()) expectAt(results, concat("outputs.", name, ".mean"), expected);
    const Json paths = script.value("results", Json::object());
    for (const auto& [path, expected] : paths.items()) expectAt(results, path, expected);
    for (const std::string kind : {"same", "differs"}) {
        for (const Json& change : script.value(kind, Json::array())) {
            Json changed = script;
            changed.update(change);
            EXPECT_EQ(play(changed).results.at("outputs") == results.at("outputs"), kind == "same") << change;
        }
    }
}

std::vector<std::filesystem::path> allCases() {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(sourceFolder / "tests/cases"))
        if (entry.path().extension() == ".json") files.push_back(entry);
    return files;
}

INSTANTIATE_TEST_SUITE_P(Cases, Case, testing::ValuesIn(allCases()), [](const auto& info) {
    return boost::replace_all_copy(info.param.stem().string(), "-", "_");
});

}  // namespace
}  // namespace weir::test
