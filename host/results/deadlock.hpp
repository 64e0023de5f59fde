#pragma once

#include <string>

#include "kernel/run.hpp"

namespace weir {

/// A circle of blocks that wait for each other and for nothing else: who holds what, and who waits for what.
/// Empty if there is none.
std::string describeDeadlock(Run& run);

}  // namespace weir
