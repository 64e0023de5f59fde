// Feeds the parser that WEIR_FUZZ names. Anything but an answer or a refusal is a find.
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "weir/console.hpp"

namespace {

using nlohmann::json;

weir::Model load(const std::string& text) {
    static const auto catalog = std::make_shared<const weir::Catalog>();
    return {catalog, weir::ModelSource::fromText(text)};
}

weir::Model loadWith(const json& change) {
    static const json base = json::parse(R"({"weir": 1, "stopTime": 9, "loopLimit": 1000, "startDate": "2027-01-01",
        "variables": {"n": 0, "xs": [1], "t": "a"}, "attributes": {"kg": 0}, "connections": ["s -> q -> k"],
        "agentTypes": {"Cell": {"parameters": {"speed": 1}, "blocks": {"p": {"type": "Port"}}}},
        "blocks": {"s": {"type": "Source", "rate": 1}, "q": {"type": "Queue"}, "k": {"type": "Sink"}, "cells": {"type": "Cell", "count": 2}}})");
    json model = base;
    model.merge_patch(change);
    return load(model.dump(-1, ' ', false, json::error_handler_t::replace));
}

void script(const std::string& text) { loadWith({{"onStartup", text}}); }

void connection(const std::string& text) { loadWith({{"connections", json::array({text})}}).checkWiring(); }

void table(const std::string& text) {
    static const std::string file =
        std::filesystem::temp_directory_path() / weir::concat("weir-fuzz-", getpid(), ".csv");
    std::ofstream(file, std::ios::binary) << text;
    loadWith({{"tables", {{"rows", {{"file", file}}}}}});
}

void console(const std::string& text) {
    static const weir::Model model = loadWith(json::object());
    weir::RunSettings settings = model.settings();
    settings.print = [](std::string_view) {};
    weir::Simulation simulation(model, settings);
    std::istringstream lines("start\n" + text);
    for (std::string line; std::getline(lines, line);)
        if (line.find("wait") == std::string::npos) weir::answerConsoleLine(simulation, line);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const std::map<std::string, std::function<void(const std::string&)>> parsers{
        {"script", script}, {"connection", connection}, {"model", load}, {"table", table}, {"console", console}};
    try {
        parsers.at(std::getenv("WEIR_FUZZ"))({bytes, size});
    } catch (const weir::Refusal&) {
    }
    return 0;
}
