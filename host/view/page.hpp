// The one HTML page behind both the live view and the report.
#pragma once

#include <string>
#include <string_view>

namespace weir {

/// Throws a Refusal if this Weir was built without the page.
void requirePage();

/// With a report's data as JSON, or with none for the live view. It loads nothing from anywhere else.
std::string htmlPage(std::string_view title, std::string_view reportData);

}  // namespace weir
