// weir plugin check: what every block must get right, tried on a model that is made from its declaration.
#pragma once

#include <string>
#include <vector>

#include "weir/catalog.hpp"

namespace weir {

struct Verdict {
    enum class Form : std::uint8_t { Passed, NotDriven, Failed };
    Form form;
    std::string text;
};

/// Parameters, ports, functions and statistics without a line of help.
std::vector<std::string> undocumented(const Registry& registry);

/// Drives a block or an agent type under blocking, through restarts, and in two engines at once. It runs the
/// plugin's code, so the caller should be ready for it to crash or to hang.
Verdict drive(const std::shared_ptr<const Catalog>& catalog, const std::string& type);

}  // namespace weir
