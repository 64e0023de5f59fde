// A subscriber to the kernel's signals. It is a block, so only the models that ask for it pay for it.
#include "examples.hpp"

namespace examples {
namespace {

class Headcount final : public weir::Block, weir::Observer {
public:
    static void declare(weir::Declaration<Headcount>& d) {
        d.statistic("present", &Headcount::present_, "The agents in all the model's blocks together.");
    }

    void start() override { context().subscribe(*this); }
    void shutDown() override { context().unsubscribe(*this); }

private:
    void agentMoved(const weir::Move& move) override {
        if (move.step != weir::Move::Step::Started)
            present_.add(now(), move.step == weir::Move::Step::Entered ? 1 : -1);
    }

    weir::Level present_;
};

}  // namespace

void declareHeadcount(weir::Registry& registry) {
    registry.block<Headcount>("ExampleHeadcount", "Listens to every move in the model.");
}

}  // namespace examples
