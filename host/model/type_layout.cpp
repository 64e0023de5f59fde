#include "host/model/type_layout.hpp"

#include "host/model/json_reader.hpp"
#include "host/support/limits.hpp"
#include "host/support/text.hpp"

namespace weir {
namespace {

using TypeForm = Type::Form;

/// Whether a literal can be the value of a declared type.
bool fits(const Value& value, const Type& type) {
    if (type.is(TypeForm::Any) || type.is(TypeForm::Faulty)) return true;
    if (value.kind() != type.kind()) return false;
    if (!type.is(TypeForm::List)) return true;
    const std::vector<Value>& items = value.list().items;
    return std::all_of(items.begin(), items.end(), [&](const Value& item) { return fits(item, *type.item); });
}

void giveAttributes(AgentPlan& plan, const AgentPlan& plain) {
    plan.slots = plain.slots;
    plan.attributes = plan.firstVariable = plan.values = plan.slots.size();
    plan.bytes = Agent::offsetOfSlot(plan.slots.size());
}

void placeBlocks(AgentInfo& type) {
    AgentPlan& plan = *type.plan;
    plan.bytes = Agent::offsetOfSlot(plan.slots.size());
    for (std::size_t at = 0; at < type.members.size(); ++at) {
        const BlockType* block = type.members[at].block;
        if (block == nullptr) continue;
        type.alignment = std::max(type.alignment, block->alignment);
        plan.members[at].offset = type.members[at].offset = roundUp(plan.bytes, block->alignment);
        plan.bytes = plan.members[at].offset + block->bytes;
    }
}

}  // namespace

const std::vector<std::string>& sharedTypeKeys() {
    static const std::vector<std::string> keys{"description", "parameters", "variables", "blocks",   "connections",
                                               "functions",   "onCreate",   "onStartup", "onDestroy"};
    return keys;
}

TypeLayout::TypeLayout(LoadedModel& model, const Assignments& overrides)
    : model_(model), program_(model.program), overrides_(overrides) {}

Entries TypeLayout::entriesOf(const AgentInfo& type) const {
    return {program_.faults, &type == program_.top || &type == program_.plain ? "" : type.name};
}

AgentInfo& TypeLayout::newType(std::string name, const Data* data) {
    AgentInfo& type = model_.infos.emplace_back();
    type.plan = &model_.types.emplace_back();
    type.plan->number = model_.types.size() - 1;
    type.plan->name = type.name = std::move(name);
    type.plan->self.line = data != nullptr ? data->line : 0;
    type.data = data;
    if (program_.plain != nullptr) giveAttributes(*type.plan, *program_.plain->plan);
    return type;
}

void TypeLayout::declareAll() {
    const Data& root = model_.source.data();
    busy_ = true;
    program_.plain = &newType("agent", nullptr);
    program_.top = &newType("main", &root);
    model_.plain = program_.plain->plan;
    // Each then touches as few cache lines as it can, which counts in a long queue.
    program_.plain->alignment = 64;
    model_.top = program_.top->plan;
    for (const Data* type : entriesOf(*program_.top).named(root.find("agentTypes"), "agentTypes")) {
        named_[type->key] = &newType(type->key, type);
    }
    declareValues(*program_.plain, root.find("attributes"), Symbol::Form::Attribute, "attributes");
    for (AgentInfo& type : model_.infos) giveAttributes(*type.plan, *program_.plain->plan);
    layOutWaiting();
    applyOverrides();
}

void TypeLayout::layOutWaiting() {
    busy_ = true;
    for (; laidOut_ < model_.infos.size(); ++laidOut_) {
        if (model_.infos[laidOut_].data != nullptr) layOut(model_.infos[laidOut_]);
    }
    busy_ = false;
}

AgentInfo* TypeLayout::findAgentType(const std::string& name) {
    if (const auto known = named_.find(name); known != named_.end()) return known->second;
    const auto entry = program_.catalog.types().find(name);
    if (entry == program_.catalog.types().end() || entry->second.agent == nullptr) return nullptr;
    if (!entry->second.conflict.empty()) program_.faults.add({0, name, {}, entry->second.conflict});
    AgentInfo* type = named_[name] = &newType(name, &entry->second.agent->description);
    if (!busy_) layOutWaiting();
    return type;
}

void TypeLayout::layOut(AgentInfo& type) {
    const Entries entries = entriesOf(type);
    if (!entries.expect(*type.data, Data::Form::Map, "", "an object")) return;
    if (&type != program_.top) {
        std::vector<std::string> keys = sharedTypeKeys();
        keys.emplace_back("ports");
        if (isBuiltInCpp(*type.data)) keys.emplace_back("bindings");
        entries.allowOnly(*type.data, "", keys, "an agent type");
    }
    AgentPlan& plan = *type.plan;
    declareValues(type, type.data->find("parameters"), Symbol::Form::Parameter, "parameters");
    plan.firstVariable = plan.slots.size();
    declareValues(type, type.data->find("variables"), Symbol::Form::Variable, "variables");
    plan.values = plan.slots.size();
    for (const Data* function : entries.named(type.data->find("functions"), "functions"))
        declareFunction(type, *function);
    const std::vector<const Data*> blocks = entries.named(type.data->find("blocks"), "blocks");
    type.symbols.reserve(type.symbols.size() + blocks.size());
    plan.members.reserve(blocks.size());
    for (const Data* block : blocks) declareMember(type, *block);
    placeBlocks(type);
}

Symbol* TypeLayout::declare(AgentInfo& type, const Data& data, Symbol symbol) {
    const auto [place, isNew] = type.symbols.emplace(data.key, std::move(symbol));
    if (isNew) return &place->second;
    constexpr std::array kinds{"an attribute", "a parameter", "a variable", "a block", "a function", "a table"};
    entriesOf(type).fault(
        data, data.key,
        concat("this is the name of ", kinds[static_cast<std::size_t>(place->second.form)], " already"));
    return nullptr;
}

void TypeLayout::declareValues(AgentInfo& type, const Data* values, Symbol::Form form, std::string_view key) {
    const Entries entries = entriesOf(type);
    for (const Data* entry : entries.named(values, key)) {
        auto [declared, initial] = declaration(*entry, entries, joinKeys(key, entry->key));
        if (declare(type, *entry, {form, declared, type.plan->slots.size()}) == nullptr) continue;
        type.plan->slots.push_back({entry->key, declared.kind(), std::move(initial)});
    }
}

std::pair<Type, Value> TypeLayout::literal(const Data& data, const Entries& entries, std::string_view key) {
    if (data.is(Data::Form::Number)) return {TypeForm::Number, data.number};
    if (data.is(Data::Form::Boolean)) return {TypeForm::Boolean, data.number != 0};
    if (data.is(Data::Form::Text)) return {TypeForm::Text, program_.constants.text(data.text)};
    if (!data.is(Data::Form::List)) {
        entries.fault(data, key,
                      concat("expected a number, a boolean, text or a list, but found ", describe(data),
                             R"(. To start with no value, write {"type": "..."}.)"));
        return {};
    }
    std::optional<Type> common;
    std::vector<Value> items;
    for (const Data& item : data.items) {
        auto [type, value] = literal(item, entries, key);
        common = common ? Type::common(*common, type) : type;
        items.push_back(std::move(value));
    }
    return {Type::listOf(common.value_or(TypeForm::Any)), program_.constants.list(std::move(items))};
}

std::pair<Type, Value> TypeLayout::declaration(const Data& data, const Entries& entries, std::string_view key) {
    if (!data.is(Data::Form::Map)) return literal(data, entries, key);
    entries.allowOnly(data, key, {"type", "value", "description"}, "a declaration");
    const Data* name = data.find("type");
    const Data* given = data.find("value");
    if (name == nullptr && given != nullptr) return literal(*given, entries, key);
    if (name == nullptr)
        return entries.fault(data, key, R"(it needs a "type", such as "list<number>")"), std::pair<Type, Value>();
    if (!entries.expect(*name, Data::Form::Text, key, "the name of a type")) return {};
    Type type = typeNamed(name->text, entries, *name, key);
    if (given == nullptr) {
        type.nullable = type.is(TypeForm::Number) || type.is(TypeForm::Boolean);
        return {type, type.is(TypeForm::List)   ? program_.constants.list({})
                      : type.is(TypeForm::Text) ? program_.constants.text("")
                                                : Value()};
    }
    Value value = literal(*given, entries, key).second;
    if (!fits(value, type))
        return entries.fault(*given, key, "its value is not " + type.describe()), std::pair<Type, Value>();
    return {type, value};
}

Type TypeLayout::typeNamed(std::string_view name, const Entries& entries, const Data& at, std::string_view key,
                           int depth) {
    const std::string word(trimmed(name));
    if (AgentInfo* agent = findAgentType(word)) return Type::agentOf(agent);
    const std::string lower = lowerCase(word);
    if (lower.starts_with("list<") && word.ends_with('>') && depth < List::deepest) {
        const Type item = typeNamed(std::string_view(word).substr(5, word.size() - 6), entries, at, key, depth + 1);
        return item.is(TypeForm::Faulty) ? item : Type::listOf(item);
    }
    const auto block = program_.catalog.types().find(word);
    if (block != program_.catalog.types().end()) return Type::blockOf(block->second.block);
    const std::vector<std::pair<std::string, Kind>> plain{{"number", Kind::Number}, {"boolean", Kind::Boolean},
                                                          {"text", Kind::Text},     {"list", Kind::List},
                                                          {"agent", Kind::Agent},   {"any", Kind::Any}};
    std::vector<std::string> known;
    for (const auto& [spelling, kind] : plain) {
        if (lower == spelling) return Type::of(kind);
        known.push_back(spelling);
    }
    for (const AgentInfo& type : model_.infos) {
        if (named_.contains(type.name)) known.push_back(type.name);
    }
    entries.fault(at, key, concat("unknown type ", inQuotes(word), ".", suggestionOrChoices(word, known)));
    return {};
}

void TypeLayout::applyOverrides() {
    const Entries entries(program_.faults, "");
    for (const auto& [name, text] : overrides_) {
        const Symbol* symbol = program_.top->find(name);
        if (symbol == nullptr || symbol->form != Symbol::Form::Parameter) {
            std::vector<std::string> known = program_.top->names();
            std::erase_if(known, [this](const std::string& each) {
                return program_.top->find(each)->form != Symbol::Form::Parameter;
            });
            entries.fault({}, "",
                          concat("the model has no parameter ", inQuotes(name), ".", suggestionOrChoices(name, known)));
            continue;
        }
        Value value;
        if (symbol->type.is(TypeForm::Text)) {
            value = program_.constants.text(text);
        } else if (const std::optional<double> number = parseNumber(trimmed(text))) {
            value = *number;
        } else {
            try {
                const Data data = readJson(symbol->type.is(TypeForm::Boolean) ? lowerCase(text) : text, "");
                if (!data.is(Data::Form::Null) && !data.is(Data::Form::Map))
                    value = literal(data, entries, name).second;
            } catch (const Refusal&) {
                value = {};
            }
        }
        if (value.isNull() ? !symbol->type.nullable || trimmed(text) != "null" : !fits(value, symbol->type)) {
            entries.fault(
                {}, "",
                concat("the parameter ", name, " takes ", symbol->type.describe(), ", but is set to ", inQuotes(text)));
        } else {
            program_.top->plan->slots[symbol->slot].initial = value;
        }
    }
}

void TypeLayout::reportUnknownType(const Data& name, const Entries& entries) {
    std::vector<std::string> known;
    for (const auto& entry : program_.catalog.types()) known.push_back(entry.first);
    for (const AgentInfo& type : model_.infos) known.push_back(type.name);
    std::vector<std::string> places;
    for (const std::filesystem::path& place : program_.catalog.places()) places.push_back(place.string());
    entries.fault(name, "type",
                  concat("unknown type ", inQuotes(name.text), ".", suggestion(name.text, known), " No plugin in ",
                         listOfChoices(places), " has it; add a folder with --plugins or WEIR_PLUGIN_PATH."));
}

void TypeLayout::makeSpec(AgentInfo& type, MemberInfo& member, const BlockType& block, std::string name) {
    member.block = &block;
    member.spec = model_.specs.emplace_back(block.makeSpec()).get();
    member.spec->type = &block;
    member.spec->key = keyOf(name);
    member.spec->name = std::move(name);
    member.spec->line = member.data->line;
    model_.memberOfSpec[member.spec] = &member;
    type.plan->members.back().spec = member.spec;
}

void TypeLayout::declareMember(AgentInfo& type, const Data& data) {
    Symbol* symbol = declare(type, data, {Symbol::Form::Member});
    const Entries entries(program_.faults, joinKeys(entriesOf(type).owner(), data.key));
    if (symbol == nullptr || !entries.expect(data, Data::Form::Map, "", R"(an object with a "type")")) return;
    const Data* name = data.find("type");
    if (name == nullptr) return entries.fault(data, "", R"(it needs a "type")");
    if (!entries.expect(*name, Data::Form::Text, "type", "the name of a type")) return;
    AgentInfo* agent = findAgentType(name->text);
    const auto entry = program_.catalog.types().find(name->text);
    if (agent == nullptr && entry == program_.catalog.types().end()) return reportUnknownType(*name, entries);
    if (agent == nullptr && !entry->second.conflict.empty())
        return entries.fault(*name, "type", entry->second.conflict);

    const auto addMember = [&](AgentInfo& owner) -> MemberInfo& {
        AgentPlan::Member& planned = owner.plan->members.emplace_back();
        planned.name = data.key;
        planned.key = keyOf(data.key);
        return owner.members.emplace_back(MemberInfo{data.key, entries.owner(), &data, &owner});
    };
    MemberInfo& member = addMember(type);
    symbol->member = &member;
    member.isPopulation = data.find("count") != nullptr;
    if (agent == nullptr && !member.isPopulation) {
        makeSpec(type, member, *entry->second.block, data.key);
        symbol->type = Type::blockOf(member.block, &member);
        return;
    }
    if (agent == nullptr) {
        agent = &newType(data.key, nullptr);
        agent->container = &type;
        makeSpec(*agent, addMember(*agent), *entry->second.block, "");
        placeBlocks(*agent);
    }
    member.agent = agent;
    symbol->type = agent->valueType();
    if (member.isPopulation) {
        symbol->type = Type::listOf(symbol->type);
        symbol->type.form = TypeForm::Population;
    }
    AgentPlan::Member& planned = type.plan->members.back();
    planned.type = agent->plan;
    planned.inPopulation = member.isPopulation;
    planned.slot = symbol->slot = type.plan->slots.size();
    type.plan->slots.push_back({data.key});
}

void TypeLayout::declareFunction(AgentInfo& type, const Data& data) {
    const Entries entries = entriesOf(type);
    const std::string key = joinKeys("functions", data.key);
    FunctionInfo& function = type.functions.emplace_back();
    function.name = data.key;
    function.owner = &type;
    function.faulty = true;
    if (declare(type, data, {.form = Symbol::Form::Function, .function = &function}) == nullptr) return;
    if (!entries.expect(data, Data::Form::Map, key, R"(an object with "parameters" and a "body")")) return;
    entries.allowOnly(data, key, {"parameters", "body", "description"}, "a function");
    const Data* parameters = data.find("parameters");
    if (parameters != nullptr && !entries.expect(*parameters, Data::Form::List, key, "a list of names")) return;
    for (const Data& name : parameters != nullptr ? std::span(parameters->items) : std::span<const Data>()) {
        if (!isIdentifier(name.text) ||
            std::count(function.parameters.begin(), function.parameters.end(), name.text) != 0) {
            return entries.fault(name, key, "its parameters must be different names");
        }
        function.parameters.push_back(name.text);
    }
    const Data* body = data.find("body");
    if (body == nullptr) return entries.fault(data, key, R"(it needs a "body")");
    std::optional<SourceText> source = entries.script(*body, key);
    if (!source) return;
    function.source = std::move(*source);
    try {
        function.body = parseStatements(function.source.text);
        function.faulty = false;
    } catch (const SyntaxError& error) {
        program_.faults.add({function.source.lineOf(error.source), entries.owner(), key, error.what()});
    }
}

void TypeLayout::checkContainment() {
    struct Size {
        double blocks = 1;
        int depth = 1;
    };
    std::unordered_map<const AgentInfo*, std::optional<Size>> sizes;
    const std::function<Size(const AgentInfo&, int)> sizeOf = [&](const AgentInfo& type, int depth) {
        sizes[&type].reset();
        Size size;
        for (const MemberInfo& member : type.members) {
            size.blocks += 1;
            if (member.agent == nullptr) continue;
            const auto known = sizes.find(member.agent);
            const auto refuse = [&](const std::string& cause) {
                program_.faults.add({member.data->line, member.label, "type", cause});
                program_.faults.throwIfAny();
            };
            if (known != sizes.end() && !known->second)
                refuse(concat("the agent type ", member.agent->name, " contains itself"));
            const Size inner = known != sizes.end()        ? *known->second
                               : depth < limits::typeDepth ? sizeOf(*member.agent, depth + 1)
                                                           : Size();
            size = {size.blocks + inner.blocks, std::max(size.depth, inner.depth + 1)};
            if (depth + inner.depth > limits::typeDepth)
                refuse(concat("agent types nest over ", limits::typeDepth, " deep"));
            if (size.blocks > limits::fixedBlocks)
                refuse(concat("the agent types add up to over ", limits::fixedBlocks, " blocks"));
        }
        return *(sizes[&type] = size);
    };
    for (const AgentInfo& type : model_.infos) {
        if (!sizes.contains(&type)) sizeOf(type, &type == program_.top ? 0 : 1);
    }
}

}  // namespace weir
