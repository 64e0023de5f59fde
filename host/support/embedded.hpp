#pragma once

#include <string_view>

namespace weir {

/// A file that the build has put into the library, by its name without a folder. See cmake/Embed.cmake.
std::string_view embeddedFile(std::string_view name);

}  // namespace weir
