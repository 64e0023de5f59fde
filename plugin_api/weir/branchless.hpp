// Choices that the processor would guess wrongly half the time, made without a branch.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace weir {

/// `condition ? yes : no`
template <class T>
[[gnu::always_inline]] inline T* either(bool condition, T* yes, T* no) {
    const auto other = std::bit_cast<std::uintptr_t>(no);
    const std::uintptr_t mask = -static_cast<std::uintptr_t>(condition);
    return std::bit_cast<T*>(other ^ ((other ^ std::bit_cast<std::uintptr_t>(yes)) & mask));
}

/// A binary search: for how many of the positions below `count` the test holds. Those must come first.
template <class Test>
[[gnu::always_inline]] inline std::size_t partitionPoint(std::size_t count, Test holdsAt) {
    std::size_t point = 0;
    for (std::size_t open = count + 1; open > 1; open -= open / 2)
        point += open / 2 * static_cast<std::size_t>(holdsAt(point + open / 2 - 1));
    return point;
}

}  // namespace weir
