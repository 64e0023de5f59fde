// What --vary and --scenarios say. Everything here throws a Refusal for bad input.
#pragma once

#include <string>
#include <vector>

#include "weir/model.hpp"
#include "weir/table.hpp"

namespace weir {

/// NAME=1,2,5 or NAME=FROM:TO:STEP or, for a continuous range, NAME=FROM:TO.
struct Variation {
    static Variation parse(const std::string& text);

    [[nodiscard]] bool continuous() const { return listed.empty() && step == 0; }
    [[nodiscard]] double count() const;
    [[nodiscard]] std::string value(std::size_t index) const;

    std::string name;
    std::vector<std::string> listed;
    double from = 0;
    double to = 0;
    double step = 0;
};

std::vector<Variation> parseVariations(const std::vector<std::string>& texts);

struct Scenario {
    std::string name;
    Assignments assignments;
};

/// Each scenario with every combination of the values, the last variation changing fastest.
std::vector<Scenario> combine(std::vector<Scenario> scenarios, const std::vector<Variation>& variations);

/// A row for each scenario, and a column for each parameter that it sets. `ignored` gets the other columns.
std::vector<Scenario> readScenarios(const Model& model, const TableSource& source, std::vector<std::string>& ignored);

}  // namespace weir
