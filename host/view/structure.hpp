#pragma once

#include "host/model/loaded_model.hpp"
#include "host/support/json_writer.hpp"

namespace weir {

/// The most members of one agent type that the page gets.
inline constexpr std::size_t mostMembersShown = 600;

/// What the page draws: the agent types, their members and links, and the declarations of their blocks.
void writeStructure(JsonWriter& json, const LoadedModel& model);

}  // namespace weir
