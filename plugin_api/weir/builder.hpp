// Builds agent types and models in C++. They are checked as a model file is, and a lambda fits wherever a script does.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "weir/data.hpp"

namespace weir {

/// A value as a double, a bool, a std::string or itself.
template <class T>
T valueAs(const Value& value) {
    if constexpr (std::is_same_v<T, double>) return value.number();
    if constexpr (std::is_same_v<T, bool>) return value.boolean();
    if constexpr (std::is_same_v<T, std::string>) return value.text();
    if constexpr (std::is_same_v<T, Value>) return value;
}

/// A parameter, a variable or an attribute, for the lambdas of the type that declared it. Capture it by value.
template <class T>
class Field {
public:
    enum class Home : std::uint8_t { Attribute, Parameter, Variable };
    Field(Home home, std::size_t position) : home_(home), position_(position) {}

    T operator()(const Scope& scope) const { return valueAs<T>(holder(scope).slot(slot(scope))); }

    void set(const Scope& scope, T value) const {
        if (home_ == Home::Parameter) fail("a parameter is fixed during a run");
        holder(scope).set(slot(scope), std::move(value));
    }

private:
    [[nodiscard]] Agent& holder(const Scope& scope) const {
        if (home_ != Home::Attribute) return *scope.self;
        if (scope.agent == nullptr) fail("an attribute needs an agent, and none is concerned here");
        return *scope.agent;
    }

    [[nodiscard]] std::size_t slot(const Scope& scope) const {
        const AgentType& type = holder(scope).type();
        const std::size_t found = position_ + (home_ == Home::Variable    ? type.firstVariable
                                               : home_ == Home::Parameter ? type.attributes
                                                                          : 0);
        if (found >= type.values || type.slots[found].kind != kindOf<T>())
            fail("this field belongs to another agent type");
        return found;
    }

    Home home_;
    std::size_t position_;
};

/// A script that is compiled when the model loads, through which a lambda reaches the type's blocks. It sees `value`.
template <class T>
class Bound {
public:
    explicit Bound(std::size_t position) : position_(position) {}

    T operator()(const Scope& scope, const Value& value = {}) const {
        const std::vector<const Code*>& bindings = scope.self->type().bindings;
        if (position_ >= bindings.size()) fail("this script belongs to another agent type");
        Scope inner{scope.block, scope.self, nullptr, &value};
        return valueAs<T>(bindings[position_]->value(inner));
    }

private:
    std::size_t position_;
};

class AgentBuilder {
public:
    using Entries = std::initializer_list<std::pair<std::string, Data>>;

    template <class T>
    auto parameter(std::string name, T initial) {
        return field<T>("parameters", std::move(name), std::move(initial), Field<Held<T>>::Home::Parameter);
    }
    template <class T>
    auto variable(std::string name, T initial) {
        return field<T>("variables", std::move(name), std::move(initial), Field<Held<T>>::Home::Variable);
    }

    void block(std::string name, std::string type, Entries parameters = {}) {
        section("blocks").add(std::move(name), Data::map(parameters)).add("type", std::move(type));
    }
    /// The same from a map that has its "type".
    void blockFrom(std::string name, Data entry) { section("blocks").add(std::move(name), std::move(entry)); }
    void connect(std::string connection) {
        section("connections", Data::list()).items.emplace_back(std::move(connection));
    }
    /// Shows an inner flow port outside.
    void port(std::string name, std::string inner) { section("ports").add(std::move(name), std::move(inner)); }
    /// Any other key, such as "onStartup" or a model's "stopTime".
    void set(std::string key, Data value) { data_.add(std::move(key), std::move(value)); }

    /// T is double, bool, std::string or Value.
    template <class T>
    Bound<T> expression(std::string script) {
        std::vector<Data>& all = section("bindings", Data::list()).items;
        all.emplace_back(std::move(script)).result = kindOf<T>();
        return Bound<T>(all.size() - 1);
    }
    Bound<void> action(std::string script) { return expression<void>(std::move(script)); }

    [[nodiscard]] const Data& description() const { return data_; }

protected:
    template <class T>
    using Held = std::conditional_t<kindOf<T>() == Kind::Number, double,
                                    std::conditional_t<kindOf<T>() == Kind::Text, std::string, T>>;

    Data& section(const std::string& key, Data empty = Data::map()) {
        for (Data& entry : data_.items) {
            if (entry.key == key) return entry;
        }
        return data_.add(key, std::move(empty));
    }

    template <class T>
    Field<Held<T>> field(const std::string& key, std::string name, T initial, typename Field<Held<T>>::Home home) {
        section(key).add(std::move(name), std::move(initial));
        return {home, section(key).items.size() - 1};
    }

private:
    Data data_ = Data::map();
};

class ModelBuilder : public AgentBuilder {
public:
    ModelBuilder() { set("weir", 1); }

    template <class T>
    auto attribute(std::string name, T initial) {
        return field<T>("attributes", std::move(name), std::move(initial), Field<Held<T>>::Home::Attribute);
    }
    void output(std::string name, Data expression) { section("outputs").add(std::move(name), std::move(expression)); }
    void agentType(std::string name, const AgentBuilder& type) {
        section("agentTypes").add(std::move(name), type.description());
    }
};

}  // namespace weir
