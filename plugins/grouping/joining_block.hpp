// The base of blocks that keep the agents of each input in a line of their own.
#pragma once

#include <memory>
#include <vector>

#include "weir/storing_block.hpp"

namespace weir::grouping {

class JoiningBlock : public StoringBlock {
public:
    template <class B>
    static void declare(Declaration<B>& d, std::size_t (*inputs)(const BlockSpec&)) {
        StoringBlock::declare(d);
        d.port("in", &JoiningBlock::inputs_, "The inputs, each with a line of unlimited length.").countedBy(inputs);
        d.statistic("wait", &JoiningBlock::wait_, "How long agents waited for the others.");
    }

    static std::size_t twoInputs(const BlockSpec& /*spec*/) { return 2; }

    Input* take(Agent& agent, Input& input) final {
        std::size_t index = 0;
        while (&inputs_[index] != &input) ++index;
        if (!admit(agent)) return nullptr;
        agent.unlink();
        agent.stage = inLine;
        agent.stay.figure = static_cast<double>(index);
        line(index).agents.pushBack(agent);
        ++line(index).size;
        arrived(agent, index);
        return nullptr;
    }

    void visitAgents(const std::function<bool(Agent&)>& visit) const override {
        bool goOn = true;
        StoringBlock::visitAgents([&](Agent& agent) { return goOn = visit(agent); });
        for (const auto& each : lines_) {
            for (Agent* agent = each->agents.first(); goOn && agent != nullptr; agent = each->agents.after(*agent))
                goOn = visit(*agent);
        }
    }

    void remark(std::vector<std::string>& remarks, bool ranOutOfEvents) const override {
        StoringBlock::remark(remarks, ranOutOfEvents);
        for (std::size_t index = 0; ranOutOfEvents && index < lines_.size(); ++index) {
            if (lines_[index]->size > 0)
                remarks.push_back(stuck(lines_[index]->agents, concat("partners, having come by in", index + 1)));
        }
    }

protected:
    struct Line {
        Chain<Agent> agents;
        double size = 0;
    };

    /// The agent has joined the end of its line. Whatever is sent on from here must go by sendLater().
    virtual void arrived(Agent& agent, std::size_t index) = 0;

    Line& line(std::size_t index) {
        while (lines_.size() <= index) lines_.push_back(std::make_unique<Line>());
        return *lines_[index];
    }

    /// The agent stays linked, but no longer counts as being in its line.
    void leaving(Agent& agent) final {
        if (std::exchange(agent.stage, 0) != inLine) return;
        --line(static_cast<std::size_t>(agent.stay.figure)).size;
        wait_.add(now() - agent.stay.enteredAt);
    }

private:
    static constexpr std::uint8_t inLine = 1;

    PortArray<Input> inputs_{*this};
    std::vector<std::unique_ptr<Line>> lines_;
    Tally wait_;
};

}  // namespace weir::grouping
