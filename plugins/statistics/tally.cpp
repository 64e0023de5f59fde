#include "blocks.hpp"

namespace weir::statistics {
namespace {

class TallyBlock final : public Block {
public:
    static void declare(Declaration<TallyBlock>& d) {
        d.function<&TallyBlock::add>("add", {"x"}, "Records an observation.");
        d.statistic("value", &TallyBlock::tally_, "The observations.").direct();
    }

    void add(double value) { tally_.add(value); }

private:
    Tally tally_;
};

}  // namespace

void declareTally(Registry& registry) {
    registry.block<TallyBlock>("Tally", "Summarises the numbers that scripts add to it.");
}

}  // namespace weir::statistics
