// Compiles an agent type's "connections" into the action that wires each of its agents.
#pragma once

#include "host/model/loaded_model.hpp"
#include "host/model/type_layout.hpp"

namespace weir {

void compileWiring(LoadedModel& model, const TypeLayout& types, AgentInfo& type);

}  // namespace weir
