#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace weir {

/// One thing that is wrong with a model.
struct Fault {
    int line = 0;
    std::string block;
    std::string key;
    std::string message;
};

/// A model, a table or a command that cannot be used. what() gives every fault, a line each.
class Refusal : public std::runtime_error {
public:
    explicit Refusal(const std::string& message) : std::runtime_error(message), faults{{0, {}, {}, message}} {}
    Refusal(const std::string& file, std::vector<Fault> all);

    std::vector<Fault> faults;
};

}  // namespace weir
