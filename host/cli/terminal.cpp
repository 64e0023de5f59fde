#include "host/cli/terminal.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <mutex>

#include "host/cli/options.hpp"
#include "host/support/files.hpp"

namespace weir::cli {
namespace {

std::mutex terminalMutex;
bool progressOnScreen = false;
std::atomic<std::int64_t> interruptedAtMilliseconds = 0;

void put(std::string_view text, std::FILE* stream) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
}

void clearProgress() {
    if (std::exchange(progressOnScreen, false)) put("\r\033[K", stderr);
}

void checkOut() {
    if (std::ferror(stdout) != 0)
        throw WriteError("standard output cannot be written: " + std::generic_category().message(errno));
}

void onInterrupt(int /*signal*/) {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    const std::int64_t now = 1 + time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
    // Some launchers deliver one Ctrl-C twice.
    std::int64_t first = 0;
    if (!interruptedAtMilliseconds.compare_exchange_strong(first, now) && now - first > 1000) _exit(interrupted);
}

}  // namespace

void writeOut(std::string_view text) {
    const std::lock_guard lock(terminalMutex);
    clearProgress();
    put(text, stdout);
    checkOut();
}

void flushOut() {
    const std::lock_guard lock(terminalMutex);
    static_cast<void>(std::fflush(stdout));
    checkOut();
}

void writeErr(std::string_view text) {
    const std::lock_guard lock(terminalMutex);
    clearProgress();
    static_cast<void>(std::fflush(stdout));
    put(text, stderr);
}

bool progressIsShown() { return isatty(STDERR_FILENO) != 0; }

void showProgress(std::string_view line) {
    const std::lock_guard lock(terminalMutex);
    clearProgress();
    put(line, stderr);
    progressOnScreen = !line.empty();
}

void catchInterrupts() {
    struct sigaction action {};
    action.sa_handler = onInterrupt;
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interruptRequested() { return interruptedAtMilliseconds != 0; }

}  // namespace weir::cli
