// What the host offers a spec's check().
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/table.hpp"

namespace weir {

class Checker {
public:
    /// Refuses the model, at one of the block's keys or at a nested record. Checking goes on.
    virtual void fault(std::string_view key, std::string message) = 0;
    virtual void fault(int line, std::string_view key, std::string message) = 0;

    /// Whether the model gives this parameter itself.
    [[nodiscard]] virtual bool given(std::string_view key) const = 0;

    /// " Did you mean 'x'?", or nothing if no name is near.
    [[nodiscard]] virtual std::string suggest(std::string_view name, const std::vector<std::string>& known) const = 0;

    /// A number, or an expression of numbers and parameters, in a parameter of type Data. Nothing after a fault.
    virtual std::optional<double> number(const Data& data, std::string_view key) = 0;

    /// A frozen value, which has the same bits as an equal literal in any script.
    virtual Value text(const std::string& content) = 0;

    /// The type of agents that have nothing but the model's attributes.
    [[nodiscard]] virtual const AgentType& plainAgentType() const = 0;

    /// Null after a fault.
    virtual const Table* readTable(const TableSource& source, const std::vector<ColumnRequest>& columns) = 0;

    [[nodiscard]] virtual double secondsPerTimeUnit() const = 0;
    /// The model's startDate, in seconds since 1970 on a calendar without time zones.
    [[nodiscard]] virtual std::optional<double> startDate() const = 0;
    /// An ISO date, with or without a time, on that calendar.
    [[nodiscard]] virtual std::optional<double> parseDate(std::string_view text) const = 0;
    /// "08:30" or "08:30:15", in seconds.
    [[nodiscard]] virtual std::optional<double> parseClockTime(std::string_view text) const = 0;

    /// Faults unless at most one of the keys is given, or exactly one. Returns whether that holds.
    bool atMostOneOf(std::initializer_list<std::string_view> keys) { return countOf(keys, 0); }
    bool exactlyOneOf(std::initializer_list<std::string_view> keys) { return countOf(keys, 1); }

protected:
    ~Checker() = default;

private:
    bool countOf(std::initializer_list<std::string_view> keys, int least) {
        std::string all;
        std::string_view last;
        int found = 0;
        for (const std::string_view key : keys) {
            all += concat(all.empty() ? "" : ", ", key);
            if (given(key)) ++found, last = key;
        }
        if (found > 1) fault(last, "give only one of " + all);
        if (found < least) fault("", "it needs one of " + all);
        return found >= least && found <= 1;
    }
};

}  // namespace weir
