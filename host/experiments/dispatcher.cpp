#include "host/experiments/dispatcher.hpp"

#include <algorithm>

namespace weir {
namespace {

bool hasOutput(const Finished& finished) {
    return !std::all_of(finished.spools.begin(), finished.spools.end(), std::mem_fn(&Spool::empty));
}

}  // namespace

Dispatcher::Dispatcher(Study& study, const std::vector<Study::Batch>& batches) : study_(study), batches_(batches) {
    std::unordered_map<const Sample*, std::size_t> numbers;
    if (study.options_.hasScenarios && study.options_.watching.log != LogFormat::None) {
        for (const Sample& sample : study.samples_) numbers.emplace(&sample, numbers.size() + 1);
    }
    for (const Study::Batch& batch : batches) {
        scenarios_.push_back(numbers.empty() ? 0 : numbers.at(batch.sample));
        total_ += batch.count;
    }
    const std::lock_guard lock(study.mutex_);
    study.counts_.planned += static_cast<double>(total_);
}

bool Dispatcher::exhausted() {
    const std::lock_guard lock(study_.mutex_);
    return taken_ == total_ || stopped();
}

void Dispatcher::take(std::vector<Job>& jobs, std::size_t most, bool patient) {
    // Each result with output may hold a megabyte and an open file.
    const auto hasRoom = [this] { return stopped() || (early_.size() < 20'000 && earlyWithOutput_ < 256); };
    std::unique_lock lock(study_.mutex_);
    jobs.clear();
    if (patient) progressed_.wait(lock, hasRoom);
    most = std::min<std::uint64_t>(most, (total_ - taken_) / (4 * study_.options_.threads) + 1);
    while (jobs.size() < most && taken_ < total_ && !stopped() && hasRoom()) {
        for (; takenOfBatch_ == batches_[batch_].count; ++batch_) takenOfBatch_ = 0;
        const Job job{taken_++, batches_[batch_].sample, scenarios_[batch_], batches_[batch_].first + takenOfBatch_++};
        Journal* journal = study_.options_.journal;
        std::optional<RunResult> known =
            journal != nullptr ? journal->find(job.sample->assignments, job.replication) : std::nullopt;
        if (!known) {
            jobs.push_back(job);
            continue;
        }
        ++study_.counts_.recovered;
        Finished finished{std::move(*known)};
        deliver(job, finished);
        if (patient && jobs.empty()) progressed_.wait(lock, hasRoom);
    }
}

void Dispatcher::complete(std::span<const Job> jobs, std::span<Finished> results) {
    const std::lock_guard lock(study_.mutex_);
    for (std::size_t at = 0; at < results.size(); ++at) {
        const RunResult& result = results[at].result;
        if (result.refused) throw Refusal(result.error);
        if (study_.options_.journal != nullptr && !result.interrupted)
            study_.options_.journal->record(jobs[at].sample->assignments, result);
        deliver(jobs[at], results[at]);
    }
    progressed_.notify_all();
}

void Dispatcher::deliver(const Job& job, Finished& finished) {
    ++study_.counts_.done;
    if (job.number != folded_) {
        earlyWithOutput_ += hasOutput(finished) ? 1 : 0;
        early_.try_emplace(job.number, job, std::move(finished));
        return;
    }
    fold(job, finished);
    std::uint64_t next = job.number + 1;
    for (; !early_.empty() && early_.begin()->first == next; ++next, early_.erase(early_.begin())) {
        auto& [laterJob, later] = early_.begin()->second;
        earlyWithOutput_ -= hasOutput(later) ? 1 : 0;
        fold(laterJob, later);
    }
    folded_ = next;
}

void Dispatcher::fold(const Job& job, Finished& finished) {
    for (std::size_t channel = 0; channel < channels; ++channel)
        finished.spools[channel].drainTo(study_.options_.sinks[channel]);
    // A run that was cut short would bias a mean, so it counts only if it is the only one.
    if (!finished.result.interrupted || study_.counts_.planned == 1) job.sample->add(finished.result);
}

void Dispatcher::abort() {
    {
        const std::lock_guard lock(study_.mutex_);
        if (!failure_) failure_ = std::current_exception();
    }
    progressed_.notify_all();
    study_.interrupt();
}

Finished Dispatcher::run(Worker& worker, const Model& model, const Job& job) {
    Finished finished;
    const auto write = [&](Channel channel, std::string_view text) {
        // Only the earliest unfinished run writes straight through, and nothing is folded until it ends.
        if (job.number != folded_) return finished.spools[channel].write(text);
        finished.spools[channel].drainTo(study_.options_.sinks[channel]);
        study_.options_.sinks[channel](text);
    };
    finished.result = worker.run(model, job.scenario, job.replication, std::cref(write));
    finished.result.interrupted = study_.interrupted() && !finished.result.failed();
    return finished;
}

void Dispatcher::work(Worker& worker) {
    using Clock = std::chrono::steady_clock;
    try {
        const Sample* loaded = nullptr;
        Model model = study_.base_;
        std::vector<Job> jobs;
        std::vector<Finished> results;
        // Very short runs are taken several at a time, lest the threads queue for the lock.
        std::size_t atOnce = 1;
        for (take(jobs, atOnce); !jobs.empty(); take(jobs, atOnce)) {
            const Clock::time_point start = Clock::now();
            results.clear();
            for (const Job& job : jobs) {
                if (study_.interrupted() && !results.empty()) break;
                if (std::exchange(loaded, job.sample) != job.sample) {
                    model =
                        job.sample->assignments.empty() ? study_.base_ : study_.subject_.load(job.sample->assignments);
                }
                results.push_back(run(worker, model, job));
            }
            complete(jobs, results);
            atOnce = Clock::now() - start < std::chrono::microseconds(200) ? std::min<std::size_t>(2 * atOnce, 64)
                                                                           : (atOnce + 1) / 2;
        }
    } catch (...) {
        abort();
    }
}

void Dispatcher::close() {
    if (failure_) std::rethrow_exception(failure_);
    const std::lock_guard lock(study_.mutex_);
    for (auto& [number, entry] : early_) fold(entry.first, entry.second);
    if (study_.options_.journal != nullptr) study_.options_.journal->flush();
}

}  // namespace weir
