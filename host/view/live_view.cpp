#include "host/view/live_view.hpp"

#include "host/model/json_reader.hpp"
#include "host/support/text.hpp"
#include "host/view/page.hpp"
#include "host/view/snapshot.hpp"
#include "host/view/structure.hpp"
#include "weir/console.hpp"

namespace weir {
namespace {

constexpr std::size_t mostLinesKept = 40;

const Data& entryOf(const Data& request, std::string_view key) {
    static const Data absent;
    const Data* entry = request.find(key);
    return entry != nullptr ? *entry : absent;
}

template <class Items>
bool isIndexInto(const Data& index, const Items& items) {
    return index.is(Data::Form::Number) && index.number >= 0 && index.number < static_cast<double>(items.size());
}

/// The agent that a list of {member, position} leads to; null if it no longer exists.
Agent* follow(Agent* agent, const Data& path) {
    for (const Data& step : path.items) {
        const auto& members = planOf(*agent).members;
        if (!isIndexInto(entryOf(step, "member"), members)) return nullptr;
        const AgentPlan::Member& member = members[static_cast<std::size_t>(entryOf(step, "member").number)];
        if (member.type == nullptr) return nullptr;
        const Value& inner = agent->slot(member.slot);
        if (member.inPopulation && !isIndexInto(entryOf(step, "position"), *inner.pointer<Population>()))
            return nullptr;
        agent = member.inPopulation
                    ? &(*inner.pointer<Population>())[static_cast<std::size_t>(entryOf(step, "position").number)]
                    : inner.pointer<Agent>();
    }
    return agent;
}

}  // namespace

LiveView::LiveView(Subject subject, std::optional<double> realTimeScale)
    : subject_(std::move(subject)), scale_(realTimeScale.value_or(1)), simulation_(subject_.load()) {
    requirePage();
    simulation_.model().checkWiring();
    simulation_.configure(Model(simulation_.model()), settingsFor(simulation_.model()));
    simulation_.engine().setRealTimeScale(scale_);
}

RunSettings LiveView::settingsFor(const Model& model) {
    RunSettings settings = model.settings();
    settings.print = [this](std::string_view line) {
        const std::lock_guard lock(printedMutex_);
        if (printed_.size() == mostLinesKept) printed_.pop_front();
        printed_.emplace_back(line.substr(0, 500));
    };
    return settings;
}

HttpReply LiveView::respond(bool isPost, const std::string& target, const std::string& body) {
    if (!isPost && target.empty()) return {200, "text/html", htmlPage(simulation_.model().name(), "")};
    const Data request = isPost ? readJson(body, "the request") : Data();
    JsonWriter json;
    if (isPost && target == "structure") {
        writeStructure(json, simulation_.model().loaded());
    } else if (isPost && target == "state") {
        json.object([&] { writeState(json, request); });
    } else if (isPost && target == "command") {
        json.value(command(entryOf(request, "line").text));
    } else if (isPost && target == "speed") {
        const Data& given = entryOf(request, "scale");
        const double scale = given.is(Data::Form::Number) ? given.number : infinity;
        simulation_.engine().setRealTimeScale(scale);
        json.value(scale_ = scale);
    } else if (isPost && target == "restart") {
        json.array([&] { restart(json, entryOf(request, "parameters")); });
    } else {
        return {404, "text/plain", "There is no such thing here.\n"};
    }
    return {200, "application/json", std::move(json.text)};
}

std::string LiveView::command(const std::string& line) {
    const std::string word(trimmed(line).substr(0, trimmed(line).find_first_of(" \t")));
    if (word == "runFast" || word == "wait") return "error: use run, which leaves the page free";
    if (word == "start" && simulation_.engine().getState() == EngineState::Idle) {
        ++version_;
        const std::lock_guard lock(printedMutex_);
        printed_.clear();
    }
    if (word != "pause" && word != "finish" && word != "stop") return answerConsoleLine(simulation_, line);
    // A control on the page counts as the model's thread.
    std::string answer = "false";
    simulation_.engine().inspect([&](Context& /*run*/) { answer = answerConsoleLine(simulation_, line); });
    return answer;
}

void LiveView::restart(JsonWriter& json, const Data& parameters) {
    Assignments assignments;
    for (const Data& entry : parameters.items) assignments.emplace_back(entry.key, entry.text);
    try {
        // The file is read again, so that an edit shows at the next restart.
        Subject subject = subject_;
        subject.source = ModelSource::fromFile(subject_.source.file());
        subject.overrides.parameters.insert(subject.overrides.parameters.end(), assignments.begin(), assignments.end());
        const Model model = subject.load();
        model.checkWiring();
        while (simulation_.engine().stop()) {
        }
        simulation_.configure(model, settingsFor(model));
        command("start");
    } catch (const Refusal& refusal) {
        for (const Fault& fault : refusal.faults) {
            json.object([&] {
                json.field("block", fault.block),
                    json.field("message", Refusal(subject_.source.file(), {fault}).what());
            });
        }
    }
}

void LiveView::writeState(JsonWriter& json, const Data& request) {
    Engine& engine = simulation_.engine();
    EngineState state = EngineState::Idle;
    engine.inspect([&](Context& run) {
        state = engine.getState();
        json.field("time", run.now());
        json.field("events", Run::of(run).events());
        const std::optional<Failure> failure = engine.failure();
        if (!failure || !failure->whileBuilding) writeAgent(json, run, request);
    });
    json.field("state", describe(state));
    json.field("version", version_);
    json.field("scale", scale_);
    if (state == EngineState::Error || state == EngineState::Finished) {
        const RunResult result = simulation_.result();
        if (result.failed())
            json.key("fault").object(
                [&] { json.field("block", result.errorBlock), json.field("message", result.error); });
        json.field("remarks", result.remarks);
        json.key("outputs").object([&] {
            for (std::size_t at = 0; at < result.outputs.size(); ++at)
                json.field(result.layout->outputs[at].name, result.outputs[at]);
        });
    }
    const std::lock_guard lock(printedMutex_);
    json.field("printed", std::vector(printed_.begin(), printed_.end()));
}

void LiveView::writeAgent(JsonWriter& json, Context& run, const Data& request) {
    Agent* agent = follow(&run.top(), entryOf(request, "path"));
    if (agent == nullptr) return;
    writeSnapshot(json.key("snapshot"), *agent);
    const Data& selected = entryOf(request, "selected");
    if (!isIndexInto(selected, planOf(*agent).members)) return;
    const AgentPlan::Member& member = planOf(*agent).members[static_cast<std::size_t>(selected.number)];
    if (member.spec != nullptr) writeStatistics(json.key("statistics"), agent->at<Block>(member.offset));
}

}  // namespace weir
