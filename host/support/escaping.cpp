#include "host/support/escaping.hpp"

#include <csv.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include "host/support/text.hpp"

namespace weir {

void appendCsvText(std::string& line, std::string_view text) {
    const std::string_view start = trimmed(text);
    const bool formula = !start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos;
    // A reader may split at semicolons or tabs, so those are quoted as well.
    if (!formula && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return static_cast<void>(line += text);
    const std::string field = concat(formula ? "'" : "", text);
    const std::size_t end = line.size();
    line.resize(end + 2 * field.size() + 2);
    line.resize(end + csv_write(&line[end], line.size() - end, field.data(), field.size()));
}

void appendCsvNumber(std::string& line, double number) {
    if (std::isnan(number)) return;
    std::array<char, 32> digits{};
    line.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

std::string escapeMarkup(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        const bool control = static_cast<unsigned char>(letter) < ' ';
        if (control && letter != '\n' && letter != '\t' && letter != '\r') {
            escaped += ' ';
        } else if (control || std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
            escaped += concat("&#", static_cast<int>(letter), ";");
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

}  // namespace weir
