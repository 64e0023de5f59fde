#include "kernel/agent_tree.hpp"

namespace weir {
namespace {

template <class Visit>
void forEachOwnBlock(Agent& agent, Visit visit) {
    for (const AgentPlan::Member& member : planOf(agent).members) {
        if (member.spec != nullptr) visit(agent.at<Block>(member.offset));
    }
}

/// The inner agents of one member as they are now, so that the caller may change the population.
std::vector<Value> agentsOf(const Agent& agent, const AgentPlan::Member& member) {
    std::vector<Value> inner;
    if (member.type == nullptr || agent.slot(member.slot).isNull()) return inner;
    if (!member.inPopulation) return {agent.slot(member.slot)};
    agent.slot(member.slot).pointer<Population>()->forEach([&inner](Agent& each) { inner.emplace_back(&each); });
    return inner;
}

/// The time before a block was made is no part of its means.
void beginLevels(Block* block) {
    for (const Statistic& statistic : block->specAs().type->statistics) {
        if (statistic.level && statistic.reset) statistic.reset(*block);
    }
}

/// Lets go of what the values held, and gives the agent lists of its own.
[[gnu::noinline]] void initialiseInFull(Agent& agent) {
    const AgentType& type = agent.type();
    for (std::size_t at = 0; at < type.values; ++at) {
        const AgentType::Slot& slot = type.slots[at];
        const bool isParameter = at >= type.attributes && at < type.firstVariable;
        agent.slot(at) = Value::fromUncountedBits(slot.initial.bits());
        if (slot.kind == Kind::List && !isParameter) agent.slot(at) = List::thawed(slot.initial);
    }
}

void runOwn(const Action& action, Agent& agent) {
    if (action) action(StandIn(agent));
}

}  // namespace

AgentTree::AgentTree(const Plan& plan, Context& context) : plan_(&plan), context_(&context), pools_(plan.types.size()) {
    undertaker_.tree = this;
}

template <class Visit>
void AgentTree::forEachCell(Visit visit, const AgentPlan* except) {
    for (const AgentPlan& type : plan_->types) {
        if (&type == except) continue;
        for (const Pool::Slab& slab : poolOf(type).slabs) {
            for (std::size_t at = 0; at < slab.used; ++at) visit(*std::bit_cast<Agent*>(slab.memory + at * type.bytes));
        }
    }
}

AgentTree::~AgentTree() {
    // Agents refer to each other in circles, so everything lets go before any memory does.
    const auto letGo = [this](Agent& agent) {
        if (!agent.stay.notes.empty()) agent.stay.notes.clear(context_->memory());
        if (!agent.attachments.empty()) agent.attachments.clear(context_->memory());
        if (!agent.bare_ && agent.type_ == plan_->plain) clearSlots(agent);
        // A line that emptied itself would meet one cache miss after another.
        if (agent.linked()) agent.unlink();
    };
    const auto takeApart = [](Agent& agent) {
        if (agent.assembled_) forEachOwnBlock(agent, [](Block& block) { block.shutDown(), block.~Block(); });
        clearSlots(agent);
    };
    forEachCell(letGo, nullptr);
    forEachCell(takeApart, plan_->plain);
    for (const AgentPlan& type : plan_->types) {
        for (const Pool::Slab& slab : poolOf(type).slabs)
            HugePages::resource().deallocate(slab.memory, slab.capacity * type.bytes);
    }
}

void AgentTree::addSpare(const AgentPlan& type, Pool& pool) {
    if (pool.slabs.empty() || pool.slabs.back().used == pool.slabs.back().capacity) {
        const std::size_t bytes = std::size_t{1024} << std::min<std::size_t>(pool.slabs.size(), 15);
        const std::size_t capacity = std::max<std::size_t>(1, bytes / type.bytes);
        pool.slabs.reserve(std::bit_ceil(pool.slabs.size() + 4));
        pool.slabs.push_back(
            {static_cast<std::byte*>(HugePages::resource().allocate(capacity * type.bytes)), capacity, 0});
    }
    Pool::Slab& slab = pool.slabs.back();
    auto* agent = new (slab.memory + slab.used++ * type.bytes) Agent(type, context_);
    std::uninitialized_default_construct_n(&agent->slot(0), type.slots.size());
    pool.spare.push_back(agent);
}

void AgentTree::initialise(Agent& agent) {
    const AgentType& type = agent.type();
    Value* value = &agent.slot(0);
    for (const AgentType::Slot& slot : std::span(type.slots).first(type.values)) {
        if (rarely(value->counted()) || rarely(slot.kind == Kind::List)) return initialiseInFull(agent);
        new (value++) Value(Value::fromUncountedBits(slot.initial.bits()));
    }
}

void AgentTree::clearSlots(Agent& agent) {
    for (std::size_t at = 0; at < agent.type().slots.size(); ++at) agent.slot(at) = {};
    if (Observable* changes = std::exchange(agent.changes_, nullptr)) {
        const std::size_t count = agent.type().slots.size() + 1;
        std::destroy_n(changes, count);
        agent.context().memory().giveBack(changes, count * sizeof(Observable));
    }
}

Agent& AgentTree::allocateIn(const AgentPlan& type, Agent* parent, const Agent::Place* place, Key key) {
    Agent& agent = allocate(type, poolOf(type));
    ++typed_;
    agent.references_ = 0;
    agent.id_ = agent.index_ = 0;
    agent.createdAt = context_->now();
    agent.key_ = key;
    agent.place_ = place;
    agent.parent_ = parent;
    if (parent != nullptr) parent->retain();
    for (const auto& [offset, own, inBulk] : type.streams) {
        void* place = &agent.at<std::byte>(offset);
        if (inBulk)
            new (place) BulkStream(combineKeys(key, own));
        else
            new (place) Random(combineKeys(key, own));
    }
    return agent;
}

Agent& AgentTree::allocateTop(Key key) {
    Agent& top = allocateIn(*plan_->top, nullptr, nullptr, key);
    top.retain();
    undertaker_.install(plan_->top->self, top);
    return top;
}

void AgentTree::configure(Agent& agent, const AgentPlan::Member* member, std::span<const Setting> settings) {
    if (member != nullptr && !member->arguments.empty()) {
        const StandIn container(*agent.parent_);
        const Value index = agent.index_;
        for (const AgentPlan::Argument& argument : member->arguments) {
            const auto replaces = [&argument](const Setting& setting) { return setting.slot == argument.slot; };
            if (std::none_of(settings.begin(), settings.end(), replaces)) {
                agent.slot(argument.slot) = argument.value(container, nullptr, &index);
            }
        }
    }
    for (const Setting& setting : settings) agent.slot(setting.slot) = setting.value;
}

void AgentTree::build(Agent& agent) {
    const AgentPlan& type = planOf(agent);
    agent.life_ = Agent::Life::Alive;
    // Blocks and inner agents exist before any parameter is evaluated, so a parameter can refer to a later one.
    for (std::size_t made = 0; const AgentPlan::Member& member : type.members) {
        try {
            if (member.spec != nullptr) {
                Block* block = member.spec->type->construct(&agent.at<std::byte>(member.offset));
                block->install(*member.spec, agent);
                if (block != &agent.at<Block>(member.offset)) fail("its weir base class must be its first");
            } else if (!member.inPopulation) {
                agent.slot(member.slot) =
                    &allocateIn(*member.type, &agent, &member, combineKeys(agent.key_, member.key));
            }
            ++made;
        } catch (...) {
            for (const auto& earlier : std::span(type.members).first(made)) {
                if (earlier.spec != nullptr) agent.at<Block>(earlier.offset).~Block();
            }
            StandIn(agent).blame(member.name);
        }
    }
    agent.assembled_ = true;

    for (const AgentPlan::Member& member : type.members) {
        if (member.spec != nullptr) {
            newBlocks_.push_back(&agent.at<Block>(member.offset));
        } else if (member.inPopulation) {
            auto* population = new Population(agent, member);
            agent.slot(member.slot) = population;
            const auto count = static_cast<std::size_t>(member.count(StandIn(agent)));
            population->members_.reserve(count);
            while (population->size() < count) buildMember(*population, {});
        } else {
            Agent& inner = *agent.slot(member.slot).pointer<Agent>();
            configure(inner, &member, {});
            build(inner);
        }
    }
    runOwn(type.wire, agent);
    if (type.onCreate || type.onStartup) newAgents_.push_back(&agent);
}

Agent& AgentTree::buildMember(Population& population, std::span<const Setting> settings) {
    const auto& member = static_cast<const AgentPlan::Member&>(population.place());
    if (population.size() >= Population::largest)
        fail(member.name, " cannot have over ", Population::largest, " members");
    const std::uint32_t index = population.nextIndex_++;
    const Key key = combineKeys(combineKeys(population.owner().key_, member.key), index);
    Agent& agent = allocateIn(*member.type, &population.owner(), &member, key);
    agent.index_ = index;
    configure(agent, &member, settings);
    population.add(agent);
    build(agent);
    return agent;
}

void AgentTree::start(Mark mark) {
    const Mark end{newAgents_.size(), newBlocks_.size()};
    const auto forAgents = [&](Action AgentPlan::*action) {
        for (std::size_t at = mark.agents; at < end.agents; ++at) {
            if (newAgents_[at]->alive()) runOwn(planOf(*newAgents_[at]).*action, *newAgents_[at]);
        }
    };
    const auto forBlocks = [&](void (Block::*phase)()) {
        for (std::size_t at = mark.blocks; at < end.blocks; ++at) {
            Block& block = *newBlocks_[at];
            if (block.owner().alive()) block.answerFor([&] { (block.*phase)(); });
        }
    };
    if (context_->now() > 0)
        std::for_each(newBlocks_.begin() + static_cast<std::ptrdiff_t>(mark.blocks), newBlocks_.end(), beginLevels);
    forAgents(&AgentPlan::onCreate);
    forBlocks(&Block::ensurePrepared);
    forBlocks(&Block::start);
    forAgents(&AgentPlan::onStartup);
    newAgents_.resize(mark.agents);
    newBlocks_.resize(mark.blocks);
    if (newBlocks_.empty() && newBlocks_.capacity() > 4096) newBlocks_ = std::vector<Block*>();
}

Value AgentTree::create(const AgentPlan& type, Agent& creator, Key key, std::span<const Setting> settings,
                        bool flowing) {
    context_->guardRecursion(StandIn(creator));
    // A message made by a message must not keep all its ancestors in memory.
    Agent* parent = creator.place_ == nullptr && creator.parent_ != nullptr ? creator.parent_ : &creator;
    const Mark mark{newAgents_.size(), newBlocks_.size()};
    Agent& agent = allocateIn(type, parent, nullptr, key);
    Value created = &agent;
    if (flowing) agent.enterFlow();
    configure(agent, nullptr, settings);
    build(agent);
    start(mark);
    return created;
}

Agent& AgentTree::addTo(Population& population, std::span<const Setting> settings) {
    context_->guardRecursion(StandIn(population.owner()));
    if (population.owner().ending_) fail("cannot add to ", population.place().name, " while its owner is destroyed");
    const Mark mark{newAgents_.size(), newBlocks_.size()};
    Agent& agent = buildMember(population, settings);
    start(mark);
    return agent;
}

void AgentTree::end(Agent& agent, Agent::Life life) {
    if (!agent.alive() || agent.ending_) return;
    agent.ending_ = true;
    agent.bare_ = false;
    doom(agent);
    if (agent.place_ != nullptr && agent.place_->inPopulation) {
        agent.parent_->slot(agent.place_->slot).pointer<Population>()->remove(agent);
    }
    runOwn(planOf(agent).onDestroy, agent);
    for (const AgentPlan::Member& member : planOf(agent).members) {
        for (const Value& inner : agentsOf(agent, member)) end(*inner.pointer<Agent>(), Agent::Life::Removed);
    }
    agent.life_ = life;
    if (agent.id_ != 0) ++context_->destroyed_;
    if (agent.type_ != plan_->plain) --typed_;
}

void AgentTree::announceEnd(Agent& top) {
    const auto hasAction = [](const AgentPlan& type) { return static_cast<bool>(type.onDestroy); };
    if (std::none_of(plan_->types.begin(), plan_->types.end(), hasAction)) return;
    const std::function<void(Agent&)> announce = [&](Agent& agent) {
        if (!agent.alive() || agent.ending_) return;
        agent.ending_ = true;
        runOwn(planOf(agent).onDestroy, agent);
        for (const AgentPlan::Member& member : planOf(agent).members) {
            for (const Value& inner : agentsOf(agent, member)) announce(*inner.pointer<Agent>());
        }
    };
    announce(top);
    std::vector<Value> unplaced;
    forEachCell(
        [&unplaced](Agent& agent) {
            if (agent.assembled_ && agent.place_ == nullptr) unplaced.emplace_back(&agent);
        },
        plan_->plain);
    for (const Value& agent : unplaced) announce(*agent.pointer<Agent>());
}

void AgentTree::doom(Agent& agent) {
    agent.retain();
    doomed_.push_back(&agent);
    context_->defer(undertaker_.task, Phase::Refill);
}

/// Runs between actions, so no script or block is still at work on what it takes apart.
void AgentTree::bury() {
    for (std::size_t at = 0; at < doomed_.size(); ++at) {  // NOLINT(modernize-loop-convert): it grows meanwhile
        Agent& agent = *doomed_[at];
        if (agent.ending_) dismantle(agent);
        if (agent.references_ == 1 && agent.alive()) {
            StandIn standIn(agent);
            context_->step(standIn);
            end(agent, Agent::Life::Removed);
        }
        if (--agent.references_ != 0) continue;
        if (agent.parent_ != nullptr) std::exchange(agent.parent_, nullptr)->release();
        recycle(agent, poolOf(planOf(agent)));
    }
    doomed_.clear();
}

void AgentTree::dismantle(Agent& agent) {
    agent.ending_ = false;
    if (Holder* holder = agent.stay.holder) holder->answerFor([&] { holder->withdraw(agent); });
    agent.attachments.forEach([&agent](Attachment& attachment) { attachment.destroyed(agent); });
    agent.attachments.clear(context_->memory());
    agent.stay.notes.clear(context_->memory());
    if (agent.assembled_) {
        forEachOwnBlock(agent, [this](Block& block) {
            block.answerFor([&block] { block.dismantle(); });
            if (onDismantle) onDismantle(block);
        });
        // Values may still refer to a block, so a bare one stays in its place and tells them that it is gone.
        forEachOwnBlock(agent, [&agent](Block& block) {
            const BlockSpec& spec = block.specAs();
            block.shutDown();
            block.~Block();
            (new (&block) Block)->install(spec, agent);
        });
        agent.assembled_ = false;
    }
    const std::size_t kept = agent.life_ == Agent::Life::Retired ? agent.type().values : 0;
    for (std::size_t at = kept; at < agent.type().slots.size(); ++at) agent.slot(at) = {};
    agent.suspensions_ = 0;
    agent.leaveFlow();
}

void AgentTree::forEachBlock(Agent& top, const std::function<void(Block&)>& visit) {
    const std::function<void(Agent&)> walk = [&](Agent& agent) {
        if (!agent.assembled_) return;
        for (const AgentPlan::Member& member : planOf(agent).members) {
            if (member.spec != nullptr) {
                visit(agent.at<Block>(member.offset));
            } else if (const Value& inner = agent.slot(member.slot); inner.isNull()) {
                continue;
            } else if (member.inPopulation) {
                inner.pointer<Population>()->forEach(std::cref(walk));
            } else {
                walk(*inner.pointer<Agent>());
            }
        }
    };
    walk(top);
    constexpr std::size_t plainAndTop = 2;
    if (plan_->types.size() == plainAndTop) return;
    forEachCell(
        [&](Agent& agent) {
            if (agent.place_ == nullptr && &agent != &top) walk(agent);
        },
        plan_->plain);
}

}  // namespace weir
