// An engine with a model in it, which takes the results when a run ends.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "weir/model.hpp"
#include "weir/results.hpp"

namespace weir {

class Collector;

class Simulation : Pinned {
public:
    explicit Simulation(const Model& model) : Simulation(model, model.settings()) {}
    Simulation(const Model& model, RunSettings settings);
    ~Simulation();

    Engine& engine() { return engine_; }
    [[nodiscard]] const Model& model() const { return model_; }

    /// IDLE: what the next start builds.
    bool configure(const Model& model, RunSettings settings);

    /// From IDLE, runs to the end, carrying on after any pause, and stops. With a real-time scale it is paced.
    RunResult run(bool paced = false);

    /// The results of the run that has ended or, while one is under way, its results so far.
    RunResult result();

    /// An expression's value as print() shows it, between two events. Nothing when IDLE.
    /// A faulty script throws a Refusal, and one that fails throws a RunError; neither harms the run.
    std::optional<std::string> evaluate(const std::string& expression);

    /// Runs an action and the moves that it allows. False unless PAUSED or RUNNING. If it fails, so does the run.
    bool execute(const std::string& action);

    /// For Weir's own use, on the model's thread.
    Collector& collector() { return *collector_; }

private:
    void addFailure(RunResult& result) const;

    Model model_;
    std::unique_ptr<Collector> collector_;
    RunResult result_;
    bool ended_ = false;
    std::string fullest_;
    std::vector<Connection> connections_;
    Engine engine_;
};

}  // namespace weir
