#include "weir/simulation.hpp"

#include "host/results/collector.hpp"
#include "host/script/compiler.hpp"
#include "host/support/text.hpp"
#include "weir/flow_block.hpp"

namespace weir {
namespace {

std::string fullestBlock(Run& run) {
    const FlowBlock* fullest = nullptr;
    run.tree().forEachBlock(run.top(), [&fullest](Block& block) {
        if (block.specAs().type->role != Role::Stores) return;
        const auto& storing = static_cast<const FlowBlock&>(block);
        if (storing.size() > (fullest != nullptr ? fullest->size() : 0)) fullest = &storing;
    });
    if (fullest == nullptr)
        return ". No block held any agents, so look at populations, lists and events that keep growing";
    return concat(". The fullest block is ", fullest->path(), ", with ", fullest->size(),
                  " agents. Do they arrive faster than they can leave?");
}

void takeCounts(Run& run, RunResult& result) {
    result.seed = run.settings().seed;
    result.replication = run.settings().replication;
    result.time = run.now();
    result.events = run.events();
    result.created = run.created();
    result.destroyed = run.tree().destroyed();
    result.fingerprint = run.fingerprint();
}

/// Compiles a script against a plan that may be running.
Operand compileLate(LoadedModel& model, const std::string& text, bool isAction) {
    const std::lock_guard lock(model.compiling);
    Program& program = model.program;
    program.faults = Faults("");
    program.nodesCompiled = 0;
    const Site site{.scope = program.top, .isOutput = !isAction};
    const SourceText source{text};
    Compiler compiler(program, site, source);
    Compiled compiled = isAction ? compiler.wholeAction() : compiler.orNull(compiler.wholeExpression(Type::Form::Any));
    for (const auto& check : std::exchange(program.lateChecks, {})) check();
    if (!isAction && !compiler.traits().mutates.empty()) {
        compiler.fault(source.text,
                       inQuotes(compiler.traits().mutates) + " would change the model; run it as an action");
    }
    program.faults.throwIfAny();
    return compiled;
}

}  // namespace

Simulation::Simulation(const Model& model, RunSettings settings)
    : model_(model), collector_(std::make_unique<Collector>()), engine_(model.plan(), std::move(settings)) {
    result_.layout = model.loaded().layout;
    connections_ = {engine_.onRunCreated([this](Context& context) {
                        collector_->attach(model_.loaded(), Run::of(context));
                        result_ = {.layout = model_.loaded().layout};
                        takeCounts(Run::of(context), result_);
                        ended_ = false;
                    }),
                    engine_.onRunEnded([this](Context& context) {
                        Run& run = Run::of(context);
                        ended_ = true;
                        takeCounts(run, result_);
                        if (const std::optional<Failure> failure = engine_.failure()) {
                            fullest_ = failure->outOfMemory ? fullestBlock(run) : "";
                            return;
                        }
                        collector_->takeStatistics(run, result_);
                        collector_->takeOutputs(run, result_);
                        for (const std::vector<double>& output : result_.outputs) {
                            for (const double value : output) {
                                result_.fingerprint = combineKeys(
                                    result_.fingerprint, std::isnan(value) ? 1 : std::bit_cast<Key>(value + 0.0));
                            }
                        }
                    })};
}

Simulation::~Simulation() = default;

bool Simulation::configure(const Model& model, RunSettings settings) {
    if (!engine_.configure(model.plan(), std::move(settings))) return false;
    model_ = model;
    return true;
}

RunResult Simulation::run(bool paced) {
    engine_.start();
    while (paced ? engine_.run() : engine_.runFast()) {
        if (engine_.wait() != EngineState::Paused) break;
    }
    while (engine_.getState() != EngineState::Idle) engine_.stop();
    RunResult result = std::exchange(result_, {.layout = result_.layout});
    addFailure(result);
    return result;
}

RunResult Simulation::result() {
    RunResult result;
    const bool live = engine_.inspect([&](Context& context) {
        result = result_;
        if (ended_ || engine_.failure()) return;
        result.state = EngineState::Paused;
        takeCounts(Run::of(context), result);
        collector_->takeStatistics(Run::of(context), result);
    });
    if (!live) result = result_;
    addFailure(result);
    return result;
}

void Simulation::addFailure(RunResult& result) const {
    const std::optional<Failure> failure = engine_.failure();
    if (!failure) return;
    const RunError& error = failure->error;
    Fault fault = faultOf(error);
    result.state = EngineState::Error;
    result.refused = failure->whileBuilding;
    result.errorBlock = fault.block;
    result.outputs.clear();
    result.figures.clear();
    if (failure->outOfMemory) fault.message += fullest_;
    if (!result.refused) {
        fault.message += concat(" (at time ", failure->time, ", seed ", std::to_string(result.seed), ", replication ",
                                result.replication, ")");
    }
    result.error = Refusal(model_.loaded().source.file(), {fault}).what();
}

std::optional<std::string> Simulation::evaluate(const std::string& expression) {
    const Operand value = compileLate(model_.loaded(), expression, false);
    std::optional<std::string> text;
    engine_.inspect([&](Context& context) {
        StandIn top(context.top());
        Scope scope{&top, &context.top()};
        context.madeProgress();
        text = formatValue(value.get<Value>(scope));
    });
    return text;
}

bool Simulation::execute(const std::string& action) {
    const Operand statements = compileLate(model_.loaded(), action, true);
    return engine_.perform([&](Context& context) {
        StandIn top(context.top());
        Scope scope{&top, &context.top()};
        statements.code->run(scope);
    });
}

}  // namespace weir
