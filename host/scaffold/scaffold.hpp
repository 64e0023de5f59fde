#pragma once

#include <filesystem>
#include <string>

#include "weir/catalog.hpp"

namespace weir {

/// Writes a plugin project into a folder, whose last part names the plugin. Returns the name of its block type.
/// Throws a Refusal, and writes nothing, if the name is unfit or one of the files exists.
std::string writeScaffold(const std::filesystem::path& folder, const Catalog& catalog);

}  // namespace weir
