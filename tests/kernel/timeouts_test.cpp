#include "kernel/timeouts.hpp"

#include <deque>
#include <map>

#include "tests/support/models.hpp"

namespace weir::test {
namespace {

/// A line in which one joins and one is served at each tick, beside a sorted map of its timeouts.
class Crowd {
public:
    void join(double patience) {
        Agent& agent = agents_.emplace_back(type_);
        const std::uint64_t order = Event::marksOf(Rank::GiveUp) | Event::forAgent | Event::tieUnit * agents_.size();
        agent.stay.due = now_ + patience;
        agent.stay.ticket =
            timeouts_.add(now_, instantOf(agent.stay.due), order, nullptr, std::bit_cast<std::uint64_t>(&agent));
        agent.stay.figure = static_cast<double>(agents_.size());
        sorted_.emplace(std::pair(agent.stay.due, agent.stay.figure), &agent);
    }

    void serve(std::size_t number) {
        Agent& agent = agents_[number];
        if (sorted_.erase({agent.stay.due, agent.stay.figure}) == 0) return;
        if (Timeouts::isAside(agent.stay.ticket)) {
            ++neverQueued;
            timeouts_.cancel(agent.stay.ticket);
        } else {
            queue_.cancel(static_cast<std::uint64_t>(agent.stay.ticket));
        }
    }

    void runUntil(double time) {
        for (now_ = time; queue_.front().time() <= std::min(time, 1e300);) {
            if (Timeouts::isDeputy(queue_.front())) {
                ++relieved;
                timeouts_.relieveFirst();
                continue;
            }
            ASSERT_FALSE(sorted_.empty());
            ASSERT_EQ(std::bit_cast<Agent*>(queue_.front().payload), sorted_.begin()->second);
            sorted_.erase(sorted_.begin());
            queue_.pop();
        }
        ASSERT_TRUE(sorted_.empty() || sorted_.begin()->first.first > time);
        ASSERT_EQ(queue_.size() == 0, sorted_.empty());
    }

    int neverQueued = 0;
    int relieved = 0;

private:
    AgentType type_;
    std::deque<Agent> agents_;
    double now_ = 0;
    EventQueue queue_;
    Timeouts timeouts_{queue_};
    std::map<std::pair<double, double>, Agent*> sorted_;
};

constexpr int length = 3000;

TEST(Timeouts, MostOfAPatientCrowdsNeverEnterTheQueue) {
    Random random(1);
    Crowd crowd;
    for (int tick = 0; tick < 41 * length; ++tick) {
        crowd.runUntil(tick);
        crowd.join(random.uniform() * 10 * length);
        if (tick >= length) crowd.serve(tick - length);
    }
    // Of the 120,000 that are due for service, seven in eight lie beyond the horizon. But the guesses are wrong while
    // the line builds up, and then none is put aside until it has turned over some eight times.
    EXPECT_GT(crowd.neverQueued, (40 - 10) * length * 7 / 8);
    crowd.runUntil(infinity);
}

TEST(Timeouts, FewArePutAsideWhileAllExpire) {
    Random random(1);
    Crowd crowd;
    constexpr int rounds = 1500;
    for (int tick = 0; tick < 64 * rounds; ++tick) {
        crowd.runUntil(tick);
        crowd.join(-length * std::log1p(-random.uniform()));
    }
    // Nearly every round has one that lies beyond the horizon.
    EXPECT_LT(crowd.relieved, rounds / 3);
}

TEST(Timeouts, ComeInOrderWhenServiceIsErratic) {
    int neverQueued = 0;
    for (Key seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(concat("seed ", seed));
        Random random(seed);
        Crowd crowd;
        double now = 0;
        for (int joined = 1; joined < 8 * length; ++joined) {
            crowd.runUntil(now += static_cast<double>(random.below(2000) == 0 ? 2 * length : random.below(3)));
            crowd.join(seed % 2 == 0 ? 5 * length : std::floor(length * std::pow(1 - random.uniform(), -2)));
            if (joined > length) crowd.serve(joined - 1 - (seed % 3 == 0 ? length : random.below(length)));
        }
        crowd.runUntil(infinity);
        EXPECT_GT(crowd.relieved, 0);
        neverQueued += crowd.neverQueued;
    }
    EXPECT_GT(neverQueued, 0);
}

/// One comes at each time from 1 to 6,000, and stays for at most 20,000. At 9,000 all but the last hundred are freed.
std::string patientCrowd(const std::string& more = "") {
    return R"x("variables": {"wrong": 0}, "blocks": {"s": {"type": "Source", "interarrivalTime": 1, "maxArrivals": 6000},
        "w": {"type": "Wait", "timeout": 20000, "onExitTimeout": "if (time() != agent.createdAt + 20000) wrong++"},
        "k": {"type": "Sink"}, "gone": {"type": "Sink"}, "idle": {"type": "Schedule", "values": [[0, 1], [5, 0]], "period": 10})x" +
           at(9000, "for (a in w) if (a.id <= 5900) w.free(a)") + more +
           R"x(}, "connections": ["s -> w -> k", "w.outTimeout -> gone"], "outputs": {"wrong": "wrong", "end": "time()"})x";
}

TEST(Timeouts, ThosePutAsideComeOnTimeAndKeepTheRunAlive) {
    const RunResult result = resultOf(patientCrowd());
    EXPECT_EQ(result.figure("gone", "count"), 100);
    EXPECT_EQ(result.list("wrong").at(0), 0);
    EXPECT_EQ(result.list("end").at(0), 26000);
}

TEST(Timeouts, ThoseCancelledLeaveNothingThatKeepsTheRunAlive) {
    EXPECT_EQ(resultOf(patientCrowd(at(9001, "w.freeAll()"))).list("end").at(0), 9001);
}

}  // namespace
}  // namespace weir::test
