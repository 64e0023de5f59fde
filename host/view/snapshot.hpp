// The state of one agent's members at one moment. All of this only reads the model.
#pragma once

#include "host/support/json_writer.hpp"
#include "kernel/run.hpp"

namespace weir {

/// Its members' counts, what has gone along its links, and its variables.
void writeSnapshot(JsonWriter& json, Agent& agent);

/// A block's statistics, with histograms.
void writeStatistics(JsonWriter& json, const Block& block);

/// Up to 30 bins of equal width. The last also takes the highest 0.5 %, lest one outlier flatten the rest.
void writeHistogram(JsonWriter& json, const Tally& tally);

}  // namespace weir
