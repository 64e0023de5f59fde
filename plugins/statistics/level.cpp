#include "blocks.hpp"
#include "weir/trajectory.hpp"

namespace weir::statistics {
namespace {

class LevelBlock final : public Block {
public:
    struct Spec : BlockSpec {
        Expr<double> value;
    };

    static void declare(Declaration<LevelBlock>& d) {
        d.parameter("value", &Spec::value, "The number to follow.").required().watched();
        d.statistic("value", &LevelBlock::summary, "The value, weighted by time.").direct();
    }

    void start() override {
        since_ = now();
        follow();
    }

    void resetStatistics() override {
        past_ = {};
        since_ = now();
    }

private:
    /// Up to now. A value that lasted no time is no extreme, unless it is the present one.
    [[nodiscard]] LevelSummary summary() const {
        LevelSummary all = closed();
        all.include(course_.piece().at(now()));
        return all;
    }

    [[nodiscard]] LevelSummary closed() const {
        LevelSummary all = past_;
        const Piece& piece = course_.piece();
        const double span = now() - since_;
        if (!(span > 0)) return all;
        all.duration += span;
        all.area += piece.integral(now()) - piece.integral(since_);
        all.include(piece.at(now()));
        if (piece.constant) return all;

        // A piece turns at most three times, so each turn lies between two of these samples.
        constexpr int samples = 16;
        const auto slope = [&](double time) { return piece.at(time + 1e-6 * span) - piece.at(time - 1e-6 * span); };
        all.include(piece.at(since_));
        for (int at = 0; at < samples; ++at) {
            double early = since_ + span * at / samples;
            double late = since_ + span * (at + 1) / samples;
            const bool rising = slope(early) > 0;
            if (rising == (slope(late) > 0)) continue;
            for (int round = 0; round < 20; ++round)
                ((slope((early + late) / 2) > 0) == rising ? early : late) = (early + late) / 2;
            all.include(piece.at(early));
        }
        return all;
    }

    void follow() {
        past_ = closed();
        since_ = now();
        course_.follow([this] { return specAs<Spec>().value(*this); });
        changed();
    }

    LevelSummary past_;
    double since_ = infinity;
    Trajectory course_{*this, call<&LevelBlock::follow>, Watch::Interest::Passive};
};

}  // namespace

void declareLevel(Registry& registry) {
    registry.block<LevelBlock>("Level", "Follows an expression, and weights it by time.");
}

}  // namespace weir::statistics
