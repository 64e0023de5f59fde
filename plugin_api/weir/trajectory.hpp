// Follows a number through time, also while it changes smoothly with the clock or a stock.
#pragma once

#include <array>
#include <functional>

#include "weir/watch.hpp"

namespace weir {

/// A number's course from `start` to `end`: a constant, or a polynomial that is right to about eight digits.
struct Piece {
    static constexpr std::size_t terms = 5;

    double start = 0;
    double end = infinity;
    bool constant = true;
    std::array<double, terms> coefficients{};  ///< In the share of the piece that has passed.

    [[nodiscard]] double at(double time) const {
        if (constant) return coefficients[0];
        double sum = 0;
        for (std::size_t power = terms; power-- > 0;) sum = sum * share(time) + coefficients[power];
        return sum;
    }

    /// From the start to `time`.
    [[nodiscard]] double integral(double time) const {
        if (constant) return coefficients[0] == 0 || time == start ? 0 : coefficients[0] * (time - start);
        double sum = 0;
        for (std::size_t power = terms; power-- > 0;) {
            sum = sum * share(time) + coefficients[power] / static_cast<double>(power + 1);
        }
        return sum * (time - start);
    }

    /// When the integral of a course that is never negative reaches `area`; infinity if not within the piece.
    [[nodiscard]] double timeOfIntegral(double area) const {
        if (constant) return coefficients[0] > 0 ? start + area / coefficients[0] : infinity;
        if (integral(end) < area) return infinity;
        double early = start;
        double late = end;
        for (double middle = (early + late) / 2; middle > early && middle < late; middle = (early + late) / 2) {
            (integral(middle) < area ? early : late) = middle;
        }
        return late;
    }

    /// The polynomial through five Chebyshev points, which keep clear of a jump at either end.
    static Piece through(const std::function<double(double)>& sample, double start, double end) {
        constexpr std::array<double, terms> points{0.024471741852423, 0.206107373853763, 0.5, 0.793892626146237,
                                                   0.975528258147577};
        std::array<double, terms> differences{};
        for (std::size_t at = 0; at < terms; ++at) differences[at] = sample(start + points[at] * (end - start));
        for (std::size_t order = 1; order < terms; ++order) {
            for (std::size_t at = terms - 1; at >= order; --at) {
                differences[at] = (differences[at] - differences[at - 1]) / (points[at] - points[at - order]);
            }
        }
        Piece piece{start, end, false};
        for (std::size_t at = terms; at-- > 0;) {
            for (std::size_t power = terms - 1; power > 0; --power) {
                piece.coefficients[power] = piece.coefficients[power - 1] - points[at] * piece.coefficients[power];
            }
            piece.coefficients[0] = differences[at] - points[at] * piece.coefficients[0];
        }
        return piece;
    }

private:
    [[nodiscard]] double share(double time) const { return (time - start) / (end - start); }
};

/// A Watch that also calls back when its piece has run out. The callback uses up the old piece, then calls follow().
class Trajectory : public Watch {
public:
    using Watch::Watch;

    /// Makes piece() the course of `evaluate()` from now on.
    template <class Evaluate>
    void follow(const Evaluate& evaluate) {
        piece_ = {block().now(), infinity, true, {track(evaluate)}};
        pieceEnd_.cancel();
        if (continuous()) fit(std::cref(evaluate));
    }

    [[nodiscard]] const Piece& piece() const { return piece_; }

private:
    struct PieceEnd : Timer {
        explicit PieceEnd(Watch& owner) : Timer(owner.block(), std::type_identity<PieceEnd>{}), watch(&owner) {}
        static void ring(Timer& timer) { static_cast<PieceEnd&>(timer).watch->wake(); }
        Watch* watch;
    };

    [[gnu::noinline]] void fit(const std::function<double()>& evaluate) {
        Context& context = block().context();
        const std::function<double(double)> sample = [&](double time) { return context.valueAt(time, evaluate); };
        const double start = context.now();
        const double reach = std::min({smoothUntil(), context.stopTime(), 1e15}) - start;
        const double shortest = 1e-9 * std::max(1.0, start);
        const double first = piece_.coefficients[0];

        double level = std::min(1.0, reach / 64);
        while (level > 0 && level < reach && sample(start + level) == first) level *= 2;
        if (level >= reach || reach < shortest) return;

        for (span_ = std::min(4 * span_, reach);; span_ /= 2) {
            piece_ = Piece::through(sample, start, span_ == reach ? start + reach : start + span_);
            const auto fits = [&](double share) {
                const double time = start + share * span_;
                const double value = share == 0 ? first : sample(time);
                const double scale = std::max(std::abs(value), std::abs(piece_.at(start + span_ / 2)));
                return std::abs(piece_.at(time) - value) <= 1e-8 * scale + 1e-300;
            };
            if (span_ < shortest || (fits(0) && fits(0.35) && fits(0.9))) break;
        }
        if (span_ == reach) {
            span_ = std::max(span_, 1.0);
        } else {
            pieceEnd_.startAt(piece_.end, Rank::Calendar,
                              interest() == Interest::Passive ? Presence::Background : Presence::Foreground);
        }
    }

    Piece piece_;
    PieceEnd pieceEnd_{*this};
    double span_ = 1;
};

}  // namespace weir
