// Collects what is wrong with a model, so that all of it can be told at once.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "weir/error.hpp"
#include "weir/refusal.hpp"

namespace weir {

/// What went wrong while the agents were built and wired is a fault of the model.
inline Fault faultOf(const RunError& error) {
    return {error.line, error.block == "the model" ? "" : error.block, error.key, error.cause};
}

class Faults {
public:
    explicit Faults(std::string file) : file_(std::move(file)) {}

    /// Throws the Refusal early when there are too many to be of use.
    void add(Fault fault);
    [[nodiscard]] std::size_t count() const { return added_; }
    void throwIfAny();

private:
    std::string file_;
    std::vector<Fault> faults_;
    std::set<std::tuple<int, std::string, std::string, std::string>> seen_;
    std::size_t added_ = 0;
};

}  // namespace weir
