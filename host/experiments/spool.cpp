#include "host/experiments/spool.hpp"

#include <cerrno>
#include <system_error>

#include "host/support/files.hpp"

namespace weir {
namespace {

constexpr std::size_t pieceBytes = std::size_t{1} << 20U;

[[noreturn]] void failToSpool() {
    throw WriteError("cannot keep a run's output in a temporary file: " + std::generic_category().message(errno));
}

}  // namespace

void Spool::write(std::string_view text) {
    text_ += text;
    if (text_.size() < pieceBytes) return;
    if (!file_) file_.reset(std::tmpfile());
    if (!file_ || std::fwrite(text_.data(), 1, text_.size(), file_.get()) != text_.size()) failToSpool();
    text_.clear();
}

void Spool::drainTo(const TextSink& sink) {
    if (const auto file = std::move(file_)) {
        if (std::fseek(file.get(), 0, SEEK_SET) != 0) failToSpool();
        std::string piece(pieceBytes, '\0');
        while (const std::size_t got = std::fread(piece.data(), 1, piece.size(), file.get())) sink({piece.data(), got});
        if (std::ferror(file.get()) != 0) failToSpool();
    }
    if (!text_.empty()) sink(text_);
    text_.clear();
}

}  // namespace weir
