// How a run fails, and how messages spell numbers.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <exception>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weir {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A number that does not exist, such as the mean of nothing. Scripts and results call it null.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Tells the compiler to lay out the code for a condition that seldom holds.
[[gnu::always_inline]] constexpr bool rarely(bool condition) {
    return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

/// The shortest text that reads back as the same number, whatever the locale.
inline std::string formatNumber(double number) {
    if (std::isnan(number)) return "null";
    if (std::isinf(number)) return number > 0 ? "infinity" : "-infinity";
    std::array<char, 32> buffer{};
    char* first = buffer.data();
    char* last = first + buffer.size();
    // Left to itself, to_chars writes 100000 as 1e+05.
    const bool whole = std::abs(number) < 1e15 && number == std::floor(number);
    return {first, whole ? std::to_chars(first, last, static_cast<long long>(number)).ptr
                         : std::to_chars(first, last, number).ptr};
}

/// Joins text and numbers into a message.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
    std::string text;
    [[maybe_unused]] const auto append = [&text]<class Piece>(const Piece& piece) {
        if constexpr (std::is_arithmetic_v<Piece>) {
            text += formatNumber(static_cast<double>(piece));
        } else {
            text += piece;
        }
    };
    (append(pieces), ...);
    return text;
}

/// Fails the current run. The place is filled in on the way up, so a thrower gives only the cause.
struct RunError : std::exception {
    explicit RunError(std::string why) : cause(std::move(why)) {}
    [[nodiscard]] const char* what() const noexcept override { return cause.c_str(); }

    std::string cause;
    std::string block;  ///< Full path, such as "cells[3].machine".
    std::string key;    ///< The parameter whose script failed, if any.
    int line = 0;
};

/// A number that does not exist was used. In an output that gives null; anywhere else it fails the run.
struct NoValue : RunError {
    using RunError::RunError;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void failForNoValue(std::string_view what) {
    throw NoValue(concat(what, " has no value (it is null)"));
}

template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Pieces... pieces) {
    throw RunError(concat(pieces...));
}

}  // namespace weir
