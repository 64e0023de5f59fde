// What the test bench and the conformance check both need in order to put a block into a model.
#pragma once

#include "weir/builder.hpp"
#include "weir/catalog.hpp"

namespace weir {

/// Adds `block`, with the entries of a map as its parameters.
void addBlock(ModelBuilder& model, const std::string& name, const std::string& type, const Data& parameters);

/// The names of the flow ports that the block called `block` has in this model, in one direction.
/// An array of open length counts as two.
std::vector<std::string> flowPortsOf(const std::shared_ptr<const Catalog>& catalog, const ModelBuilder& model,
                                     PortDeclaration::Direction direction);

}  // namespace weir
