#include <algorithm>
#include <numeric>

#include "blocks.hpp"
#include "weir/rate_clock.hpp"
#include "weir/schedule.hpp"
#include "weir/storing_block.hpp"

namespace weir::flow {
namespace {

struct ArrivalTable : TableSource {
    std::string time = "time";

    static void declare(Fields<ArrivalTable>& d) {
        TableSource::declare(d);
        d.parameter("time", &ArrivalTable::time, "The column of arrival times; \"time\" by default.");
    }
};

/// Arrivals that are known in advance.
struct Timetable {
    std::vector<double> times;                                          ///< Rising.
    std::vector<std::uint32_t> rows;                                    ///< Where each stood before sorting.
    std::vector<std::pair<std::size_t, const Table::Column*>> columns;  ///< With the slots that they fill.

    /// Returns the position of a value that is no time.
    std::optional<std::size_t> fill(const std::vector<Value>& values) {
        const auto isBad = [](const Value& value) { return !(value.uncheckedNumber() >= 0); };
        const auto bad = std::find_if(values.begin(), values.end(), isBad);
        if (bad != values.end()) return bad - values.begin();
        const auto earlier = [&](std::uint32_t a, std::uint32_t b) { return values[a].number() < values[b].number(); };
        rows.resize(values.size());
        std::iota(rows.begin(), rows.end(), 0);
        if (!std::is_sorted(rows.begin(), rows.end(), earlier)) std::stable_sort(rows.begin(), rows.end(), earlier);
        times.reserve(rows.size());
        for (const std::uint32_t row : rows) times.push_back(values[row].number());
        return std::nullopt;
    }
};

struct SourceSpec : StoringBlock::Spec {
    Expr<double> rate;
    Expr<double> interarrivalTime;
    NumberList times;
    Ref<Schedule> rateSchedule;
    ArrivalTable table;
    bool onDemand = false;
    Expr<double> firstArrival;
    Expr<double> maxArrivals;
    Expr<double> agentsPerArrival;
    Timetable timetable;

    void check(Checker& checker) override {
        if (!checker.atMostOneOf({"rate", "interarrivalTime", "times", "rateSchedule", "table", "onDemand"})) return;
        const bool recurs = rate || interarrivalTime || rateSchedule || onDemand;
        if (firstArrival && !recurs) {
            checker.fault("firstArrival", "it has no effect without rate, interarrivalTime, rateSchedule or onDemand");
        }
        for (const char* key : {"maxArrivals", "agentsPerArrival"}) {
            if (checker.given(key) && !recurs && !times && !checker.given("table")) {
                checker.fault(key, "it has no effect without rate, interarrivalTime, times, rateSchedule or table");
            }
        }
        if (onDemand && checker.given("agentsPerArrival"))
            checker.fault("agentsPerArrival", "it has no effect with onDemand");
        if (times && times.isConstant() && timetable.fill(times.constant.list().items)) {
            checker.fault("times", "every time must be at least 0");
        }
        if (checker.given("table")) readTable(checker);
    }

    void readTable(Checker& checker) {
        using Content = ColumnRequest::Content;
        const AgentType& made = agentType.agentType != nullptr ? *agentType.agentType : checker.plainAgentType();
        std::vector<ColumnRequest> requests{{table.time, Content::Time}};
        std::vector<std::size_t> slots;
        for (std::size_t slot = 0; slot < made.values; ++slot) {
            const auto& [slotName, kind, initial] = made.slots[slot];
            if (kind != Kind::Number && kind != Kind::Boolean && kind != Kind::Text) continue;
            const Content number = slotName == table.time ? Content::Time : Content::Number;
            requests.push_back({slotName,
                                kind == Kind::Number ? number
                                : kind == Kind::Text ? Content::Text
                                                     : Content::Boolean,
                                false});
            slots.push_back(slot);
        }
        const Table* read = checker.readTable(table, requests);
        if (read == nullptr) return;
        if (const std::optional<std::size_t> bad = timetable.fill(read->columns[0].cells)) {
            checker.fault("table", concat(table.file, ": row ", read->rowNumbers[*bad], ", column '",
                                          read->columns[0].name, "': this arrival is at ",
                                          read->columns[0].cells[*bad].number(), ", before the model starts"));
        }
        for (std::size_t at = 0; at < slots.size(); ++at) {
            if (!read->columns[at + 1].cells.empty()) timetable.columns.emplace_back(slots[at], &read->columns[at + 1]);
        }
    }
};

class Source final : public StoringBlock {
public:
    using Spec = SourceSpec;

    static void declare(Declaration<Source>& d) {
        StoringBlock::declare(d);
        d.omit("in");
        d.omit("onEnter");
        d.parameter("agentType", &Spec::agentType, "The type of the agents that it makes; plain ones by default.");
        d.parameter("rate", &Spec::rate, "Poisson arrivals per unit of time.").example(1).atLeast(0).finite().watched();
        d.parameter("interarrivalTime", &Spec::interarrivalTime, "The gap to the next arrival.").atLeast(0);
        d.parameter("times", &Spec::times, "The times of the arrivals.").atStart();
        d.parameter("rateSchedule", &Spec::rateSchedule, "The Schedule whose value is the rate.").atStart();
        d.parameter("table", &Spec::table, "A row for each arrival. Columns named like attributes fill them.");
        d.parameter("onDemand", &Spec::onDemand, "It makes an agent whenever the next block can take one.");
        d.parameter("firstArrival", &Spec::firstArrival, "The time of the first arrival; by default after one gap.")
            .atLeast(0)
            .atStart();
        d.parameter("maxArrivals", &Spec::maxArrivals, "It stops after so many arrivals.")
            .byDefault(infinity)
            .atLeast(0)
            .whole()
            .atStart();
        d.parameter("agentsPerArrival", &Spec::agentsPerArrival, "How many come at once.")
            .byDefault(1)
            .atLeast(0)
            .atMost(mostAtOnce)
            .whole();
        d.function<&Source::inject>("inject", {"n"}, "Makes n agents now. They move when the action has ended.");
        d.function<&Source::stop>("stop", {}, "Ends the arrivals for good.");
        d.statistic("wait", &Source::wait_, "How long agents waited to leave.");
    }

    Source() { out.offers = Outlet::Offers::HeadOnly; }

    void dismantle() override {
        stop();
        StoringBlock::dismantle();
    }

    void start() override {
        if (remaining_ == 0) return;
        if (spec().firstArrival) return timer_.startIn(spec().firstArrival(*this), Rank::Arrival);
        if (spec().onDemand) return timer_.startIn(0, Rank::Arrival);
        awaitArrival();
    }

    void inject(double count) {
        if (!(count >= 0 && count <= mostAtOnce) || count != std::floor(count))
            fail("inject takes a whole number from 0 to ", mostAtOnce, ", but got ", count);
        for (auto left = static_cast<std::int64_t>(count); left > 0; --left) store(create({}), out.agents);
        if (count > 0) out.request();
    }

    void stop() {
        remaining_ = 0;
        demanded_ = false;
        timer_.cancel();
        context().cancel(steadyTicket_);
        clock_.stop();
    }

    Input* take(Agent& /*agent*/, Input& /*input*/) override { return nullptr; }

    bool offer(Output& /*output*/) override {
        if (demanded_ && out.agents.empty()) supply();
        const bool moved = offerFrom(out);
        if (moved && demanded_) out.request();
        return moved;
    }

    void remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const override {
        if (!spec().onDemand) StoringBlock::remark(remarks, ranOutOfEvents);
        if (timer_.due() == infinity && spec().interarrivalTime.draws && !spec().interarrivalTime.steady) {
            remarks.push_back(concat(
                path(), " drew an infinite gap, which ended its arrivals. For a rate that changes, give it \"rate\""));
        }
    }

private:
    static constexpr double mostAtOnce = 100'000'000;

    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }

    [[nodiscard]] bool isSupplyFinite() const { return static_cast<double>(remaining_) <= mostAtOnce; }

    void prepare() override {
        StoringBlock::prepare();
        remaining_ = static_cast<std::int64_t>(std::min(spec().maxArrivals(*this), 1e18));
        origin_ = now();
        gaps_.random = Random(streamKey("arrivals"));
        if (spec().rateSchedule) schedule_ = &spec().rateSchedule(*this);
        timetable_ = &spec().timetable;
        if (spec().times && !spec().times.isConstant()) {
            timetable_ = (ownTimetable_ = std::make_unique<Timetable>()).get();
            if (ownTimetable_->fill(spec().times(*this).list().items)) fail("every time must be at least 0");
        }
        comeSingly_ =
            timetable_->columns.empty() && spec().agentsPerArrival.isConstant() && spec().agentsPerArrival(*this) == 1;
        allowQuiet(comeSingly_ && !spec().onDemand && !spec().onAtExit && !spec().onExit &&
                   spec().agentType.agentType == nullptr);
    }

    void leaving(Agent& agent) override {
        // An agent on demand was made early only so that the blocks ahead could be asked about it.
        if (spec().onDemand) agent.createdAt = agent.stay.enteredAt = now();
        wait_.add(now() - agent.stay.enteredAt);
    }

    Agent& create(std::span<const Setting> settings) {
        if (const AgentType* type = spec().agentType.agentType) {
            return *context().create(*type, owner(), streamKey(made_++), settings, true).pointer<Agent>();
        }
        Agent& agent = context().createFlowing();
        for (const Setting& setting : settings) agent.slot(setting.slot) = setting.value;
        return agent;
    }

    void supply() {
        // Each agent takes memory, so an endless supply must reach the loop limit sooner than other loops.
        for (int weight = 0; weight < 4; ++weight) context().step(*this);
        if (isSupplyFinite()) context().madeProgress();
        demanded_ = --remaining_ > 0;
        store(create({}), out.agents);
    }

    /// An arrival of a Poisson process whose rate cannot change.
    static void arriveSteadily(Block& block, std::uint64_t /*payload*/) {
        auto& self = static_cast<Source&>(block);
        rarely(--self.remaining_ <= 0) ? static_cast<void>(self.steadyTicket_ = Ticket::None) : self.awaitSteadily();
        self.emit();
    }

    [[gnu::always_inline]] void awaitSteadily() {
        if (rarely(gaps_.empty())) drawGaps();
        steadyTicket_ = context().schedule(steady_, now() + gaps_.take(), 0, Rank::Arrival);
    }

    [[gnu::noinline]] void drawGaps() {
        context().drawExponentials(gaps_.random, 1 / spec().rate(*this), gaps_.makeRoom());
    }

    void arrive() {
        if (spec().onDemand) {
            demanded_ = true;
            return out.request();
        }
        --remaining_;
        emit();
        if (remaining_ > 0) return awaitArrival();
        clock_.stop();
    }

    [[gnu::always_inline]] void emit() {
        if (!quiet(out.hindrance()) || rarely(!out.agents.empty())) return comeSingly_ ? arriveOne({}) : arriveInFull();
        countExit();
        wait_.addZero();
        Input::deliver(out.forward(), context().createFlowing());
    }

    [[gnu::noinline, gnu::flatten]] void arriveOne(std::span<const Setting> settings) {
        Agent& agent = create(settings);
        store(agent, inside);
        sendNow(agent, out);
    }

    [[gnu::noinline, gnu::flatten]] void arriveInFull() {
        settings_.clear();
        for (const auto& [slot, column] : timetable_->columns) {
            const Value& cell = column->cells[timetable_->rows[next_ - 1]];
            if (!cell.isNull()) settings_.push_back({slot, cell});
        }
        const auto count = static_cast<std::int64_t>(spec().agentsPerArrival(*this));
        if (count == 1) return arriveOne(settings_);
        for (std::int64_t made = 0; made < count; ++made) store(create(settings_), out.agents);
        if (count > 0) out.request();
    }

    void awaitArrival() {
        const Spec& settings = spec();
        if (settings.rate && settings.rate.steady) return settings.rate(*this) > 0 ? awaitSteadily() : void();
        if (settings.rate)
            return clock_.start(*this, settings.rate, gaps_.random, Rank::Arrival, Watch::Interest::Waiting);
        if (settings.interarrivalTime) {
            const double gap = settings.interarrivalTime(*this);
            if (gap == 0 && isSupplyFinite()) context().madeProgress();
            if (remaining_ > 0) timer_.startAt(metronome_.after(context(), gap), Rank::Arrival);
        } else if (!schedule_.isNull()) {
            clock_.follow(
                *this, [this] { return scheduledRate(); }, gaps_.random, Rank::Arrival, Watch::Interest::Waiting);
        } else if (next_ < timetable_->times.size()) {
            const double time = origin_ + timetable_->times[next_++];
            if (time == now()) context().madeProgress();
            timer_.startAt(time, Rank::Arrival);
        }
    }

    double scheduledRate() const {
        auto& schedule = *schedule_.pointer<Schedule>();
        if (!schedule.owner().alive()) return 0;
        context().read(schedule.changes());
        if (schedule.value() < 0) fail(schedule.path(), " gives a rate of ", schedule.value());
        return schedule.value();
    }

    std::int64_t remaining_ = 0;
    bool demanded_ = false;
    bool comeSingly_ = false;  ///< One at a time, and with no values from a table.
    Handler steady_{arriveSteadily, this};
    Ticket steadyTicket_ = Ticket::None;
    BulkStream gaps_;
    RateClock clock_{*this, call<&Source::arrive>};
    Tally wait_;
    Timer timer_{*this, call<&Source::arrive>};
    Metronome metronome_;
    Value schedule_;
    const Timetable* timetable_ = nullptr;
    std::unique_ptr<Timetable> ownTimetable_;
    std::size_t next_ = 0;
    double origin_ = 0;
    Key made_ = 0;
    std::vector<Setting> settings_;
};

}  // namespace

void declareSource(Registry& registry) {
    registry.block<Source>("Source", "Makes agents. Those that cannot leave wait in it, in order.");
}

}  // namespace weir::flow
