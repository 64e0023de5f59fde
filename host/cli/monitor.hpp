#pragma once

#include <chrono>
#include <condition_variable>
#include <thread>

#include "host/experiments/study.hpp"

namespace weir::cli {

/// Looks after a study from a thread of its own while it exists: passes on Ctrl-C, and shows progress.
class Monitor {
public:
    Monitor(Study& study, bool showsProgress);
    ~Monitor();

private:
    void watch(const std::stop_token& stop);
    void report();

    Study& study_;
    bool showsProgress_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::jthread thread_;
};

}  // namespace weir::cli
