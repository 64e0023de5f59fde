// The command line, parsed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "weir/table.hpp"

namespace weir::cli {

enum ExitStatus : std::uint8_t { success = 0, runFailed = 1, refused = 2, interrupted = 130 };

struct Options {
    std::vector<std::string> words;  ///< As they were given, without the program's name.
    std::string model;
    std::vector<std::filesystem::path> plugins;
    std::vector<std::string> sets;
    std::optional<std::uint64_t> seed;
    std::optional<double> stopTime;

    std::optional<std::uint64_t> replications;
    std::optional<std::uint64_t> replication;
    std::optional<double> precision;
    std::uint64_t maxReplications = 100'000;
    std::optional<std::size_t> threads;
    bool mpi = false;
    bool resume = false;

    std::string out;
    std::string log;
    std::string report;
    bool quiet = false;
    bool trace = false;
    std::optional<double> realTime;

    std::vector<std::string> vary;
    TableSource scenarios;
    std::string minimize;
    std::string maximize;
    std::vector<std::string> require;
    std::optional<std::size_t> evaluations;

    std::string name;  ///< Of a block type, a new plugin, or a plugin's file.
    bool json = false;
    bool markdown = false;
    std::uint16_t port = 0;
};

using Command = int (*)(const Options&);

/// Gives the command to carry out or, having printed help or a fault, the status to exit with.
std::pair<Command, int> parseCommandLine(int count, char** words, Options& options);

}  // namespace weir::cli
