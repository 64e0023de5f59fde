#include "weir/console.hpp"

#include <algorithm>
#include <map>

#include "host/support/text.hpp"

namespace weir {
namespace {

std::string stateOf(Engine& engine) {
    double time = 0;
    EngineState state = EngineState::Idle;
    engine.inspect([&](Context& context) { time = context.now(), state = engine.getState(); });
    return concat(describe(state), " ", time);
}

std::string answer(Simulation& simulation, const std::string& word, const std::string& rest) {
    Engine& engine = simulation.engine();
    if (word == "eval") return simulation.evaluate(rest).value_or("error: there is no model; start first");
    if (word == "do") {
        if (!simulation.execute(rest))
            return concat("error: an action needs a model that is PAUSED or RUNNING, but it is ",
                          describe(engine.getState()));
        return engine.failure() ? "error: " + engine.failure()->error.cause : "ok";
    }
    if (word == "runFast") {
        const std::optional<double> time = rest.empty() ? infinity : parseNumber(rest);
        return time ? formatValue(engine.runFast(*time))
                    : concat("error: runFast takes a time, but found ", inQuotes(rest));
    }
    const std::map<std::string, bool (Engine::*)()> commands{{"start", &Engine::start},   {"step", &Engine::step},
                                                             {"run", &Engine::run},       {"pause", &Engine::pause},
                                                             {"finish", &Engine::finish}, {"stop", &Engine::stop}};
    const std::vector<std::string> known{"start", "step",  "run",  "pause", "runFast", "finish",
                                         "stop",  "state", "wait", "eval",  "do"};
    if (std::find(known.begin(), known.end(), word) == known.end())
        return concat("error: unknown command ", inQuotes(word), ".", suggestionOrChoices(word, known));
    if (!rest.empty()) return concat("error: ", word, " takes nothing after it");
    if (word == "wait") engine.wait();
    return commands.contains(word) ? formatValue((engine.*commands.at(word))()) : stateOf(engine);
}

}  // namespace

std::string answerConsoleLine(Simulation& simulation, std::string_view line) {
    line = trimmed(line);
    const std::size_t end = std::min(line.find_first_of(" \t"), line.size());
    std::string text;
    try {
        text = answer(simulation, std::string(line.substr(0, end)), std::string(trimmed(line.substr(end))));
    } catch (const std::exception& error) {
        text = concat("error: ", error.what());
    }
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
}

}  // namespace weir
