#include "blocks.hpp"
#include "weir/lookahead.hpp"
#include "weir/ranking.hpp"
#include "weir/waiting_block.hpp"

namespace weir::flow {
namespace {

class Queue final : public WaitingBlock {
public:
    enum class Queuing : std::uint8_t { Fifo, Lifo, Priority };

    struct Spec : WaitingBlock::Spec {
        Expr<double> capacity;
        Queuing queuing = Queuing::Fifo;
        Expr<double> priority;
    };

    static void declare(Declaration<Queue>& d) {
        WaitingBlock::declare(d);
        d.parameter("capacity", &Spec::capacity, "How many can wait. With 0, only those enter that can go straight on.")
            .byDefault(infinity)
            .atLeast(0)
            .whole()
            .atStart();
        d.parameter("queuing", &Spec::queuing, "Who leaves first.").oneOf({"FIFO", "LIFO", "PRIORITY"});
        d.parameter("priority", &Spec::priority, "Larger first, and equal ones FIFO. Evaluated after onEnter.")
            .onlyWith("queuing", {"PRIORITY"})
            .required()
            .seesAgent();
    }

    Queue() { out.offers = Outlet::Offers::HeadOnly; }

    Input* take(Agent& agent, Input& /*input*/) override {
        if (!quiet(agent.stay.notes.mark())) return takeWithRules(agent);
        if (out.shutOutAlone()) {
            out.setWaiting(true);
        } else if (out.agents.empty()) {
            if (rarely(out.hindrance() != 0)) return takeWithRules(agent);
            countExit();
            wait.addZero();
            return out.forward();
        } else if (rarely(out.agents.front().suspended())) {
            return takeWithRules(agent);
        }
        shelve(agent, out.agents);
        return rarely(size() > longLine) ? joinLongLine(agent) : nullptr;
    }

    Agent* handOver(Output& /*output*/) override {
        if (rarely(out.agents.empty()) || rarely(out.agents.front().suspended())) return nullptr;
        Agent& head = out.agents.front();
        if (!quiet() || rarely(size() >= crowd_)) return handOverWithRules(head);
        unshelve(head);
        countExit();
        static_cast<void>(out.forward());
        out.setWaiting(!out.agents.empty());
        recordWait(head);
        return &head;
    }

    bool offer(Output& output) override {
        if (&output == &out && capacity() > 0) return offerFrom(out);
        // With no room to wait, the block passes offers on as one that stores nothing does.
        return &output == &out && out.agents.empty() ? in.serve() : WaitingBlock::offer(output);
    }

private:
    static constexpr std::uint8_t ranked = 1;
    static double priorityOf(const Agent& agent) { return agent.stay.figure; }

    [[nodiscard]] const Spec& spec() const { return specAs<Spec>(); }

    void prepare() override {
        WaitingBlock::prepare();
        setCapacity(spec().capacity(*this));
        crowd_ = std::min<double>(capacity(), longLine);
        if (capacity() == 0) in.askWhenClosed();
        if (spec().queuing == Queuing::Priority) ranking_.emplace(out.agents, context().memory());
        allowQuiet(spec().queuing == Queuing::Fifo && !spec().onEnter && !spec().onAtExit && !spec().onExit &&
                   !spec().timeout && !outRejected.connected() && !out.picksAny() && capacity() > 0);
    }

    Answer canPassWithoutWaiting(Agent& agent) override { return size() == 0 ? out.ask(agent) : Answer::No; }

    [[gnu::noinline, gnu::flatten]] Input* takeWithRules(Agent& agent) {
        if (rejecting()) return reject(agent);
        if (capacity() == 0) return passThrough(agent);
        if (!admit(agent)) return nullptr;
        const double patience = patienceOf(agent);
        const double priority = ranking_ ? priorities_(spec().priority, *this, agent) : 0;
        if (agent.stay.holder != this) return nullptr;
        Input* next = spec().queuing == Queuing::Fifo ? sendOn(agent, out) : placeAndOffer(agent, priority);
        if (next != nullptr) return next;
        startTimeout(agent, patience);
        return size() > longLine && spec().queuing != Queuing::Lifo ? joinLongLine(agent) : nullptr;
    }

    [[gnu::noinline]] Input* joinLongLine(Agent& agent) {
        ranking_ ? lookahead_.joins(agent, priorityOf(agent)) : lookahead_.joins(agent);
        return nullptr;
    }

    [[gnu::noinline, gnu::flatten]] Agent* handOverWithRules(Agent& head) {
        if (out.onAtExit != nullptr || capacity() == 0) return nullptr;
        answerFor([&] { depart(head, out); });
        out.setWaiting(!out.agents.empty());
        return &head;
    }

    /// The blocks ahead have said yes already, and must not be asked again.
    Input* passThrough(Agent& agent) {
        if (!admit(agent) || !isReady(agent, out)) return nullptr;
        return depart(agent, out);
    }

    Input* placeAndOffer(Agent& agent, double priority) {
        agent.unlink();
        if (ranking_) {
            agent.stay.figure = priority;
            agent.stage = ranked;
            ranking_->insert(agent);
        } else {
            out.agents.pushFront(agent);
        }
        if (out.agents.first() == &agent)
            return isReady(agent, out) && out.ask(agent) == Answer::Yes ? depart(agent, out) : nullptr;
        if (out.agents.first()->suspended() || out.picksAny()) out.request();
        return nullptr;
    }

    void unrank(Agent& agent) {
        if (std::exchange(agent.stage, 0) == ranked) ranking_->forget(agent);
    }

    void leaving(Agent& agent) override {
        if (size() > longLine) lookahead_.serves(agent);
        if (ranking_) unrank(agent);
        recordWait(agent);
    }

    void givingUp(Agent& agent) override {
        unrank(agent);
        // The next in line may want another way than the one that was shut.
        if (out.agents.first() == &agent && out.agents.last() != &agent) out.request();
    }

    std::optional<Ranking<Agent, priorityOf>> ranking_;
    double crowd_ = 0;  ///< From this size on it is full, or its line is long.
    DrawsAtHand priorities_;
    Lookahead lookahead_;
};

}  // namespace

void declareQueue(Registry& registry) {
    registry.block<Queue>("Queue", "Keeps agents until the next block can take them.");
}

}  // namespace weir::flow
