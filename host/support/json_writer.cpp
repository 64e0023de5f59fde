#include "host/support/json_writer.hpp"

#include <nlohmann/json.hpp>

#include "host/support/text.hpp"

namespace weir {

void JsonWriter::breakLine() {
    text += '\n';
    text.append(2 * open_.size(), ' ');
}

void JsonWriter::raw(std::string_view json) {
    if (!std::exchange(afterKey_, false) && !open_.empty()) {
        if (!std::exchange(open_.back().empty, false)) text += open_.back().spread || spreadDepth_ == 0 ? "," : ", ";
        if (open_.back().spread) breakLine();
    }
    text += json;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text += spreadDepth_ == 0 ? ":" : ": ";
    afterKey_ = true;
    return *this;
}

void JsonWriter::value(double number) { raw(std::isfinite(number) ? formatNumber(number) : "null"); }

void JsonWriter::value(std::string_view content) {
    if (std::all_of(content.begin(), content.end(),
                    [](char letter) { return letter >= '0' && letter <= 'z' && letter != '\\'; })) {
        raw("\"");
        text += content;
        text += '"';
    } else {
        raw(nlohmann::json(content).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    }
}

void JsonWriter::value(const Value& content) {
    switch (content.kind()) {
        case Kind::Number: return value(content.number());
        case Kind::Boolean: return value(content.boolean());
        case Kind::List: return value(content.list().items);
        case Kind::Null: return null();
        default: return value(formatValue(content));
    }
}

void JsonWriter::value(const Data& data) {
    switch (data.form) {
        case Data::Form::Boolean: return value(data.number != 0);
        case Data::Form::Number: return std::isinf(data.number) ? value(formatNumber(data.number)) : value(data.number);
        case Data::Form::Text: return value(data.text);
        case Data::Form::List: return value(data.items);
        case Data::Form::Lambda: return value("(C++)");
        case Data::Form::Null: return null();
        default:
            object([&] {
                for (const Data& item : data.items) field(item.key, item);
            });
    }
}

}  // namespace weir
