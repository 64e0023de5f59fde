// A flow block: it stores nothing, and lets agents pass no closer together than a headway.
#include "examples.hpp"

namespace examples {
namespace {

struct MeterSpec : weir::PassBlock::Spec {
    weir::Expr<double> headway;
};

class Meter : public weir::Configured<MeterSpec, weir::PassBlock> {
public:
    static void declare(weir::Declaration<Meter>& d) {
        PassBlock::declare(d);
        d.parameter("headway", &Spec::headway, "The least time before the next agent passes.")
            .required()
            .atLeast(0)
            .seesAgent();
    }

private:
    void passing(weir::Agent& agent) override {
        in.close();
        timer_.startIn(spec().headway(*this, agent));
    }

    void open() { relent(); }

    weir::Timer timer_{*this, weir::call<&Meter::open>};
};

}  // namespace

void declareMeter(weir::Registry& registry) {
    registry.block<Meter>("ExampleMeter", "Spaces agents out, like a ramp meter.");
}

}  // namespace examples
