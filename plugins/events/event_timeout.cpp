#include "blocks.hpp"
#include "weir/timer.hpp"

namespace weir::events {
namespace {

class EventTimeout final : public Block {
public:
    enum class Turn : std::uint8_t { Ordinary, Last };

    struct Spec : BlockSpec {
        Expr<double> timeout;
        Expr<double> period;
        Action action;
        Turn rank = Turn::Ordinary;
    };

    static void declare(Declaration<EventTimeout>& d) {
        d.parameter("timeout", &Spec::timeout, "The time to the first firing.").atLeast(0);
        d.parameter("period", &Spec::period, "The time to each further firing; alone, also to the first.").atLeast(0);
        d.parameter("action", &Spec::action, "Runs when it fires.");
        d.parameter("rank", &Spec::rank, "LAST fires after all other events of the instant.")
            .oneOf({"ORDINARY", "LAST"});
        d.function<&EventTimeout::restart>("restart", {"dt"}, "Has it fire after dt, instead of when it would have.");
        d.function<&EventTimeout::restartAsDeclared>("restart", {}, "The same, after its timeout or else its period.");
        d.function<&EventTimeout::reset>("reset", {}, "Cancels it until the next restart.");
        d.function<&EventTimeout::suspend>("suspend", {}, "Stops its clock.");
        d.function<&EventTimeout::resume>("resume", {}, "Starts its clock again, with the time that was left.");
        d.function<&EventTimeout::getRest>("getRest", {}, "The time left; infinity if it is not set.");
        d.function<&EventTimeout::isActive>("isActive", {}, "Whether it is going to fire.");
    }

    void start() override {
        if (!touched_ && (spec().timeout || spec().period)) restartAsDeclared();
    }

    void restart(double delay) {
        if (!(delay >= 0)) fail(path(), " cannot restart after a delay of ", delay);
        reset();
        timer_.startIn(delay, rank());
    }

    void restartAsDeclared() {
        if (!spec().timeout && !spec().period) fail(path(), " has no timeout or period, so restart needs a time");
        restart(spec().timeout ? spec().timeout(*this) : spec().period(*this));
    }

    void reset() {
        timer_.cancel();
        rest_ = missing;
        repeating_ = false;
        touched_ = true;
    }

    void suspend() {
        if (!isActive()) return;
        const double rest = repeating_ ? spec().period(*this) : getRest();
        reset();
        rest_ = rest;
    }

    void resume() {
        if (!std::isnan(rest_)) restart(rest_);
    }

    [[nodiscard]] double getRest() const {
        if (!timer_.active()) return std::isnan(rest_) ? infinity : rest_;
        if (Reading* reading = context().reading()) reading->readContinuous(infinity);
        return timer_.due() - now();
    }

    [[nodiscard]] bool isActive() const { return timer_.active() || repeating_; }

private:
    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }
    [[nodiscard]] Rank rank() const { return spec().rank == Turn::Last ? Rank::Last : Rank::Ordinary; }

    void fire() {
        changed();
        // The period is evaluated after the action, which may change what it reads, or take over the event.
        repeating_ = static_cast<bool>(spec().period);
        spec().action(*this);
        if (std::exchange(repeating_, false)) timer_.startAt(metronome_.after(context(), spec().period(*this)), rank());
    }

    Timer timer_{*this, call<&EventTimeout::fire>};
    Metronome metronome_;
    double rest_ = missing;  ///< While it is suspended.
    bool repeating_ = false;
    bool touched_ = false;  ///< An onCreate may have set it before it starts.
};

}  // namespace

void declareEventTimeout(Registry& registry) {
    registry.block<EventTimeout>("EventTimeout",
                                 "Runs an action once or periodically. With no time, it waits for restart.");
}

}  // namespace weir::events
