#include "host/model/wiring.hpp"

#include <charconv>

#include "host/script/compiler.hpp"
#include "host/support/limits.hpp"
#include "host/support/text.hpp"
#include "weir/flow_port.hpp"
#include "weir/message_port.hpp"

namespace weir {
namespace {

using Direction = PortDeclaration::Direction;

struct Endpoint {
    ConnectionInfo::End info;
    std::function<void*(Scope&)> locate;
    std::string identity;  ///< The same for two spellings of one port; empty if only a run can tell.
};

const char* describe(Direction direction) {
    return direction == Direction::In ? "input" : direction == Direction::Out ? "output" : "message port";
}

/// Finds the port that one end of a connection names.
class EndpointReader {
public:
    EndpointReader(LoadedModel& model, const TypeLayout& types, AgentInfo& scope, Compiler& compiler)
        : model_(model), types_(types), scope_(scope), compiler_(compiler) {}

    /// In the middle of a chain, a named port serves the side that it fits, and the usual one the other side.
    std::optional<Endpoint> read(const Syntax& syntax, Direction direction, bool inMiddle) {
        direction_ = direction;
        const bool indexed = syntax.is(Syntax::Form::Index) && syntax.parts[0].is(Syntax::Form::Member);
        const Syntax& named = indexed ? syntax.parts[0] : syntax;
        if (named.is(Syntax::Form::Member)) {
            const Compiled owner = compiler_.expression(named.parts[0]);
            if (owner.faulty()) return std::nullopt;
            if (owner.type.is(Type::Form::Block) ||
                (owner.type.agent != nullptr && (shownPort(*owner.type.agent, named.text) != nullptr ||
                                                 owner.type.agent->find(named.text) == nullptr))) {
                return portOf(owner, named.parts[0], named.text, indexed ? &syntax.parts[1] : nullptr, inMiddle);
            }
        }
        return portOf(compiler_.expression(syntax), syntax, "", nullptr, false);
    }

    /// Reports what is wrong with an entry under "ports", whichever way it faces.
    void check(const Syntax& syntax) {
        anyDirection_ = true;
        read(syntax, Direction::In, false);
    }

private:
    static const Data* shownPort(const AgentInfo& type, const std::string& name) {
        const Data* ports = type.data != nullptr ? type.data->find("ports") : nullptr;
        return ports != nullptr ? ports->find(name) : nullptr;
    }

    std::nullopt_t fault(const Syntax& at, const std::string& message) {
        compiler_.fault(at.source, message);
        return std::nullopt;
    }

    [[nodiscard]] std::string usualName() const { return direction_ == Direction::In ? "in" : "out"; }

    [[nodiscard]] const MemberInfo* outerMember(const Syntax& syntax) const {
        if (!syntax.is(Syntax::Form::Name)) return syntax.parts.empty() ? nullptr : outerMember(syntax.parts[0]);
        const Symbol* symbol = scope_.find(syntax.text);
        return symbol != nullptr ? symbol->member : nullptr;
    }

    /// Empty if the path has an index that is not written as a number.
    static std::string identityOf(const Syntax& syntax) {
        if (syntax.is(Syntax::Form::Name)) return syntax.text;
        const bool fixed = syntax.is(Syntax::Form::Member) ||
                           (syntax.is(Syntax::Form::Index) && syntax.parts[1].is(Syntax::Form::Number));
        const std::string outer = fixed ? identityOf(syntax.parts[0]) : "";
        return outer.empty()
                   ? ""
                   : concat(outer, ".",
                            syntax.is(Syntax::Form::Member) ? syntax.text : formatNumber(syntax.parts[1].number));
    }

    std::optional<Endpoint> portOf(const Compiled& owner, const Syntax& syntax, const std::string& name,
                                   const Syntax* index, bool inMiddle) {
        if (owner.faulty()) return std::nullopt;
        if (owner.type.is(Type::Form::Population)) {
            return fault(
                syntax,
                concat(inQuotes(syntax.source),
                       R"( is a population. Name one member, as in x[0], or use {"for": ..., "connect": ...}.)"));
        }
        if (owner.type.agent == nullptr && owner.type.member == nullptr) {
            return fault(syntax,
                         concat(inQuotes(syntax.source), " is ", owner.type.describe(), ", which has no ports"));
        }
        std::optional<Endpoint> found = owner.type.agent != nullptr ? ofAgent(owner, syntax, name, inMiddle)
                                                                    : ofBlock(owner, syntax, name, index, inMiddle);
        if (!found) return found;
        if (index != nullptr && (owner.type.agent != nullptr || !found->info.inner.port->isArray) && !inMiddle) {
            return fault(syntax, concat(inQuotes(name), " is one port, so it takes no index"));
        }
        const std::string outer = identityOf(syntax);
        found->identity = outer.empty() || found->identity.empty() ? "" : concat(outer, ".", found->identity);
        found->info.outer = outerMember(syntax);
        return found;
    }

    std::optional<Endpoint> ofAgent(const Compiled& owner, const Syntax& syntax, const std::string& given,
                                    bool inMiddle) {
        AgentInfo& type = *owner.type.agent;
        const std::string name = given.empty() ? usualName() : given;
        const Data* shown = shownPort(type, name);
        if (shown == nullptr) {
            std::vector<std::string> known = type.names();
            if (const Data* ports = type.data->find("ports")) {
                for (const Data& port : ports->items) known.push_back(port.key);
            }
            if (given.empty() && direction_ == Direction::Message)
                return fault(syntax, concat("name a port of ", inQuotes(syntax.source)));
            return fault(syntax, concat(inQuotes(syntax.source), " has no port ", inQuotes(name), ".",
                                        suggestion(name, known), " An agent type shows flow ports under \"ports\"."));
        }
        if (depth_ > limits::typeDepth)
            return fault(syntax, concat("the port ", inQuotes(name), " leads back to itself"));
        std::optional<Endpoint> inner = within(type, *shown);
        if (!inner) return inner;
        if (inner->info.inner.port->direction != direction_ && !anyDirection_) {
            if (inMiddle && !given.empty()) return ofAgent(owner, syntax, "", false);
            return fault(syntax, concat(inQuotes(concat(syntax.source, ".", name)), " is no ", describe(direction_)));
        }
        inner->info.portName = name;
        inner->locate = [agent = compiler_.checkedAgent(owner, syntax),
                         locate = std::move(inner->locate)](Scope& scope) {
            Scope inside{scope.block, agent->agent(scope)};
            return locate(inside);
        };
        return inner;
    }

    /// What an entry under "ports" stands for.
    std::optional<Endpoint> within(AgentInfo& type, const Data& shown) {
        const Site site{&type, type.name, joinKeys("ports", shown.key)};
        const SourceText source{shown.text, {shown.line}};
        Compiler compiler(model_.program, site, source);
        EndpointReader reader(model_, types_, type, compiler);
        reader.depth_ = depth_ + 1;
        reader.anyDirection_ = true;
        try {
            const Syntax syntax = parseExpression(source.text);
            std::optional<Endpoint> found = reader.read(syntax,
                                                        shown.key.starts_with("out")  ? Direction::Out
                                                        : shown.key.starts_with("in") ? Direction::In
                                                                                      : direction_,
                                                        false);
            if (!compiler.needsLocals() && compiler.traits().draws.empty()) return found;
            compiler.fault(source.text, "a port is named by a plain path");
        } catch (const SyntaxError& error) {
            compiler.fault(source.text, error.what());
        }
        return std::nullopt;
    }

    static PortInfo find(const MemberInfo& member, const std::string& name) {
        for (const PortDeclaration& port : member.block->ports) {
            if (port.name == name && !port.isArray) return {&member, &port, 0};
        }
        for (const PortDeclaration& port : member.block->ports) {
            if (!port.isArray || !name.starts_with(port.name)) continue;
            std::size_t number = 0;
            const char* end = name.data() + name.size();
            if (name == port.name) return {&member, &port};
            if (std::from_chars(name.data() + port.name.size(), end, number).ptr == end && number > 0)
                return {&member, &port, number - 1};
        }
        return {};
    }

    std::optional<Endpoint> ofBlock(const Compiled& owner, const Syntax& syntax, const std::string& given,
                                    const Syntax* index, bool inMiddle) {
        const MemberInfo& member = *owner.type.member;
        std::vector<std::string> known;
        for (const PortDeclaration& port : member.block->ports) {
            if (port.direction == direction_ || anyDirection_)
                known.push_back(port.isArray ? port.name + "1" : port.name);
        }
        const std::string name = !given.empty()                                          ? given
                                 : direction_ == Direction::Message && known.size() == 1 ? known[0]
                                                                                         : usualName();
        PortInfo found = find(member, name);
        if (found.port != nullptr && found.port->direction != direction_ && inMiddle && !given.empty())
            return ofBlock(owner, syntax, "", nullptr, false);
        if (found.port == nullptr || (found.port->direction != direction_ && !anyDirection_) ||
            (!found.index && index == nullptr)) {
            return fault(syntax, concat(inQuotes(syntax.source), ", a ", member.block->name, ", has no ",
                                        describe(direction_), known.empty() ? "" : " " + inQuotes(name), ".",
                                        known.empty() ? "" : suggestionOrChoices(name, known)));
        }
        const Compiled position = found.index ? Compiled::fixed(Type::Form::Number, *found.index)
                                              : compiler_.expression(*index, Type::Form::Number);
        if (position.faulty()) return std::nullopt;
        const std::size_t declared = found.port->count != nullptr && member.sound ? found.port->count(*member.spec) : 0;
        const auto checked = [count = declared != 0 ? declared : limits::ports, label = member.label,
                              port = found.port](double at) {
            if (at >= 0 && at < static_cast<double>(count) && at == std::floor(at)) return static_cast<std::size_t>(at);
            fail(label, " has no port ", port->name, at + 1, ", which is ", port->name, "[", at, "]; its last is ",
                 port->name, count);
        };
        try {
            if (position.isConstant()) found.index = checked(position.constant.number());
        } catch (const RunError& error) {
            return fault(syntax, error.cause);
        }
        const auto locate = [block = compiler_.checkedBlock(owner, {member.block}, member.block->name),
                             port = found.port, at = Operand(position), checked](Scope& scope) {
            Block* target = block->block(scope);
            if (target == nullptr) fail("a connection ends at null");
            return port->locate(*target, checked(at.get<double>(scope)));
        };
        return Endpoint{
            {found, nullptr, found.port->isArray && found.index ? concat(found.port->name, *found.index + 1) : name},
            locate,
            found.index ? concat(found.port->name, "#", *found.index) : ""};
    }

    LoadedModel& model_;
    const TypeLayout& types_;
    AgentInfo& scope_;
    Compiler& compiler_;
    Direction direction_ = Direction::In;
    bool anyDirection_ = false;
    int depth_ = 0;
};

constexpr const char* fanOutRemedy =
    ". One output feeds one input: put a SelectOutput there to choose, or a Split to copy.";

void connectFlow(Output& from, Input& to) {
    if (from.target() == &to) fail(from.block().path(), " is connected to ", to.block().path(), " twice");
    if (from.connected()) {
        fail(from.block().path(), " feeds both ", from.target()->block().path(), " and ", to.block().path(),
             fanOutRemedy);
    }
    from.connect(to);
}

class WiringCompiler {
public:
    WiringCompiler(LoadedModel& model, const TypeLayout& types, AgentInfo& type)
        : model_(model),
          types_(types),
          type_(type),
          entries_(types.entriesOf(type)),
          site_{&type, entries_.owner(), "connections", keyOf("connections")},
          compiler_(model.program, site_, none_) {}

    void compile() {
        for (const Data* shown : entries_.of(type_.data->find("ports"), "ports")) checkShownPort(*shown);
        const Data* all = type_.data->find("connections");
        if (all == nullptr || !entries_.expect(*all, Data::Form::List, "connections", R"(a list, such as ["a -> b"])"))
            return;
        static_cast<Operand&>(type_.plan->wire) = compiler_.withLocals({Type::Form::Nothing, entry(*all)});
        type_.plan->wire.given = true;
        type_.plan->wire.key = "connections";
        type_.plan->wire.line = all->line;
    }

private:
    void checkShownPort(const Data& shown) {
        const std::string key = joinKeys("ports", shown.key);
        if (!entries_.expect(shown, Data::Form::Text, key, R"(an inner port, such as "buffer.in")")) return;
        const SourceText source{"self." + shown.key, {shown.line}};
        compiler_.readFrom(source);
        parsing(source, [&] { EndpointReader(model_, types_, type_, compiler_).check(parseExpression(source.text)); });
    }

    template <class Work>
    void parsing(const SourceText& source, Work work) {
        try {
            work();
        } catch (const SyntaxError& error) {
            compiler_.fault(source.text, concat(error.what(), " in ", inQuotes(source.text)));
            type_.wiringIncomplete = true;
        }
    }

    const Code* entry(const Data& data) {
        std::vector<const Code*> steps;
        if (data.is(Data::Form::List)) {
            for (const Data& item : data.items) steps.push_back(entry(item));
        } else if (data.is(Data::Form::Map)) {
            loop(data, steps);
        } else if (entries_.expect(data, Data::Form::Text, "connections", R"(a connection, such as "a -> b")")) {
            chain(data, steps);
        }
        return model_.program.make([steps, line = data.line](Scope& scope) {
            try {
                for (const Code* step : steps) step->run(scope);
            } catch (...) {
                scope.block->blame("connections", line);
            }
        });
    }

    void loop(const Data& data, std::vector<const Code*>& steps) {
        entries_.allowOnly(data, "connections", {"for", "connect", "description"}, "a repeated connection");
        const Data* head = data.find("for");
        const Data* body = data.find("connect");
        if (head == nullptr || body == nullptr || !head->is(Data::Form::Text)) {
            type_.wiringIncomplete = true;
            return entries_.fault(data, "connections",
                                  R"json(expected {"for": "i in range(n)", "connect": "..."})json");
        }
        const SourceText source{head->text, {head->line}};
        compiler_.readFrom(source);
        ++loops_;
        parsing(source,
                [&] { steps.push_back(compiler_.loop(parseLoopHead(source.text), [&] { return entry(*body); })); });
        --loops_;
    }

    void chain(const Data& data, std::vector<const Code*>& steps) {
        const SourceText source{data.text, {data.line}};
        compiler_.readFrom(source);
        parsing(source, [&] {
            const Syntax all = parseConnection(source.text);
            EndpointReader reader(model_, types_, type_, compiler_);
            for (std::size_t at = 1; at < all.parts.size(); ++at) {
                const bool flows = all.parts[at].label == "->";
                const auto from = reader.read(all.parts[at - 1], flows ? Direction::Out : Direction::Message, at > 1);
                const auto to =
                    reader.read(all.parts[at], flows ? Direction::In : Direction::Message, at + 1 < all.parts.size());
                // An output that leads to a faulty name still counts as connected.
                if (from)
                    model_.connections.push_back(
                        {&type_, from->info, to ? to->info : ConnectionInfo::End(), data.line});
                if (!from) type_.wiringIncomplete = true;
                if (!from || !to) continue;
                if (flows) checkFanOut(*from, all.parts[at - 1], all.parts[at]);
                steps.push_back(model_.program.make([first = from->locate, second = to->locate, flows](Scope& scope) {
                    void* one = first(scope);
                    void* other = second(scope);
                    if (flows) return connectFlow(*static_cast<Output*>(one), *static_cast<Input*>(other));
                    MessageEnd::link(*static_cast<MessageEnd*>(one), *static_cast<MessageEnd*>(other));
                }));
            }
        });
    }

    void checkFanOut(const Endpoint& from, const Syntax& output, const Syntax& input) {
        if (from.identity.empty() || loops_ > 0) return;
        const auto [earlier, isNew] = targets_.emplace(from.identity, input.source);
        if (isNew) return;
        compiler_.fault(output.source, earlier->second == input.source
                                           ? concat(output.source, " is connected to ", input.source, " twice")
                                           : concat(output.source, " feeds both ", earlier->second, " and ",
                                                    input.source, fanOutRemedy));
    }

    LoadedModel& model_;
    const TypeLayout& types_;
    AgentInfo& type_;
    Entries entries_;
    Site site_;
    SourceText none_;
    Compiler compiler_;
    std::unordered_map<std::string, std::string> targets_;
    int loops_ = 0;
};

}  // namespace

void compileWiring(LoadedModel& model, const TypeLayout& types, AgentInfo& type) {
    WiringCompiler(model, types, type).compile();
}

}  // namespace weir
