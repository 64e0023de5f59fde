#include <numeric>
#include <span>

#include "topologies.hpp"
#include "weir/plugin.hpp"
#include "weir/population.hpp"

namespace weir::network {
namespace {

enum class Topology : std::uint8_t { Random, Ring, SmallWorld, ScaleFree };

struct LinkTable : TableSource {
    std::string from = "from";
    std::string to = "to";

    static void declare(Fields<LinkTable>& d) {
        TableSource::declare(d);
        d.parameter("from", &LinkTable::from, "The column with the index of one end; \"from\" by default.");
        d.parameter("to", &LinkTable::to, "The column with that of the other; \"to\" by default.");
    }
};

struct NetworkSpec : BlockSpec {
    PopulationRef population;
    Topology topology = Topology::Random;
    Expr<double> degree;
    Expr<double> rewiring;
    LinkTable table;
    Edges edges;

    void check(Checker& checker) override {
        if (!checker.exactlyOneOf({"degree", "table"})) return;
        if (degree.isConstant() && degree && topology != Topology::Random &&
            std::fmod(degree.constant.number(), 2) != 0) {
            checker.fault("degree", "for this topology it must be even");
        }
        const Table* read = degree ? nullptr : checker.readTable(table, {{table.from}, {table.to}});
        for (std::size_t row = 0; read != nullptr && row < read->rowNumbers.size(); ++row) {
            const double from = read->columns[0].cells[row].number();
            const double to = read->columns[1].cells[row].number();
            const auto isIndex = [](double end) { return end >= 0 && end < 4e9 && end == std::floor(end); };
            if (!isIndex(from) || !isIndex(to) || from == to) {
                return checker.fault("table", concat(table.file, ": row ", read->rowNumbers[row], ": ", from, " and ",
                                                     to, " are not the indices of two members"));
            }
            edges.emplace_back(static_cast<Node>(std::min(from, to)), static_cast<Node>(std::max(from, to)));
        }
        std::sort(edges.begin(), edges.end());
        edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    }
};

class Network final : public Block {
public:
    using Spec = NetworkSpec;

    static void declare(Declaration<Network>& d) {
        d.parameter("population", &Spec::population, "Its members at the start are linked; later ones have no links.")
            .required()
            .atStart();
        d.parameter("degree", &Spec::degree, "The mean number of neighbours; even, unless the topology is RANDOM.")
            .atLeast(0)
            .finite()
            .atStart();
        d.parameter("topology", &Spec::topology, "How the links are made.")
            .oneOf({"RANDOM", "RING", "SMALL_WORLD", "SCALE_FREE"})
            .onlyWith("degree");
        d.parameter("rewiring", &Spec::rewiring, "The chance that a link of the ring leads to a random member instead.")
            .onlyWith("topology", {"SMALL_WORLD"})
            .byDefault(0.1)
            .atLeast(0)
            .atMost(1)
            .atStart();
        d.parameter("table", &Spec::table, "A row for each link, with the indices of its two ends, from 0.");
        d.function<&Network::neighbors>("neighbors", {"agent"}, "A member's neighbours.")
            .returnsListOf(Kind::Agent)
            .returnsTypeOf("population");
        d.function<&Network::randomNeighbor>("randomNeighbor", {"agent"}, "One of them, or null if it has none.")
            .draws()
            .returnsTypeOf("population");
    }

    [[nodiscard]] Value neighbors(Agent& agent) const {
        context().read(population().changes);
        std::vector<Value> found;
        for (const Node node : linksOf(agent)) {
            if (isPresent(node)) found.push_back(members_[node]);
        }
        return List::of(std::move(found));
    }

    Agent* randomNeighbor(Agent& agent) {
        const std::span<const Node> links = linksOf(agent);
        for (std::size_t attempt = 0; !links.empty(); ++attempt) {
            const Node node = links[random_.below(links.size())];
            if (isPresent(node)) return members_[node].pointer<Agent>();
            if (attempt == 0 && std::none_of(links.begin(), links.end(), [this](Node each) { return isPresent(each); }))
                break;
        }
        return nullptr;
    }

private:
    static constexpr double mostLinks = 500'000'000;

    [[nodiscard]] Population& population() const { return *population_.pointer<Population>(); }
    [[nodiscard]] bool isPresent(Node node) const {
        return !members_[node].isNull() && members_[node].pointer<Agent>()->alive();
    }

    [[nodiscard]] std::span<const Node> linksOf(const Agent& agent) const {
        if (agent.place() != &population().place() || agent.parent() != &population().owner()) {
            fail(agent.path(), " is not in ", population().place().name);
        }
        if (agent.index() >= members_.size()) return {};
        return std::span(neighbors_)
            .subspan(starts_[agent.index()], starts_[agent.index() + 1] - starts_[agent.index()]);
    }

    void prepare() override {
        random_ = Random(streamKey("neighbours"));
        population_ = specAs<Spec>().population(*this);
        if (population_.isNull()) fail("its population does not exist");
        members_.reserve(population().size());
        population().forEach([this](Agent& member) {
            members_.resize(member.index());
            members_.emplace_back(&member);
        });
        index(specAs<Spec>().degree ? generate() : specAs<Spec>().edges);
    }

    [[nodiscard]] Edges generate() const {
        const auto& spec = specAs<Spec>();
        Random random(streamKey("links"));
        const auto nodes = static_cast<Node>(members_.size());
        const double degree = spec.degree(*this);
        if (std::min<double>(degree, nodes) * nodes / 2 > mostLinks) fail("it would have over ", mostLinks, " links");
        if (spec.topology == Topology::Random) return randomGraph(nodes, degree, random);
        if (std::fmod(degree, 2) != 0) fail("for this topology the degree must be even, but it is ", degree);
        const auto half = static_cast<Node>(std::min<double>(degree / 2, nodes));
        if (spec.topology == Topology::ScaleFree) return scaleFree(nodes, half, random);
        return smallWorld(nodes, half, spec.topology == Topology::Ring ? 0 : spec.rewiring(*this), random);
    }

    void index(const Edges& edges) {
        starts_.assign(members_.size() + 1, 0);
        for (const auto& [from, to] : edges) {
            if (std::max(from, to) >= members_.size())
                fail("it links index ", std::max(from, to), ", but the population has ", members_.size(), " members");
            ++starts_[from];
            ++starts_[to];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        neighbors_.resize(2 * edges.size());
        for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
            neighbors_[--starts_[edge->first]] = edge->second;
            neighbors_[--starts_[edge->second]] = edge->first;
        }
    }

    Value population_;
    std::vector<Value> members_;  ///< By index.
    std::vector<std::uint32_t> starts_;
    std::vector<Node> neighbors_;
    Random random_;
};

}  // namespace
}  // namespace weir::network

WEIR_PLUGIN(registry) {
    registry.block<weir::network::Network>("Network", "Links the members of a population to their neighbours.");
}
