#pragma once

#include <string>
#include <vector>

#include "weir/plugin.hpp"

namespace weir {

/// What would make a plugin's declarations unusable: bad names, and references to parameters that do not exist.
std::vector<std::string> faultsInDeclarations(const Registry& registry);

}  // namespace weir
