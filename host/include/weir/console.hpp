// Engine control by lines of text.
#pragma once

#include <string>
#include <string_view>

#include "weir/simulation.hpp"

namespace weir {

/// Answers one line with one line. A fault is answered with "error: " and its cause.
std::string answerConsoleLine(Simulation& simulation, std::string_view line);

}  // namespace weir
