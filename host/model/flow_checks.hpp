// Faults in a flowchart as a whole.
#pragma once

#include "host/model/loaded_model.hpp"

namespace weir {

class Run;

/// From the connections as written: outputs that lead nowhere, and attributes that are set too late to steer.
void checkFlowchart(LoadedModel& model);

/// From the agents as built, where each member of a population shows: outputs that lead nowhere.
void checkBuiltFlowchart(const LoadedModel& model, Run& run, Faults& faults);

}  // namespace weir
