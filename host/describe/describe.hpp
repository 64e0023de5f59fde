// The loaded block types, agent types and functions, told from their declarations.
#pragma once

#include <string>

#include "host/support/json_writer.hpp"
#include "weir/catalog.hpp"

namespace weir {

/// A line for each type.
std::string listTypes(const Catalog& catalog);
/// Everything about one type or function. Throws a Refusal for an unknown name.
std::string describeType(const Catalog& catalog, const std::string& name);
/// The reference page, in Markdown.
std::string referencePage(const Catalog& catalog);

/// With an empty name, everything.
void writeDescription(JsonWriter& json, const Catalog& catalog, const std::string& name);
void writeDescription(JsonWriter& json, const BlockType& type);

/// A JSON Schema for model files.
void writeSchema(JsonWriter& json, const Catalog& catalog);

/// What a model may write for a parameter, such as "number" or "list of name".
std::string describeShape(const Shape& shape, const Parameter& parameter);
/// The record that a parameter holds, however deep in lists and maps. Null if it holds none.
const Shape* recordIn(const Shape& shape);
/// Throws a Refusal for an unknown name.
const Catalog::Entry& entryNamed(const Catalog& catalog, const std::string& name);

}  // namespace weir
