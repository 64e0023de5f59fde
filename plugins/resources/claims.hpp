// Who asks for which units, and on what terms.
#pragma once

#include <span>

#include "weir/block.hpp"

namespace weir::resources {

class Pool;
struct Lane;
struct Request;

enum class WhenPreempted : std::uint8_t { Resume, Restart, Leave, Never };

struct Need {
    Pool* pool;  ///< Null once the pool has been removed.
    double quantity;
    bool endsSet = true;
};
using NeedSet = std::span<const Need>;

/// The usual request: some units of one pool.
inline bool isSingle(std::span<const Need> needs) { return needs.size() == 1 && needs[0].quantity > 0; }

/// Calls `test` for each alternative in a list of needs, until it holds.
template <class Test>
bool anySet(std::span<const Need> needs, Test test) {
    for (std::size_t first = 0, at = 0; at < needs.size(); ++at) {
        if (at + 1 < needs.size() && !needs[at].endsSet) continue;
        if (test(needs.subspan(first, at + 1 - first))) return true;
        first = at + 1;
    }
    return false;
}

/// A block that asks for its agents, or a Tenant.
class Client {
public:
    /// A request that had to wait has its units. Called among the moves. The client dequeues or reassigns the request,
    /// and answers for what it throws.
    virtual void granted(Request& request) = 0;
    /// The agent has lost its units under LEAVE.
    virtual void expel(Agent& /*agent*/) {}
    [[nodiscard]] virtual Block& asBlock() = 0;

protected:
    ~Client() = default;
};

/// The order of service.
struct Precedence {
    /// Added to the turn of a request that has never been served, which puts it behind those that resume.
    static constexpr std::uint64_t unserved = std::uint64_t{1} << 63U;

    static Precedence last() { return {-infinity, ~std::uint64_t{0}}; }

    [[nodiscard]] bool before(const Precedence& other) const {
        return priority > other.priority || (priority >= other.priority && turn < other.turn);
    }
    /// For where the answer is hard to predict.
    [[nodiscard]] bool beforeWithoutBranch(const Precedence& other) const {
        return static_cast<int>(priority > other.priority) + static_cast<int>(priority >= other.priority) +
                   static_cast<int>(turn < other.turn) >
               1;
    }
    [[nodiscard]] bool resumes() const { return turn < unserved; }

    // For Ranking.
    explicit operator double() const { return priority; }
    bool operator<(const Precedence& other) const { return other.before(*this); }

    double priority;
    std::uint64_t turn;  ///< The order of asking, among all the pools.
};

struct Terms : Precedence {
    Client* client;
    Agent* agent;  ///< Null for a Tenant.
    WhenPreempted policy;
    bool preempts;
};

inline Precedence newPrecedence(Context& context, double priority) {
    return {priority, context.nextSerial() + Precedence::unserved};
}

/// It is in a lane while it waits, and has a copy in another for each further alternative.
struct Request : Link, Terms {
    Request() = default;                                    // NOLINT(*-member-init): it has no terms until it is made
    explicit Request(const Terms& terms) { adopt(terms); }  // NOLINT(*-member-init): adopt() sets them
    static Precedence precedenceOf(const Request& request) { return {request.priority, request.turn}; }

    /// These two go field by field: a wide copy of what has just been written in pieces stalls the processor.
    void setPrecedence(const Precedence& other) { priority = other.priority, turn = other.turn; }
    void adopt(const Terms& terms) {
        setPrecedence(terms);
        client = terms.client;
        agent = terms.agent;
        policy = terms.policy;
        preempts = terms.preempts;
    }
    [[nodiscard]] bool waiting() const { return linked(); }

    /// Calls `test` for this and the copies that follow it, until it holds.
    template <class Test>
    bool anyAlternative(Test test) const {
        const Request* each = this;
        while (each != nullptr && !test(*each)) each = each->nextCopy;
        return each != nullptr;
    }

    Lane* lane;                   ///< While it waits.
    Request* original = nullptr;  ///< Null unless there are copies.
    Request* nextCopy = nullptr;
};

}  // namespace weir::resources
