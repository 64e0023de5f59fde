// Writes JSON as it goes and in the order given, since a document tree would hold a long results file twice.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/data.hpp"

namespace weir {

class JsonWriter {
public:
    /// Containers down to `spreadDepth` get a line for each entry.
    explicit JsonWriter(std::size_t spreadDepth = 0) : spreadDepth_(spreadDepth) {}

    JsonWriter& key(std::string_view name);

    /// A number that JSON cannot hold, missing or infinite, is null.
    void value(double number);
    void value(std::uint64_t number) { raw(std::to_string(number)); }
    void value(int number) { raw(std::to_string(number)); }
    void value(bool truth) { raw(truth ? "true" : "false"); }
    void value(std::string_view text);
    void value(const char* text) { value(std::string_view(text)); }
    void value(const std::string& text) { value(std::string_view(text)); }
    void value(const Value& value);
    void value(const Data& data);
    template <class T>
    void value(const std::vector<T>& items) {
        inlineArray([&] {
            for (const T& item : items) value(item);
        });
    }
    void null() { raw("null"); }
    /// Text that is JSON already.
    void raw(std::string_view json);

    template <class T>
    void field(std::string_view name, const T& content) {
        key(name).value(content);
    }

    template <class Fill>
    void object(Fill fill) {
        container('{', '}', true, fill);
    }
    template <class Fill>
    void array(Fill fill) {
        container('[', ']', true, fill);
    }
    template <class Fill>
    void inlineObject(Fill fill) {
        container('{', '}', false, fill);
    }
    template <class Fill>
    void inlineArray(Fill fill) {
        container('[', ']', false, fill);
    }

    std::string text;

private:
    struct Open {
        bool spread;
        bool empty = true;
    };

    template <class Fill>
    void container(char opening, char closing, bool maySpread, Fill& fill) {
        raw({&opening, 1});
        open_.push_back({maySpread && open_.size() < spreadDepth_ && (open_.empty() || open_.back().spread)});
        fill();
        const Open closed = open_.back();
        open_.pop_back();
        if (closed.spread && !closed.empty) breakLine();
        text += closing;
    }
    void breakLine();

    std::size_t spreadDepth_;
    std::vector<Open> open_;
    bool afterKey_ = false;
};

}  // namespace weir
