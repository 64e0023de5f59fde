#include "host/cli/monitor.hpp"

#include <fmt/format.h>

#include "host/cli/terminal.hpp"
#include "host/support/files.hpp"
#include "host/support/text_table.hpp"

namespace weir::cli {
namespace {

std::string formatDuration(double seconds) {
    if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
    return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Monitor::Monitor(Study& study, bool showsProgress) : study_(study), showsProgress_(showsProgress && progressIsShown()) {
    catchInterrupts();
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

Monitor::~Monitor() {
    thread_ = {};
    showProgress("");
}

void Monitor::watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any wakeUp;
    std::unique_lock lock(mutex);
    for (int tick = 1;
         !wakeUp.wait_for(lock, stop, std::chrono::milliseconds(50), [&stop] { return stop.stop_requested(); });
         ++tick) {
        if (interruptRequested() || study_.interrupted()) study_.interrupt();
        try {
            study_.flushJournal();
            flushOut();
        } catch (const WriteError&) {
            // Both streams remember the failure, and the main thread reports it.
            study_.interrupt();
        }
        if (showsProgress_ && tick >= 20 && tick % 5 == 0) report();
    }
}

void Monitor::report() {
    const Study::Progress progress = study_.progress();
    const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    std::string line = progress.modelTime ? concat(study_.model().timeUnit(), " ", formatRounded(*progress.modelTime))
                                          : concat(std::floor(progress.done), " of ", progress.planned, " runs");
    if (const double made = progress.done - progress.recovered; made > 0) {
        line += fmt::format(", {:.0f} %, about {} left", 100 * progress.done / progress.planned,
                            formatDuration(elapsed / made * (progress.planned - progress.done)));
    }
    showProgress(line);
}

}  // namespace weir::cli
