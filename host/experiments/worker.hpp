// Makes runs, one after another, on one thread or rank.
#pragma once

#include <array>
#include <optional>

#include "host/experiments/spool.hpp"
#include "host/results/visit_log.hpp"
#include "weir/simulation.hpp"

namespace weir {

/// What a run writes besides its results.
enum Channel : std::uint8_t { printed, traced, logged };
inline constexpr std::size_t channels = 3;

struct Watching {
    bool trace = false;
    LogFormat log = LogFormat::None;
    std::optional<double> realTimeScale;
};

class Worker : Pinned {
public:
    using Write = std::function<void(Channel, std::string_view)>;

    /// `model` is any of those that it will run.
    Worker(const Model& model, const Watching& watching);

    /// `scenario` is for the log: from 1, or 0. What `write` throws ends the run, and is thrown here.
    RunResult run(const Model& model, std::size_t scenario, std::uint64_t replication, const Write& write);

    Simulation& simulation() { return simulation_; }

private:
    void send(Channel channel, std::string_view text);
    void traceMove(const Move& move);

    Watching watching_;
    const Write* write_ = nullptr;
    std::exception_ptr writeFailure_;
    std::optional<VisitLog> log_;
    std::vector<Connection> connections_;
    Simulation simulation_;
};

}  // namespace weir
