// Keeps a user's text text, in a spreadsheet or in XML.
#pragma once

#include <string>
#include <string_view>

namespace weir {

/// Quoted if it has to be. Text that a spreadsheet would take for a formula gets an apostrophe in front.
void appendCsvText(std::string& line, std::string_view text);
/// Nothing for a number that does not exist.
void appendCsvNumber(std::string& line, double number);

/// For content and for attributes, in XML or HTML.
std::string escapeMarkup(std::string_view text);

}  // namespace weir
