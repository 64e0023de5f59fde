#include "host/support/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "weir/error.hpp"

namespace weir {

std::string formatTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
    const auto widthOf = [](const std::string& cell) {
        return static_cast<std::size_t>(
            std::count_if(cell.begin(), cell.end(), [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
    };
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], widthOf(row[at]));
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at) {
            const std::string padding(widths[at] - widthOf(row[at]), ' ');
            const bool left = alignment[std::min(at, alignment.size() - 1)] == 'l';
            text += concat("  ", left ? row[at] + padding : padding + row[at]);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    // A model's text must not drive the terminal.
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return byte < ' ' && byte != '\n'; }, ' ');
    return text;
}

std::string formatRounded(double number) {
    if (std::isnan(number)) return "-";
    if (std::isinf(number)) return formatNumber(number);
    return std::abs(number) >= 1000 && std::abs(number) < 1e15 ? fmt::format("{:.0f}", number)
                                                               : fmt::format("{:.4g}", number);
}

}  // namespace weir
