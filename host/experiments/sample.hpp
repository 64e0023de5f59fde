// The runs of one scenario, folded in the order of their replications, so that no thread count changes a digit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/experiments/estimate.hpp"
#include "weir/model.hpp"
#include "weir/results.hpp"

namespace weir {

class Sample {
public:
    struct RunSummary {
        std::uint64_t replication;
        EngineState state;
        bool interrupted;
        double time;
        std::uint64_t events;
        std::uint64_t created;
        std::uint64_t destroyed;
        Key fingerprint;
        std::vector<std::string> messages;  ///< Its error, or else its remarks.

        [[nodiscard]] bool failed() const { return state == EngineState::Error; }
    };

    struct Output {
        std::vector<Estimate> estimates;  ///< One, or one for each item of a list.
        std::vector<double> values;
        std::vector<std::size_t> ends;  ///< Of each run's values.
        bool isList = false;

        /// Empty for a run that failed.
        [[nodiscard]] std::span<const double> of(std::size_t run) const {
            const std::size_t start = run == 0 ? 0 : ends[run - 1];
            return std::span(values).subspan(start, ends[run] - start);
        }
    };

    struct Curve {
        std::size_t row;
        std::vector<double> times;
        std::vector<Estimate> values;
    };

    Sample(const Model& model, Assignments set, std::string label = {});

    void add(const RunResult& result);

    /// Of this sample's values less those of `baseline`, replication by replication.
    [[nodiscard]] std::vector<Estimate> differences(const Sample& baseline, std::size_t output) const;

    /// How many runs it would take for every output's half-width to be within this share of its mean.
    [[nodiscard]] double runsNeeded(double precision) const;

    std::string name;
    Assignments assignments;                                      ///< What tells it from the other scenarios.
    std::vector<std::pair<std::string, std::string>> parameters;  ///< The same names, with their values as JSON.
    std::shared_ptr<const ResultLayout> layout;
    std::vector<RunSummary> runs;
    std::vector<Output> outputs;
    std::vector<Estimate> figures;
    std::vector<Curve> curves;
    std::size_t failures = 0;
};

}  // namespace weir
