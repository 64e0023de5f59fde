#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// Lines up rows for a terminal. `alignment` has an l or an r for each column; its last letter serves the rest.
std::string formatTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// Four significant digits, and a dash for a number that does not exist.
std::string formatRounded(double number);

}  // namespace weir
