#include "integrator.hpp"
#include "weir/plugin.hpp"

namespace weir::continuous {
namespace {

class Stock final : public Block {
public:
    struct Spec : BlockSpec {
        Expr<double> initial;
        Expr<double> rate;
    };

    static void declare(Declaration<Stock>& d) {
        d.parameter("initial", &Spec::initial, "Its value at the start.").byDefault(0).atStart();
        d.parameter("rate", &Spec::rate, "Its derivative, which may read time, variables and stocks.")
            .byDefault(0)
            .watched();
        d.function<&Stock::value>("value", {}, "Its value now.");
        d.function<&Stock::set>("set", {"x"}, "Makes it jump to x.");
        d.statistic("value", &Stock::value, "Its value at the end.");
    }

    void start() override {
        started_ = true;
        integrator_->add(equation_);
    }

    void dismantle() override {
        if (started_) integrator_->remove(equation_);
    }

    [[nodiscard]] double value() const { return integrator_ != nullptr ? integrator_->valueOf(equation_) : missing; }
    void set(double value) { integrator_->set(equation_, value); }

private:
    void prepare() override {
        equation_ = {this, &specAs<Spec>().rate, &watch_};
        const double initial = specAs<Spec>().initial(*this);
        integrator_ = &context().service<Integrator>();
        set(initial);
    }

    void rateChanged() { integrator_->restart(); }

    bool started_ = false;
    Integrator* integrator_ = nullptr;
    Equation equation_;
    Watch watch_{*this, call<&Stock::rateChanged>};
};

}  // namespace
}  // namespace weir::continuous

WEIR_PLUGIN(registry) {
    registry.block<weir::continuous::Stock>("Stock", "A quantity that changes continuously, at a rate.");
}
