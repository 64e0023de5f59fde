// The workloads of textbook.cpp, on any peer that can call a function after a delay.
#pragma once

#include <cstdio>
#include <deque>
#include <random>
#include <string>
#include <vector>

template <class Peer>
class Workloads {
public:
    int run(const std::vector<std::string>& words) {
        remaining_ = std::stol(words.back());
        if (words.at(1) == "timers") {
            for (long timer = std::stol(words.at(2)); timer > 0; --timer) peer_.after(draw(1), [this] { tick(); });
        } else {
            stations_.assign(std::stoul(words.at(2)), {std::stoi(words.at(3)), {}});
            rate_ = 0.9 * stations_[0].idle;
            peer_.after(draw(rate_), [this] { arrive(); });
        }
        peer_.run();
        std::printf("%f\n", stations_.empty() ? finished_ : stays_ / finished_);
        return 0;
    }

private:
    struct Station {
        int idle;
        std::deque<double> waiting;
    };

    double draw(double rate) { return std::exponential_distribution<double>(rate)(random_); }

    void tick() {
        ++finished_;
        if (--remaining_ > 0) peer_.after(draw(1), [this] { tick(); });
    }

    void arrive() {
        enter(0, peer_.now());
        if (--remaining_ > 0) peer_.after(draw(rate_), [this] { arrive(); });
    }

    void enter(std::size_t at, double born) {
        if (at == stations_.size()) {
            ++finished_;
            stays_ += peer_.now() - born;
        } else if (stations_[at].idle == 0) {
            stations_[at].waiting.push_back(born);
        } else {
            --stations_[at].idle;
            peer_.after(draw(1), [this, at, born] { leave(at, born); });
        }
    }

    void leave(std::size_t at, double born) {
        Station& station = stations_[at];
        ++station.idle;
        if (!station.waiting.empty()) {
            enter(at, station.waiting.front());
            station.waiting.pop_front();
        }
        enter(at + 1, born);
    }

    Peer peer_;
    std::mt19937_64 random_;
    std::vector<Station> stations_;
    long remaining_ = 0;
    double rate_ = 0;
    double finished_ = 0;
    double stays_ = 0;
};
