// Results and jobs as bytes, for the journal and for other ranks. Both are read by the same build that wrote them.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "weir/results.hpp"

namespace weir {

/// Lists a type's members once, for both directions.
template <class Archive, class T>
void transfer(Archive& archive, T& item) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, RunResult>) {
        archive(item.seed, item.replication, item.state, item.interrupted, item.refused, item.time, item.events,
                item.created, item.destroyed, item.fingerprint, item.outputs, item.figures, item.curves, item.remarks,
                item.error, item.errorBlock);
    } else if constexpr (std::is_same_v<Plain, RunResult::Curve>) {
        archive(item.row, item.series.times, item.series.values);
    } else if constexpr (requires { item.first; }) {
        archive(item.first, item.second);
    } else if constexpr (std::is_trivially_copyable_v<Plain>) {
        archive.bytes(&item, sizeof item);
    } else {
        archive.sizeOf(item);
        if constexpr (std::is_arithmetic_v<typename Plain::value_type>) {
            archive.bytes(item.data(), item.size() * sizeof(typename Plain::value_type));
        } else {
            for (auto& each : item) transfer(archive, each);
        }
    }
}

struct Packer {
    template <class... Items>
    void operator()(const Items&... items) {
        (transfer(*this, items), ...);
    }
    void bytes(const void* from, std::size_t count) {
        if (count != 0) packed.append(static_cast<const char*>(from), count);
    }
    template <class Container>
    void sizeOf(const Container& container) {
        (*this)(container.size());
    }

    std::string packed;
};

struct Unpacker {
    template <class... Items>
    void operator()(Items&... items) {
        (transfer(*this, items), ...);
    }
    void bytes(void* to, std::size_t count) {
        expect(count);
        if (count != 0) std::memcpy(to, rest.data(), count);
        rest.remove_prefix(count);
    }
    template <class Container>
    void sizeOf(Container& container) {
        std::size_t size = 0;
        (*this)(size);
        expect(size);
        container.resize(size);
    }
    void expect(std::size_t count) const {
        if (count > rest.size()) throw std::out_of_range("a record is cut short");
    }

    std::string_view rest;
};

template <class... Items>
std::string pack(const Items&... items) {
    Packer packer;
    packer(items...);
    return std::move(packer.packed);
}

}  // namespace weir
