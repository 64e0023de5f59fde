#include <weir/weir.hpp>

struct Settings : weir::TimedBlock::Spec {
    weir::Expr<double> time;
};

// Keeps each agent for a time. The base class does the counting, the waiting for room and the actions.
class Station : public weir::Configured<Settings, weir::TimedBlock> {
public:
    static void declare(weir::Declaration<Station>& d) {
        TimedBlock::declare(d);
        d.parameter("time", &Spec::time, "How long each agent stays.").byDefault(1).atLeast(0).seesAgent();
        d.statistic("times", &Station::times_, "The times that agents were given.");
    }

private:
    double duration(weir::Agent& agent) override {
        const double time = spec().time(*this, agent);
        times_.add(time);
        return time;
    }

    weir::Tally times_;
};

WEIR_PLUGIN(registry) { registry.block<Station>("MyBlock", "Keeps each agent for a time."); }
