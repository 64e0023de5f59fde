// Who holds which units, and who waits for which.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "weir/block.hpp"
#include "weir/ranking.hpp"

namespace weir::resources {

class Pool;
class User;
struct Request;

enum class WhenPreempted : std::uint8_t { Resume, Restart, Leave, Never };

/// A block that asks for units.
class Client {
public:
    /// Called among the moves, for a request that had to wait.
    virtual void granted(User& user) = 0;
    /// The user's agent has lost its units under LEAVE.
    virtual void expel(Agent& /*agent*/) {}
    [[nodiscard]] virtual Block& asBlock() = 0;

protected:
    ~Client() = default;
};

struct Terms {
    Terms() = default;
    Terms(Client& by, double rank, std::uint64_t serial, WhenPreempted whenPreempted, bool preempting)
        : client(&by), priority(rank), asked(serial), policy(whenPreempted), preempts(preempting) {}
    // Field by field: a wide copy of what has just been written in pieces stalls the processor.
    Terms(const Terms& other) { *this = other; }
    Terms& operator=(const Terms& other) {  // NOLINT(bugprone-unhandled-self-assignment): it owns nothing
        std::tie(client, priority, asked, policy, preempts, resuming) =
            std::tie(other.client, other.priority, other.asked, other.policy, other.preempts, other.resuming);
        return *this;
    }

    Client* client = nullptr;
    double priority = 0;
    std::uint64_t asked = 0;  ///< The order of asking, among all the pools.
    WhenPreempted policy = WhenPreempted::Never;
    bool preempts = false;
    bool resuming = false;  ///< It asks again for what was taken away.

    [[nodiscard]] bool before(const Terms& other) const {
        if (priority != other.priority) return priority > other.priority;
        return resuming != other.resuming ? resuming : asked < other.asked;
    }
};

struct Need {
    Pool* pool;  ///< Null once the pool has been removed.
    double quantity;
    bool endsSet = true;
    bool operator==(const Need&) const = default;
};
using NeedSet = std::span<const Need>;

/// Calls `test` for each alternative in a list of needs, until it holds.
template <class Test>
bool anySet(std::span<const Need> needs, Test test) {
    for (std::size_t first = 0, at = 0; at < needs.size(); ++at) {
        if (!needs[at].endsSet) continue;
        if (test(needs.subspan(first, at + 1 - first))) return true;
        first = at + 1;
    }
    return false;
}

inline constexpr std::uint32_t noUnit = ~std::uint32_t{0};

/// The units of one pool that one grant gave to one user. It is in its pool's list of holders while it has any.
struct Share : Link {
    Share(User& holder, Pool& from, const Terms& given) : user(&holder), pool(&from), terms(given) {}
    static double priorityOf(const Share& share) { return share.terms.priority; }

    User* user;
    Pool* pool;
    Terms terms;
    double quantity = 0;
    Share* next = nullptr;             ///< Of the same user; the newest comes first.
    Request* owed = nullptr;           ///< For the units that were taken away.
    Value keepClient;                  ///< Under LEAVE the client is needed for as long as the units are held.
    std::uint32_t firstUnit = noUnit;  ///< Units are told apart only in a pool that has breakdowns.
    std::uint32_t down = 0;
};

struct Lane;

/// One alternative of a waiting request.
struct Entry : Link {
    static std::pair<double, double> precedenceOf(const Entry& entry);

    Request* request = nullptr;
    Lane* lane = nullptr;
    Entry* next = nullptr;
};

struct Request {
    [[nodiscard]] bool waiting() const { return first.lane != nullptr; }

    User* user = nullptr;
    Terms terms;
    Share* resumes = nullptr;
    Entry first;
};

inline std::pair<double, double> Entry::precedenceOf(const Entry& entry) {
    const Terms& terms = entry.request->terms;
    return {terms.priority, rarely(terms.resuming) ? -static_cast<double>(terms.asked) : -infinity};
}

/// The requests that wait for just the same thing. If its first cannot be served none can, so a pool looks at the
/// heads of a few lanes, however many wait.
struct Lane {
    Lane(NeedSet wanted, bool preempting, Memory& memory)
        : needs(wanted.begin(), wanted.end(), &memory), preempts(preempting), ranking(entries, memory) {}

    [[nodiscard]] Request& head() const { return *entries.first()->request; }
    [[nodiscard]] double needOf(const Pool& pool) const {
        double quantity = 0;
        for (const Need& need : needs) quantity += need.pool == &pool ? need.quantity : 0;
        return quantity;
    }

    std::pmr::vector<Need> needs;
    bool preempts;
    Chain<Entry> entries;
    Ranking<Entry, Entry::precedenceOf> ranking;
};

/// An agent, a coroutine or a repair.
class User : Pinned {
public:
    explicit User(Context& run) : context(&run) { request.user = this; }

    /// Counted: once for each share that is owed units, and once for each unit that is down.
    virtual void suspend() = 0;
    virtual void resume() = 0;
    [[nodiscard]] virtual Agent* agent() const { return nullptr; }
    /// Whether the run should go on for the sake of its request.
    [[nodiscard]] virtual bool matters() const { return true; }
    /// Whether it will give its units back though only background events are left.
    [[nodiscard]] virtual bool temporary() const { return false; }

    Context* context;
    Share* shares = nullptr;
    Request request;

protected:
    ~User() = default;
};

}  // namespace weir::resources
