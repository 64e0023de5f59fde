// What one run leaves behind.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weir/observer.hpp"
#include "weir/random.hpp"
#include "weir/statistics.hpp"

namespace weir {

/// The names of a model's results, which all its runs share.
struct ResultLayout {
    struct Output {
        std::string name;
        bool isList = false;
        bool isBoolean = false;
    };

    /// A block. All the members of a population share one row, such as "cells[].machine".
    struct Row {
        std::string name;
        std::string type;
        std::size_t firstFigure = 0;
        std::shared_ptr<const std::vector<std::string>> figures;  ///< "count", "wait.mean", "wait.p90" ...
    };

    std::vector<Output> outputs;
    std::vector<Row> rows;
    std::size_t figures = 0;
};

struct RunResult {
    /// A TimeSeries, or the mean of a population of them.
    struct Curve {
        std::size_t row = 0;
        Series series;
    };

    /// These throw std::out_of_range for an unknown name. A number that does not exist is NaN.
    [[nodiscard]] const std::vector<double>& list(std::string_view output) const;
    [[nodiscard]] double output(std::string_view name) const { return list(name).at(0); }
    [[nodiscard]] double figure(std::string_view block, std::string_view name) const;

    [[nodiscard]] bool failed() const { return state == EngineState::Error; }

    std::shared_ptr<const ResultLayout> layout;
    std::uint64_t seed = 0;
    std::uint64_t replication = 0;
    EngineState state = EngineState::Finished;
    bool interrupted = false;
    bool refused = false;  ///< It failed before any action ran, so the fault is the model's.
    double time = 0;
    std::uint64_t events = 0;
    std::uint64_t created = 0;  ///< Flowing agents.
    std::uint64_t destroyed = 0;
    Key fingerprint = 0;
    std::vector<std::vector<double>> outputs;
    std::vector<double> figures;
    std::vector<Curve> curves;
    std::vector<std::string> remarks;
    std::string error;
    std::string errorBlock;
};

}  // namespace weir
