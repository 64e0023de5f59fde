#include "host/experiments/cluster.hpp"

#include <thread>

#include "host/experiments/dispatcher.hpp"
#include "host/experiments/packing.hpp"
#include "host/loading/shared_library.hpp"

namespace weir {
namespace {

/// What a rank sends back. A run's output comes in pieces before its result.
enum class Reply : std::uint8_t { Output, Result, Refusal };

}  // namespace

Cluster::Cluster() {
    try {
        mpi_ = static_cast<const MpiModule*>(openModule("mpi"));
    } catch (const std::runtime_error& error) {
        throw Refusal(concat("--mpi: ", error.what()));
    }
    mpi_->open(rank_, ranks_);
}

Cluster::~Cluster() {
    for (int rank = 1; leads() && rank < ranks_; ++rank) mpi_->send(rank, {});
    mpi_->close();
}

template <class GiveUp>
bool Cluster::await(int& rank, std::string& bytes, GiveUp giveUp) {
    for (int looks = 0; !mpi_->receive(rank, bytes); ++looks) {
        if (giveUp()) return false;
        if (looks > 20) std::this_thread::sleep_for(std::chrono::microseconds(std::min(looks, 1000)));
    }
    return true;
}

void Cluster::serve(const std::function<Subject()>& open, const Watching& watching) {
    std::optional<Subject> subject;
    std::optional<Worker> worker;
    std::optional<std::pair<Assignments, Model>> loaded;
    int from = 0;
    for (std::string order; await(from, order, [] { return false; }) && !order.empty();) {
        Key digest = 0;
        Assignments assignments;
        std::size_t scenario = 0;
        std::uint64_t replication = 0;
        Unpacker{order}(digest, assignments, scenario, replication);
        try {
            if (!subject) subject = open();
            if (!loaded || loaded->first != assignments) loaded.emplace(assignments, subject->load(assignments));
            if (!digest_) digest_ = subject->digest();
            if (digest_ != digest) throw Refusal("it has another model, other tables or other plugins than rank 0");
            if (!worker) worker.emplace(loaded->second, watching);
            const RunResult result =
                worker->run(loaded->second, scenario, replication, [this](Channel channel, std::string_view text) {
                    mpi_->send(0, pack(Reply::Output, channel, std::string(text)));
                });
            mpi_->send(0, pack(Reply::Result, result));
        } catch (const std::exception& error) {
            mpi_->send(0, pack(Reply::Refusal, concat("rank ", rank_, ": ", error.what())));
        }
    }
}

void Cluster::distribute(Dispatcher& dispatcher, Study& study) {
    struct Underway {
        Job job;
        Finished finished;
    };
    if (!digest_) digest_ = study.subject().digest();
    std::map<int, Underway> busy;
    std::vector<int> idle;
    for (int rank = ranks_ - 1; rank > 0; --rank) idle.push_back(rank);
    std::vector<Job> jobs;
    const auto handOut = [&] {
        for (; !idle.empty() && (dispatcher.take(jobs, 1, false), !jobs.empty()); idle.pop_back()) {
            busy[idle.back()].job = jobs[0];
            mpi_->send(idle.back(), pack(*digest_, jobs[0].sample->assignments, jobs[0].scenario, jobs[0].replication));
        }
        return busy.empty() && dispatcher.exhausted();
    };
    int rank = 0;
    for (std::string bytes; !handOut() && await(rank, bytes, handOut);) {
        Unpacker unpack{bytes};
        Reply reply{};
        unpack(reply);
        Underway& underway = busy.at(rank);
        try {
            Channel channel = printed;
            std::string text;
            if (reply == Reply::Refusal) unpack(text), throw Refusal(text);
            if (reply == Reply::Output) unpack(channel, text), underway.finished.spools[channel].write(text);
            if (reply == Reply::Result)
                unpack(underway.finished.result), dispatcher.complete({&underway.job, 1}, {&underway.finished, 1});
        } catch (...) {
            // The other ranks must still be heard out, or they could not end.
            dispatcher.abort();
        }
        if (reply == Reply::Output) continue;
        busy.erase(rank);
        idle.push_back(rank);
    }
}

}  // namespace weir
