// A component written as coroutines, in the way of SimPy: one process makes customers, and each customer is a process.
#include "examples.hpp"

namespace examples {
namespace {

struct BankSpec : weir::BlockSpec {
    weir::Ref<weir::ResourcePool> tellers;
    weir::Expr<bool> open;
    weir::Expr<double> customers;
    weir::Expr<double> gap;
    weir::Expr<double> serviceTime;
    weir::Expr<double> patience;
};

class Bank : public weir::Configured<BankSpec, weir::Component> {
public:
    static void declare(weir::Declaration<Bank>& d) {
        d.parameter("tellers", &Spec::tellers, "The pool that serves.").required();
        d.parameter("open", &Spec::open, "Customers begin to come once this is true.").byDefault(true).watched();
        d.parameter("customers", &Spec::customers, "How many come in all.")
            .byDefault(weir::infinity)
            .atLeast(0)
            .atStart();
        d.parameter("gap", &Spec::gap, "The time to the next customer.").required().atLeast(0);
        d.parameter("serviceTime", &Spec::serviceTime, "The time at the counter.").required().atLeast(0);
        d.parameter("patience", &Spec::patience, "How long a customer waits; for ever by default.").atLeast(0);
        d.port("coaches", &Bank::coaches_, "Each message is a number of customers who arrive together.");
        d.statistic("timeInSystem", &Bank::timeInSystem_, "Of those who were served.");
        d.statistic("gaveUpAfter", &Bank::gaveUpAfter_, "The waits of those who were not.");
    }

private:
    weir::Process run() override {
        co_await until(spec().open);
        spawn(meetCoaches());
        for (auto left = static_cast<long>(std::min(spec().customers(*this), 1e18)); left > 0; --left) {
            co_await delay(spec().gap(*this));
            spawn(customer());
        }
    }

    weir::Process meetCoaches() {
        while (true) {
            const int passengers = co_await coaches_.next();
            for (int each = 0; each < passengers; ++each) spawn(customer());
        }
    }

    weir::Process customer() {
        const double arrived = now();
        weir::Claim teller;
        if (!spec().patience) {
            co_await teller.seize(spec().tellers(*this));
        } else if (co_await firstOf(teller.seize(spec().tellers(*this)), delay(spec().patience(*this))) == 1) {
            gaveUpAfter_.add(now() - arrived);
            co_return;
        }
        co_await delay(spec().serviceTime(*this));
        timeInSystem_.add(now() - arrived);
    }

    weir::Mailbox<int, void> coaches_{*this};
    weir::Tally timeInSystem_;
    weir::Tally gaveUpAfter_;
};

}  // namespace

void declareBank(weir::Registry& registry) {
    registry.block<Bank>("ExampleBank", "Customers who wait for a teller, and may give up.");
}

}  // namespace examples
