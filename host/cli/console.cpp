#include "weir/console.hpp"

#include <unistd.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/cli/terminal.hpp"
#include "host/support/text.hpp"

namespace weir::cli {

int openConsole(const Options& options) {
    const Model model = openSubject(options).load();
    RunSettings settings = model.settings();
    settings.print = [](std::string_view line) { writeOut(concat(line, "\n")); };
    Simulation simulation(model, settings);
    if (options.realTime) simulation.engine().setRealTimeScale(*options.realTime);
    const Connection errors =
        simulation.engine().onError([&](const Failure& /*failure*/) { writeErr(simulation.result().error + "\n"); });
    const bool byHand = isatty(STDIN_FILENO) != 0;
    if (byHand)
        writeErr(
            "start, step, run, pause, runFast [TIME], finish, stop, state, wait, eval EXPRESSION, do ACTION. Ctrl-D "
            "ends.\n");
    for (std::string line;;) {
        if (byHand) writeErr("weir> ");
        if (!std::getline(std::cin, line)) break;
        if (!trimmed(line).empty()) writeOut(answerConsoleLine(simulation, line) + "\n");
        flushOut();
    }
    simulation.engine().stop();
    return success;
}

}  // namespace weir::cli
