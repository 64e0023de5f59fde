#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "host/cli/options.hpp"
#include "host/cli/terminal.hpp"
#include "weir/refusal.hpp"

namespace {

/// A queue that grows for ever then fails its run with a message, before the system kills the process or starts to
/// swap.
void capMemory() {
    rlimit limit{};
    if (getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
    limit.rlim_cur = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) / 4 * 3;
#ifndef WEIR_SANITIZED  // A sanitizer's shadow memory counts as data.
    setrlimit(RLIMIT_DATA, &limit);
#endif
}

}  // namespace

int main(int count, char** words) {
    using namespace weir::cli;
    // A file that may not grow is then an error like a full disk.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    try {
        Options options;
        const auto [command, status] = parseCommandLine(count, words, options);
        if (command == nullptr) return status;
        if (!options.mpi) capMemory();
        const int result = command(options);
        flushOut();
        return result;
    } catch (const weir::Refusal& refusal) {
        writeErr(weir::concat(refusal.what(), "\n"));
        return refused;
    } catch (const std::bad_alloc&) {
        writeErr("weir: out of memory\n");
        return runFailed;
    } catch (const std::exception& error) {
        writeErr(weir::concat("weir: ", error.what(), "\n"));
        return runFailed;
    }
}
