// Where the priorities end in a ranked chain.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "weir/branchless.hpp"
#include "weir/error.hpp"

namespace weir {

/// A small whole priority, which is what most models use, has a band to itself. Others share the nearest band.
struct Band {
    static constexpr int reach = 15;
    static constexpr unsigned count = 2 * reach + 1;

    static unsigned of(double priority) {
        if (rarely(std::abs(priority) > reach)) return priority < 0 ? 0 : count - 1;
        return static_cast<unsigned>(static_cast<int>(priority + reach));
    }
};

/// The last item of each band, so that a priority with its own band finds its place with no search and no branch.
template <class Item>
class Bands {
public:
    /// The last item in this band or a higher one.
    Item* lastFrom(unsigned band, Item* otherwise) {
        last_.back() = otherwise;
        return last_[band + __builtin_ctz(occupied_ >> band)];
    }

    [[nodiscard]] bool endsWith(unsigned band, const Item& item) const { return last_[band] == &item; }
    void endWith(unsigned band, Item& item) {
        last_[band] = &item;
        occupied_ |= 1U << band;
    }
    /// The item leaves. If it ends the band, the one ahead does from now on, provided that it is in the band.
    void passEnd(unsigned band, const Item& item, Item& ahead, bool aheadIsInBand) {
        const bool ends = endsWith(band, item);
        last_[band] = either(ends, &ahead, last_[band]);
        vacateIf(band, static_cast<int>(ends) > static_cast<int>(aheadIsInBand));
    }
    void vacateIf(unsigned band, bool condition) { occupied_ &= ~(static_cast<unsigned>(condition) << band); }

private:
    std::uint32_t occupied_ = 1U << Band::count;
    std::array<Item*, Band::count + 1> last_{};
};

}  // namespace weir
