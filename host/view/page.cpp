#include "host/view/page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "host/support/embedded.hpp"
#include "host/support/escaping.hpp"
#include "weir/error.hpp"
#include "weir/refusal.hpp"

namespace weir {

void requirePage() {
    if (embeddedFile("page.js").empty()) throw Refusal("this Weir was built without its page (WEIR_WITH_PAGE)");
}

std::string htmlPage(std::string_view title, std::string_view reportData) {
    // In JSON a < can stand only inside a string, where this escape keeps it from ending the element.
    const std::string data = boost::replace_all_copy(std::string(reportData), "<", "\\u003c");
    return concat(
        R"(<!doctype html><html lang="en"><head><meta charset="utf-8">)",
        R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; )",
        R"(style-src 'unsafe-inline'; img-src data:; connect-src 'self'">)",
        R"(<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">)",
        "<title>", escapeMarkup(title), " - Weir</title><style>", embeddedFile("page.css"), "</style></head><body>",
        data.empty() ? "" : concat(R"(<script type="application/json" id="report">)", data, "</script>"), "<script>",
        embeddedFile("page.js"), "</script></body></html>\n");
}

}  // namespace weir
