// Puts one block between a Source and a Sink, for its author's tests. It works with any test framework.
#pragma once

#include <map>

#include "weir/builder.hpp"
#include "weir/simulation.hpp"

namespace weir {

/// The block is called `block`. Each input has a Source, and each output a Hold and a Sink, such as `gate_out`.
class TestBench {
public:
    TestBench(std::shared_ptr<const Catalog> catalog, std::string type, AgentBuilder::Entries parameters = {});
    TestBench(const std::filesystem::path& plugin, std::string type, AgentBuilder::Entries parameters = {});

    void arrivals(const std::vector<double>& times, const std::string& port = "in");
    /// No agent can leave from the one time until the other.
    void shutExits(double from, double until);
    /// Runs a script or a lambda at a time.
    void at(double time, Data action);
    /// For whatever else the block needs: pools, variables, attributes, outputs.
    ModelBuilder& model() { return model_; }

    /// Throws a Refusal for a faulty model, and a RunError if the run fails.
    RunResult run(double stopTime = infinity);

    /// When agents left by a port in the last run, and which.
    [[nodiscard]] std::vector<double> departures(const std::string& port = "out") const;
    [[nodiscard]] std::vector<std::uint64_t> departedIds(const std::string& port = "out") const;

private:
    std::shared_ptr<const Catalog> catalog_;
    std::string type_;
    Data parameters_;
    ModelBuilder model_;
    std::map<std::string, Data> arrivals_;
    std::vector<std::pair<double, double>> shut_;
    std::size_t actions_ = 0;
    std::multimap<std::string, std::pair<double, std::uint64_t>> departures_;
};

}  // namespace weir
