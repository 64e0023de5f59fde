#include "host/experiments/journal.hpp"

#include "host/experiments/packing.hpp"
#include "host/support/files.hpp"

namespace weir {
namespace {

struct Frame {
    std::uint64_t bytes;
    std::uint64_t checksum;
};

}  // namespace

Journal::Journal(const std::filesystem::path& results, Key digest, bool resume) : file_(fileFor(results)) {
    std::error_code absent;
    if (resume && exists(file_)) {
        recover(digest);
    } else {
        rename(file_, file_.string() + ".old", absent);
    }
    const bool isNew = !exists(file_) || file_size(file_) == 0;
    out_.open(file_, std::ios::binary | std::ios::app);
    if (!out_) throw Refusal(file_.string() + ": cannot be written");
    if (isNew) writeRecord(pack(digest));
    flush();
}

std::optional<std::string> Journal::readRecord() {
    Frame frame{};
    if (!old_.read(std::bit_cast<char*>(&frame), sizeof frame) || frame.bytes > oldBytes_) return std::nullopt;
    std::string record(frame.bytes, '\0');
    old_.read(record.data(), static_cast<std::streamsize>(record.size()));
    return old_ && std::hash<std::string>()(record) == frame.checksum ? std::optional(record) : std::nullopt;
}

void Journal::writeRecord(const std::string& record) {
    out_ << pack(Frame{record.size(), std::hash<std::string>()(record)}) << record;
}

void Journal::recover(Key digest) {
    old_.open(file_, std::ios::binary);
    oldBytes_ = file_size(file_);
    const std::optional<std::string> head = readRecord();
    if (head && *head != pack(digest)) {
        throw Refusal(file_.string() +
                      ": cannot resume, because the model, its tables, the options or Weir itself have changed since "
                      "these runs were made. Leave out --resume to start afresh.");
    }
    std::streamoff whole = head ? static_cast<std::streamoff>(old_.tellg()) : 0;
    while (const std::optional<std::string> record = head ? readRecord() : std::nullopt) {
        std::string key;
        Unpacker{*record}(key);
        places_[key] = std::exchange(whole, old_.tellg());
    }
    // A kill may have cut the last record short.
    resize_file(file_, static_cast<std::uintmax_t>(whole));
}

std::optional<RunResult> Journal::find(const Assignments& scenario, std::uint64_t replication) {
    const auto place = places_.empty() ? places_.end() : places_.find(pack(scenario, replication));
    if (place == places_.end()) return std::nullopt;
    old_.clear();
    old_.seekg(place->second);
    const std::optional<std::string> record = readRecord();
    if (!record) return std::nullopt;
    std::string key;
    RunResult result;
    Unpacker{*record}(key, result);
    return result;
}

void Journal::record(const Assignments& scenario, const RunResult& result) {
    writeRecord(pack(pack(scenario, result.replication), result));
    if (std::chrono::steady_clock::now() - flushedAt_ > std::chrono::milliseconds(5)) flush();
}

void Journal::flush() {
    flushedAt_ = std::chrono::steady_clock::now();
    if (!out_.flush())
        throw WriteError(concat(file_.string(), ": cannot be written: ", std::generic_category().message(errno)));
}

void Journal::remove() {
    out_.close();
    std::error_code ignored;
    std::filesystem::remove(file_, ignored);
}

}  // namespace weir
