#include "host/loading/declaration_checks.hpp"

#include "host/support/text.hpp"

namespace weir {
namespace {

class DeclarationCheck {
public:
    void name(const std::string& owner, const std::string& text) {
        if (!isIdentifier(text)) faults.push_back(concat(owner, ": ", inQuotes(text), " cannot be a name"));
    }

    void block(const BlockType& type) {
        name("a block type", type.name);
        for (const Parameter& each : type.parameters) parameter(type, each);
        for (const PortDeclaration& port : type.ports) {
            name(type.name, port.name);
            if (port.dependence) refersTo(type, port.name, port.dependence->parameter);
            if (port.direction != PortDeclaration::Direction::Message && type.role == Role::None) {
                faults.push_back(concat(type.name, " has flow ports, but declares no role"));
            }
        }
        for (const Function& function : type.functions) name(type.name, function.name);
        for (const Statistic& statistic : type.statistics) name(type.name, statistic.name);
    }

    std::vector<std::string> faults;

private:
    void parameter(const BlockType& type, const Parameter& each) {
        name(type.name, each.name);
        const std::string place = concat(type.name, ".", each.name);
        if (each.name == "type" || each.name == "count" || each.name == "description") {
            faults.push_back(place + ": every block has this key already");
        }
        if ((each.shape->form == Shape::Form::Choice) == each.choices.empty()) {
            faults.push_back(place + ": an enum, and only an enum, needs oneOf()");
        }
        if (each.dependence) refersTo(type, each.name, each.dependence->parameter);
        if (each.fallback && each.fallback->is(Data::Form::Number) &&
            !(each.fallback->number >= each.lowest && each.fallback->number <= each.highest)) {
            faults.push_back(place + ": its default is outside its range");
        }
    }

    void refersTo(const BlockType& type, const std::string& from, const std::string& target) {
        if (findNamed(type.parameters, target) != nullptr) return;
        faults.push_back(concat(type.name, ".", from, " depends on ", inQuotes(target), ", which is no parameter"));
    }
};

}  // namespace

std::vector<std::string> faultsInDeclarations(const Registry& registry) {
    DeclarationCheck check;
    for (const BlockType& type : registry.blocks) check.block(type);
    for (const Function& function : registry.functions) check.name("a function", function.name);
    for (const Function& property : registry.properties) check.name("a property", property.name);
    for (const auto& type : registry.agentTypes) check.name("an agent type", type.name);
    return check.faults;
}

}  // namespace weir
