// Runs a model that a test writes in place.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "weir/simulation.hpp"

namespace weir::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline const std::shared_ptr<const Catalog>& stockCatalog() {
    static const auto catalog = std::make_shared<const Catalog>();
    return catalog;
}

/// `members` are those of the model's object, but for "weir".
inline Model modelOf(const std::string& members, const Overrides& overrides = {},
                     const std::shared_ptr<const Catalog>& catalog = stockCatalog()) {
    return {catalog, ModelSource::fromText(R"({"weir": 1, )" + members + "}"), overrides};
}

/// Has a model's lines gathered in `printed`, with a bar between them.
inline RunSettings printingTo(std::string& printed, const Model& model) {
    RunSettings settings = model.settings();
    settings.print = [&printed](std::string_view line) { printed += concat(printed.empty() ? "" : "|", line); };
    return settings;
}

inline std::string printsOf(const Model& model) {
    std::string printed;
    const RunResult result = Simulation(model, printingTo(printed, model)).run();
    return result.failed() ? concat(printed, "|FAILED ", result.error) : printed;
}
inline std::string prints(const std::string& members) { return printsOf(modelOf(members)); }

inline RunResult resultOf(const std::string& members) {
    RunResult result = Simulation(modelOf(members)).run();
    EXPECT_FALSE(result.failed()) << result.error;
    return result;
}

inline std::string failureOf(const std::string& members) { return Simulation(modelOf(members)).run().error; }

inline std::string refusalOf(const std::string& members) {
    try {
        modelOf(members).checkWiring();
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
    return "(accepted)";
}

inline std::string remarksOf(const std::string& members) {
    std::string all;
    for (const std::string& remark : resultOf(members).remarks) all += remark + "\n";
    return all;
}

/// A flowchart that ends in the Sink `done`, which prints the time and the agent's id.
inline std::string chart(const std::string& blocks, const std::string& connections, const std::string& more = "") {
    return concat(R"("blocks": {)", blocks,
                  R"x(, "done": {"type": "Sink", "onEnter": "print(time(), agent.id)"}}, "connections": [)x",
                  connections, "]", more.empty() ? "" : ", ", more);
}

/// A block that runs an action once.
inline std::string at(double time, const std::string& action) {
    return concat(R"(, "at)", std::hash<std::string>()(concat(time, action)) % 1000000,
                  R"(": {"type": "EventTimeout", "timeout": )", time, R"(, "action": ")", action, "\"}");
}

}  // namespace weir::test
