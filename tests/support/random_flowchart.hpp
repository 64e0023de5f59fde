// Seeded flowcharts of all the flow blocks, with blocking, shifts, breakdowns and scripts that remove agents.
#pragma once

#include <string>
#include <vector>

#include "weir/error.hpp"
#include "weir/random.hpp"

namespace weir::test {

class RandomFlowchart {
public:
    explicit RandomFlowchart(Key seed, bool overtaking = true) : random_(seed) {
        add("plan", "Schedule", R"("values": [[0, 3], [7, 1], [11, 0], [13, 2]], "period": 17)");
        add("fitter", "ResourcePool", R"("capacity": 1)");
        for (const char* pool : {"p0", "p1"}) {
            add(pool, "ResourcePool",
                concat(pick({R"("capacity": 2)", R"("capacity": 4)", R"("schedule": "plan")"}),
                       pick({"", R"(, "endOfShift": "SUSPEND")"}), overtaking ? R"(, "overtaking": true)" : ""));
            if (random_.uniform() < 0.5) {
                add(concat("down_", pool), "Downtime",
                    concat(R"("pool": ")", pool,
                           R"x(", "timeBetweenFailures": "uniformInt(5, 20)", "timeToRepair": 2)x",
                           pick({"", R"(, "countBusyTime": true)", R"(, "repairPool": "fitter")"})));
            }
        }
        // The way out unpacks whatever is carried, so that every member gives back its own units.
        add("giveBack", "SelectOutput", R"x("condition": "agent.contents.size() > 0")x");
        connect(after("giveBack.outT", "Unbatch"), "giveBack");
        after(after("giveBack.outF", "Release"), "Sink");
        for (std::size_t lines = 1 + random_.below(2); lines > 0; --lines) connect(segments(source(), 2), "giveBack");
        ties_ = pick({"FIFO", "LIFO", "RANDOM"});
    }

    [[nodiscard]] std::string members() const {
        return concat(R"("stopTime": 150, "simultaneousEvents": ")", ties_,
                      R"(", "attributes": {"rank": 0}, "blocks": {)", blocks_, R"(}, "connections": [)", connections_,
                      "]");
    }

private:
    const char* pick(std::initializer_list<const char*> choices) {
        return choices.begin()[random_.below(choices.size())];
    }
    std::string duration() { return pick({"0", "1", "2", "\"exponential(mean=1)\"", "\"uniformInt(0, 3)\""}); }

    std::string add(const std::string& name, const std::string& type, const std::string& settings) {
        blocks_ += concat(blocks_.empty() ? "\"" : ",\n\"", name, R"(": {"type": ")", type,
                          settings.empty() ? "\"" : "\", ", settings, "}");
        return name;
    }
    std::string add(const std::string& type, const std::string& settings = "") {
        return add(concat("b", ++count_), type, settings);
    }
    void connect(const std::string& from, const std::string& to) {
        connections_ += concat(connections_.empty() ? "\"" : ",\n\"", from, " -> ", to, "\"");
    }

    std::string after(const std::string& from, const std::string& type, const std::string& settings = "") {
        std::string name = add(type, settings);
        connect(from, name);
        return name;
    }

    std::string source() {
        return add("Source", concat(pick({R"("rate": 0.7)", R"("interarrivalTime": 2, "agentsPerArrival": 2)"}),
                                    pick({"", R"x(, "onAtExit": "agent.rank = uniformInt(0, 2)")x"})));
    }

    std::string segments(std::string from, int depth) {
        for (std::size_t count = 1 + random_.below(3); count > 0; --count)
            from = depth > 0 && random_.uniform() < 0.5 ? nesting(from, depth - 1) : single(from);
        return from;
    }

    std::string exitsOf(const std::string& block, std::initializer_list<const char*> ports) {
        for (const char* port : ports) {
            if (random_.uniform() < 0.7)
                connect(concat(block, ".", port), "giveBack");
            else
                connect(after(concat(block, ".", port), "Delay", R"("delayTime": 3, "capacity": 1)"), "giveBack");
        }
        return block;
    }

    std::string meddledWith(const std::string& block) {
        if (random_.uniform() < 0.3)
            add("EventTimeout", concat(R"("period": 9, "action": "if ()", block, ".size() > 0) ", block, ".remove(",
                                       block, ".get(uniformInt(0, ", block, ".size() - 1)))\""));
        return block;
    }

    /// A Queue and a Delay whose actions, and those of the block after them, take agents out of both.
    std::string station(const std::string& from) {
        const std::string queue = concat("b", count_ + 1);
        const std::string delay = concat("b", count_ + 2);
        const auto actions = [&](std::initializer_list<const char*> keys) {
            std::string settings;
            for (const char* key : keys) {
                const std::string& victim = random_.uniform() < 0.5 ? queue : delay;
                if (random_.uniform() < 0.8) continue;
                settings += concat(", \"", key, R"(": "if (randomTrue(0.2) && )", victim, ".size() > 0) ", victim,
                                   ".remove(", victim, ".get(uniformInt(0, ", victim, ".size() - 1)))\"");
            }
            return settings;
        };
        const std::string rules =
            pick({R"("queuing": "FIFO")", R"("capacity": 2)", R"("queuing": "PRIORITY", "priority": "agent.rank")"});
        after(from, "Queue", rules + actions({"onEnter", "onAtExit", "onExit"}));
        const std::string work = concat(R"("capacity": )", 1 + random_.below(3), R"(, "delayTime": )");
        const std::string timed = work + duration();
        after(queue, "Delay", timed + actions({"onEnter", "onAtExit", "onExit"}));
        return random_.uniform() < 0.5 ? delay : after(delay, "Delay", R"("delayTime": 1)" + actions({"onEnter"}));
    }

    std::string seizing(const std::string& from, const std::string& type, const std::string& more) {
        std::string settings =
            pick({R"("pool": "p0")", R"x("pool": "p1", "quantity": "uniformInt(0, 2)")x",
                  R"("resourceSets": [[{"pool": "p0"}, {"pool": "p1"}], [{"pool": "p1", "quantity": 2}]])"});
        settings += pick({"", R"(, "timeout": 4)", R"(, "queueCapacity": 1)", R"(, "queueCapacity": 0)"});
        settings +=
            pick({"", R"x(, "priority": "uniformInt(0, 2)", "preempt": true)x", R"(, "priority": "agent.rank")"});
        settings += concat(R"(, "whenPreempted": ")", pick({"RESUME", "RESTART", "LEAVE", "NEVER"}), "\"", more);
        const std::string block = exitsOf(after(from, type, settings), {"outTimeout", "outPreempted"});
        return meddledWith(random_.uniform() < 0.5 ? exitsOf(block, {"outRejected"}) : block);
    }

    std::string single(const std::string& from) {
        switch (random_.below(10)) {
            case 0:
                return meddledWith(after(
                    from, "Delay", concat(R"("delayTime": )", duration(), R"(, "capacity": )", 1 + random_.below(2))));
            case 1:
            case 7: return station(from);
            case 2: {
                const std::string queue =
                    after(from, "Queue",
                          concat(R"("capacity": )", random_.below(4),
                                 pick({"", R"(, "queuing": "LIFO")", R"(, "timeout": 2)",
                                       R"(, "queuing": "PRIORITY", "priority": "agent.rank", "timeout": 5)"})));
                return meddledWith(random_.uniform() < 0.5 ? exitsOf(queue, {"outTimeout", "outRejected"})
                                                           : exitsOf(queue, {"outTimeout"}));
            }
            case 3: {
                std::string hold =
                    after(from, "Hold",
                          pick({"", R"("mode": "BLOCK_AFTER_N_ENTITIES", "nEntitiesForSelfBlock": 2)",
                                R"x("mode": "CONDITIONAL", "condition": "agent.id % 3 == plan.value()")x"}));
                add("EventTimeout", concat(R"("period": 3, "action": ")", hold, ".toggleBlock()\""));
                return hold;
            }
            case 4:
                return meddledWith(after(from, "Conveyor",
                                         concat(R"("length": 3, "speed": 2, "agentLength": )", random_.below(2),
                                                R"(, "accumulating": )", pick({"true", "false"}))));
            case 5: {
                const std::string wait = exitsOf(after(from, "Wait", R"("timeout": 3, "capacity": 4)"), {"outTimeout"});
                add("EventTimeout", concat(R"("period": 4, "action": ")", wait, ".freeAll()\""));
                return meddledWith(wait);
            }
            case 6: {
                std::string enter = add("Enter");
                after(from, "Exit", concat(R"("onExit": "if (randomTrue(0.9)) )", enter, ".take(agent)\""));
                return enter;
            }
            default: return seizing(from, "Service", R"(, "delayTime": )" + duration());
        }
    }

    std::string nesting(const std::string& from, int depth) {
        switch (random_.below(7)) {
            case 0: return after(segments(seizing(from, "Seize", ""), depth), "Release", R"("pool": "p0")");
            case 1:
                return after(segments(meddledWith(after(from, "Batch",
                                                        concat(R"("batchSize": 3, "timeout": 4, "permanent": )",
                                                               pick({"true", "false"})))),
                                      depth),
                             "Unbatch");
            case 2: {
                const std::string start = after(from, "RestrictedAreaStart", R"("capacity": 3)");
                return after(segments(start, depth), "RestrictedAreaEnd", concat(R"("start": ")", start, "\""));
            }
            case 3: {
                const std::string split = after(from, "Split");
                const std::string kind = pick({"Combine", "Match", "Assembler"});
                const std::string join = meddledWith(add(kind, kind == "Assembler" ? R"("quantities": [1, 2])" : ""));
                connect(segments(split, depth), join + ".in1");
                connect(segments(split + ".outCopy", depth), join + ".in2");
                return kind == "Match" ? exitsOf(join, {"out2"}) + ".out1" : join;
            }
            case 4: {
                const std::string pickup =
                    after(from, "Pickup",
                          pick({"", R"("quantity": 2, "waitForQuantity": true)", R"("condition": "agent.rank != 1")"}));
                connect(after(source(), "Queue"), pickup + ".inPickup");
                return exitsOf(after(segments(pickup, depth), "Dropoff"), {"outDropoff"});
            }
            case 5: {
                const std::string start = after(from, "TimeMeasureStart");
                return after(single(start), "TimeMeasureEnd", concat(R"("start": ")", start, "\""));
            }
            default: {
                const std::string select =
                    after(from, "SelectOutputN", pick({R"("probabilities": [0.4, 0.6])", R"("firstAvailable": true)"}));
                std::string merge = add("Hold");
                for (const char* port : {".out1", ".out2"}) connect(segments(select + port, depth), merge);
                return merge;
            }
        }
    }

    Random random_;
    int count_ = 0;
    std::string ties_;
    std::string blocks_;
    std::string connections_;
};

}  // namespace weir::test
