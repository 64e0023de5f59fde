// Keeps each finished run on disk, beside the results file, until that has been written.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <unordered_map>

#include "weir/model.hpp"
#include "weir/results.hpp"

namespace weir {

class Journal {
public:
    /// `digest` stands for the model, its tables and its settings. Resuming throws a Refusal if it has changed.
    /// Otherwise an old journal is moved aside.
    Journal(const std::filesystem::path& results, Key digest, bool resume);

    static std::filesystem::path fileFor(const std::filesystem::path& results) { return results.string() + ".journal"; }

    [[nodiscard]] std::size_t recovered() const { return places_.size(); }
    std::optional<RunResult> find(const Assignments& scenario, std::uint64_t replication);

    /// These throw WriteError. Records reach the file at once, unless runs are so short that this would slow them.
    void record(const Assignments& scenario, const RunResult& result);
    void flush();

    void remove();

private:
    std::optional<std::string> readRecord();
    void writeRecord(const std::string& record);
    void recover(Key digest);

    std::filesystem::path file_;
    std::ifstream old_;
    std::uintmax_t oldBytes_ = 0;
    std::ofstream out_;
    std::unordered_map<std::string, std::streamoff> places_;
    std::chrono::steady_clock::time_point flushedAt_;
};

}  // namespace weir
