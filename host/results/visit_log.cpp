#include "host/results/visit_log.hpp"

#include "host/support/escaping.hpp"
#include "host/support/text.hpp"
#include "kernel/run.hpp"
#include "weir/flow_block.hpp"

namespace weir {
namespace {

std::string xesAttribute(std::string_view type, std::string_view key, std::string_view value) {
    return concat("<", type, " key=\"", key, "\" value=\"", escapeMarkup(value), "\"/>");
}

}  // namespace

std::string exitName(const Block& block, const Output& exit) {
    std::string name = "out";
    // Locating a port that exists changes nothing.
    forEachOutput(const_cast<Block&>(block), [&](const Output& output, const PortDeclaration& port, std::size_t index) {
        if (&output == &exit) name = port.nameAt(index);
    });
    return name;
}

std::vector<std::string> VisitLog::columnsOf(const LoadedModel& model) {
    std::vector<std::string> columns;
    for (const AgentInfo& type : model.infos) {
        for (std::size_t slot = 0; slot < type.plan->values && (type.standsAlone || &type == model.program.plain);
             ++slot) {
            const std::string& name = type.plan->slots[slot].name;
            if (std::find(columns.begin(), columns.end(), name) == columns.end()) columns.push_back(name);
        }
    }
    return columns;
}

VisitLog::VisitLog(const LoadedModel& model, LogFormat format, std::size_t scenario, std::uint64_t replication,
                   TextSink sink)
    : model_(model), format_(format), sink_(std::move(sink)), columns_(columnsOf(model)) {
    const char* separator = format == LogFormat::Csv ? "," : "-";
    prefix_ = concat(scenario != 0 ? concat(scenario, separator) : "", replication, separator);
    for (const AgentInfo& type : model.infos) {
        auto& slots = slots_.emplace_back();
        for (const std::string& column : columns_) {
            const Symbol* symbol = type.find(column) != nullptr ? type.find(column) : model.program.plain->find(column);
            slots.push_back(symbol != nullptr && symbol->form <= Symbol::Form::Variable ? std::optional(symbol->slot)
                                                                                        : std::nullopt);
        }
    }
}

std::string VisitLog::opening(const LoadedModel& model, LogFormat format, bool withScenarios) {
    if (format == LogFormat::Csv) {
        const std::string fixed =
            concat(withScenarios ? "scenario," : "", "replication,agent,block,entered,started,left,outcome");
        std::string header = fixed;
        for (const std::string& column : columnsOf(model)) {
            header +=
                concat(",", concat(",", fixed, ",").find(concat(",", column, ",")) != std::string::npos ? "agent." : "",
                       column);
        }
        return header + "\n";
    }
    std::string text =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<log xes.version=\"1.0\" "
        "xmlns=\"http://www.xes-standard.org/\">\n";
    for (const char* name : {"Concept", "Time", "Lifecycle"}) {
        const std::string prefix = lowerCase(name);
        text += concat("<extension name=\"", name, "\" prefix=\"", prefix, "\" uri=\"http://www.xes-standard.org/",
                       prefix, ".xesext\"/>\n");
    }
    return text + xesAttribute("string", "concept:name", model.name) + "\n";
}

const std::string& VisitLog::nameOf(const Block& block) {
    const bool lasting = block.owner().parent() == nullptr;
    std::string& name = lasting ? names_[&block] : name_;
    if (name.empty() || !lasting) name = block.path();
    return name;
}

void VisitLog::left(const Move& move) {
    static const std::string removed = "removed";
    static const std::string ended = "ended";
    std::string passing;
    const std::string* outcome = move.step == Move::Step::Removed ? &removed : &ended;
    if (move.exit != nullptr) {
        std::string& name = move.block.owner().parent() == nullptr ? names_[move.exit] : passing;
        if (name.empty()) name = exitName(move.block, *move.exit);
        outcome = &name;
    }
    const Agent::Stay& stay = move.agent.stay;
    const double now = move.block.now();
    add({move.agent, move.block, stay.holder == &move.block ? stay.enteredAt : now, move.agent.startedAt, now,
         *outcome});
}

void VisitLog::end(Run& run) {
    const std::string unfinished = "unfinished";
    run.tree().forEachBlock(run.top(), [&](Block& block) {
        if (block.specAs().type->role != Role::Stores) return;
        static_cast<FlowBlock&>(block).visitAgents([&](Agent& agent) {
            return add({agent, block, agent.stay.enteredAt, agent.startedAt, missing, unfinished}), true;
        });
    });
    closeTraces(true);
    sink_(std::exchange(text_, {}));
}

void VisitLog::add(const Visit& visit) {
    format_ == LogFormat::Csv ? addRow(visit) : addEvents(visit);
    flushIfFull();
}

void VisitLog::flushIfFull() {
    if (text_.size() < std::size_t{64} << 10U) return;
    sink_(text_);
    text_.clear();
}

/// Writing a number is most of the cost of a row, and each time comes up several times within a short while.
const std::string& VisitLog::fieldFor(double time) {
    const auto bits = std::bit_cast<std::uint64_t>(time);
    auto& [known, field] = recentTimes_[bits * 0x9e3779b97f4a7c15U >> 56U];
    if (std::exchange(known, bits) != bits || field.empty()) appendCsvNumber(field = ',', time);
    return field;
}

void VisitLog::addRow(const Visit& visit) {
    std::array<char, 24> digits{};
    text_ += prefix_;
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), visit.agent.id()).ptr);
    text_ += ',';
    text_ += nameOf(visit.block);
    for (const double time : {visit.entered, visit.started, visit.left}) text_ += fieldFor(time);
    text_ += ',';
    text_ += visit.outcome;
    for (const std::optional<std::size_t> slot : slots_[planOf(visit.agent).number]) {
        text_ += ',';
        if (!slot) continue;
        const Value& value = visit.agent.slot(*slot);
        if (value.kind() == Kind::Number || value.isNull()) {
            appendCsvNumber(text_, value.uncheckedNumber());
        } else {
            appendCsvText(text_, formatValue(value));
        }
    }
    text_ += '\n';
}

void VisitLog::addEvents(const Visit& visit) {
    std::string details = xesAttribute("string", "outcome", visit.outcome);
    for (std::size_t column = 0; const std::optional<std::size_t> slot : slots_[planOf(visit.agent).number]) {
        const std::string& name = columns_[column++];
        const Value value = slot ? visit.agent.slot(*slot) : Value();
        if (value.isNull()) continue;
        const char* type = value.kind() == Kind::Boolean            ? "boolean"
                           : std::isfinite(value.uncheckedNumber()) ? "float"
                                                                    : "string";
        details += xesAttribute(type, name == "outcome" ? "agent.outcome" : name, formatValue(value));
    }
    Trace& trace = traces_.try_emplace(visit.agent.id(), Trace{&visit.agent}).first->second;
    const auto addEvent = [&](double time, const char* transition, const std::string& more) {
        if (std::isnan(time)) return;
        const double seconds =
            model_.program.calendar.start.value_or(0) + time * model_.program.calendar.secondsPerTimeUnit;
        trace.events +=
            concat("<event>", xesAttribute("string", "concept:name", nameOf(visit.block)),
                   xesAttribute("string", "lifecycle:transition", transition),
                   xesAttribute("date", "time:timestamp", formatIsoDate(seconds) + "+00:00"), more, "</event>\n");
    };
    const bool waitedForWork = visit.started > visit.entered;
    if (visit.left != visit.entered)
        addEvent(visit.entered, waitedForWork ? "schedule" : "start", std::isnan(visit.left) ? details : "");
    if (waitedForWork) addEvent(visit.started, "start", "");
    addEvent(visit.left, "complete", details);
    if (traces_.size() > 2 * tracesAfterSweep_ + 1000) closeTraces(false);
}

void VisitLog::closeTraces(bool all) {
    std::erase_if(traces_, [&](const auto& entry) {
        const auto& [id, trace] = entry;
        // An agent's memory stays with the run, though another agent may have it by now.
        if (!all && trace.agent->alive() && trace.agent->id() == id) return false;
        text_ += concat("<trace>", xesAttribute("string", "concept:name", concat(prefix_, id)), "\n", trace.events,
                        "</trace>\n");
        flushIfFull();
        return true;
    });
    tracesAfterSweep_ = traces_.size();
}

}  // namespace weir
