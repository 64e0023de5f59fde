// What an event is.
#pragma once

#include <bit>
#include <cstdint>

namespace weir {

class Block;

/// The order of events within one instant.
enum class Rank : std::uint8_t { WarmUp = 1, Calendar, Ordinary, GiveUp, Arrival, Last };

/// A background event does not by itself keep a run without a stop time alive; see Block::awaited().
enum class Presence : std::uint8_t { Foreground, Background };

/// Identifies a pending event.
enum class Ticket : std::uint64_t { None };

/// What an event calls. It must outlive its pending events.
struct Handler {
    void (*call)(Block& block, std::uint64_t payload);
    Block* block;
};

/// A time's bits, which rise with it as long as it is not negative. Whole numbers compare and move much sooner than
/// doubles, and the processor waits for just that whenever it has guessed the next event wrongly.
enum class Instant : std::uint64_t {};
constexpr Instant instantOf(double time) { return std::bit_cast<Instant>(time); }

/// Only the kernel looks inside.
struct Event {
    /// An order has, from the top: the rank, the place among ties, and two flags.
    static constexpr unsigned rankShift = 61;
    static constexpr std::uint64_t tieUnit = 4;
    static constexpr std::uint64_t forAgent = 2;  ///< The payload is an Agent.
    static constexpr std::uint64_t inBackground = 1;
    static constexpr std::uint64_t deputy = forAgent | inBackground;  ///< No other has both; see kernel/timeouts.hpp.

    static std::uint64_t marksOf(Rank rank) { return static_cast<std::uint64_t>(rank) << rankShift; }
    /// It is unique by itself.
    static std::uint64_t tieOf(std::uint64_t order) { return order % (std::uint64_t{1} << rankShift) / tieUnit; }

    Instant instant;
    std::uint64_t order;  ///< Unique and never 0. It breaks ties, and is the event's ticket.
    Handler* handler;
    std::uint64_t payload;

    [[nodiscard]] double time() const { return std::bit_cast<double>(instant); }
    [[nodiscard]] bool before(const Event& other) const { return place() < other.place(); }

    /// Word by word. A wider load would stall on an event that was written a moment ago.
    void copy(const Event& other) {
        instant = other.instant;
        order = other.order;
        handler = other.handler;
        payload = other.payload;
    }

private:
    [[nodiscard]] __uint128_t place() const { return static_cast<__uint128_t>(instant) << 64U | order; }
};

}  // namespace weir
