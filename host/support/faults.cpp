#include "host/support/faults.hpp"

#include <algorithm>

#include "host/support/limits.hpp"
#include "weir/error.hpp"

namespace weir {
namespace {

std::string linesFor(const std::string& file, const std::vector<Fault>& faults) {
    std::string text;
    for (const Fault& fault : faults) {
        if (!text.empty()) text += '\n';
        if (!file.empty()) text += fault.line > 0 ? concat(file, ":", fault.line, ": ") : file + ": ";
        const std::string place = concat(fault.block, fault.block.empty() || fault.key.empty() ? "" : ".", fault.key);
        text += concat(place, place.empty() ? "" : ": ", fault.message);
    }
    return text;
}

}  // namespace

Refusal::Refusal(const std::string& file, std::vector<Fault> all)
    : std::runtime_error(linesFor(file, all)), faults(std::move(all)) {}

void Faults::add(Fault fault) {
    ++added_;
    // A function is compiled once for each way in which it is called.
    if (!seen_.emplace(fault.line, fault.block, fault.key, fault.message).second) return;
    faults_.push_back(std::move(fault));
    if (faults_.size() >= limits::faultsShown) throwIfAny();
}

void Faults::throwIfAny() {
    if (faults_.empty()) return;
    std::vector<Fault> all = std::exchange(faults_, {});
    seen_.clear();
    std::stable_sort(all.begin(), all.end(), [](const Fault& a, const Fault& b) { return a.line < b.line; });
    if (all.size() >= limits::faultsShown) all.push_back({0, {}, {}, "There may be more faults than these."});
    throw Refusal(file_, std::move(all));
}

}  // namespace weir
