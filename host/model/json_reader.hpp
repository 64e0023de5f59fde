#pragma once

#include <string>
#include <string_view>

#include "weir/data.hpp"

namespace weir {

/// JSON with comments, keeping order, repeated keys and line numbers. Throws a Refusal that names `file`.
Data readJson(std::string_view text, const std::string& file);

/// "a number", "a list" ...
const char* describe(const Data& data);

}  // namespace weir
