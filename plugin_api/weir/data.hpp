// A model's description as plain data, whether it came from a file or was built in C++.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/code.hpp"

namespace weir {

/// A JSON-like tree that keeps its order and its line numbers, and whose leaves may be C++ lambdas.
struct Data {
    enum class Form : std::uint8_t { Null, Boolean, Number, Text, List, Map, Lambda };

    Data() = default;
    template <class Number>
    requires std::is_arithmetic_v<Number> Data(Number value)
        : form(std::is_same_v<Number, bool> ? Form::Boolean : Form::Number), number(static_cast<double>(value)) {}
    Data(std::string value) : form(Form::Text), text(std::move(value)) {}
    Data(const char* value) : Data(std::string(value)) {}

    /// A lambda takes a `weir::Scope&` and fits wherever a script does. All runs share it, so it keeps no state.
    template <class Body>
    requires std::is_invocable_v<const Body&, Scope&> Data(Body body)
        : form(Form::Lambda),
          result(kindOf<std::invoke_result_t<const Body&, Scope&>>()),
          lambda(makeCode(std::move(body))) {}

    static Data list(std::vector<Data> items = {}) {
        Data data;
        data.form = Form::List;
        data.items = std::move(items);
        return data;
    }

    static Data map(std::initializer_list<std::pair<std::string, Data>> entries = {}) {
        Data data;
        data.form = Form::Map;
        for (const auto& [key, value] : entries) data.add(key, value);
        return data;
    }

    /// Appends an entry to a map.
    Data& add(std::string name, Data value) {
        value.key = std::move(name);
        return items.emplace_back(std::move(value));
    }

    /// A map's entry, or null.
    [[nodiscard]] const Data* find(std::string_view name) const {
        if (form != Form::Map) return nullptr;
        for (const Data& item : items) {
            if (item.key == name) return &item;
        }
        return nullptr;
    }

    [[nodiscard]] bool is(Form other) const { return form == other; }

    Form form = Form::Null;
    Kind result = Kind::Nothing;  ///< Of a lambda.
    int line = 0;
    double number = 0;  ///< Also a boolean, as 0 or 1.
    std::string text;
    std::string key;  ///< Its name in the map that holds it.
    std::vector<Data> items;
    std::shared_ptr<const Code> lambda;
};

}  // namespace weir
