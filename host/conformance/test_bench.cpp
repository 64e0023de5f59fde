#include "weir/test_bench.hpp"

#include "host/conformance/rigging.hpp"

namespace weir {

TestBench::TestBench(std::shared_ptr<const Catalog> catalog, std::string type, AgentBuilder::Entries parameters)
    : catalog_(std::move(catalog)), type_(std::move(type)), parameters_(Data::map(parameters)) {}

TestBench::TestBench(const std::filesystem::path& plugin, std::string type, AgentBuilder::Entries parameters)
    : TestBench(std::make_shared<const Catalog>(std::vector{plugin}), std::move(type), parameters) {}

void TestBench::arrivals(const std::vector<double>& times, const std::string& port) {
    arrivals_[port] = Data::list({times.begin(), times.end()});
}

void TestBench::shutExits(double from, double until) { shut_.emplace_back(from, until); }

void TestBench::at(double time, Data action) {
    model_.block(concat("action", ++actions_), "EventTimeout", {{"timeout", time}, {"action", std::move(action)}});
}

RunResult TestBench::run(double stopTime) {
    ModelBuilder model = model_;
    addBlock(model, "block", type_, parameters_);
    std::string shut;
    std::string open;
    for (const std::string& port : flowPortsOf(catalog_, model, PortDeclaration::Direction::Out)) {
        // With this connected, a full block would turn agents away instead of having them wait.
        if (port == "outRejected") continue;
        model.block("gate_" + port, "Hold");
        model.block("sink_" + port, "Sink", {{"onEnter", [this, port](Scope& scope) {
                                                  departures_.emplace(port, std::pair(scope.time(), scope.agent->id()));
                                              }}});
        model.connect(concat("block.", port, " -> gate_", port, " -> sink_", port));
        shut += concat("gate_", port, ".block();");
        open += concat("gate_", port, ".unblock();");
    }
    for (const auto& [port, times] : arrivals_) {
        model.block("source_" + port, "Source", {{"times", times}});
        model.connect(concat("source_", port, " -> block.", port));
    }
    for (std::size_t number = 0; const auto& [from, until] : shut_) {
        model.block(concat("shut", ++number), "EventTimeout", {{"timeout", from}, {"action", shut}});
        model.block(concat("open", number), "EventTimeout", {{"timeout", until}, {"action", open}});
    }
    departures_.clear();
    RunResult result = Simulation(Model(catalog_, model.description(), {.stopTime = stopTime})).run();
    if (result.failed()) throw RunError(result.error);
    return result;
}

std::vector<double> TestBench::departures(const std::string& port) const {
    std::vector<double> times;
    for (auto [at, end] = departures_.equal_range(port); at != end; ++at) times.push_back(at->second.first);
    return times;
}

std::vector<std::uint64_t> TestBench::departedIds(const std::string& port) const {
    std::vector<std::uint64_t> ids;
    for (auto [at, end] = departures_.equal_range(port); at != end; ++at) ids.push_back(at->second.second);
    return ids;
}

}  // namespace weir
