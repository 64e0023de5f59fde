// The one symbol that a plugin exports, and what it can register.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "weir/declaration.hpp"

namespace weir {

/// Raised with every change to these headers that a compiled plugin could notice.
inline constexpr std::uint32_t apiVersion = 2;

/// The C++ library whose strings and containers cross the boundary.
inline constexpr std::array<char, 28> libraryAbi {
#if defined(_LIBCPP_VERSION)
    "libc++"
#elif defined(_GLIBCXX_DEBUG)
    "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
    "libstdc++"
#else
    "libstdc++ with the old ABI"
#endif
};

/// What one plugin offers.
class Registry {
public:
    /// An agent type, in the shape that a model gives under "agentTypes".
    struct AgentDefinition {
        std::string name;
        std::string help;
        Data description;
    };

    template <std::derived_from<Block> B>
    void block(std::string name, std::string help) {
        BlockType& type = blocks.emplace_back();
        type.name = std::move(name);
        type.help = std::move(help);
        type.bytes = sizeof(B);
        type.alignment = alignof(B);
        static_assert(alignof(B) <= alignof(std::max_align_t));
        type.makeSpec = []() -> std::unique_ptr<BlockSpec> { return std::make_unique<typename B::Spec>(); };
        type.construct = [](void* memory) -> Block* { return new (memory) B(); };
        Declaration<B> declaration(type);
        B::declare(declaration);
    }

    /// A pure function for scripts or, if it takes a `Random&` first, a distribution. Functions of one name differ in
    /// the names of their arguments. It reports bad arguments with fail().
    template <auto Free>
    Function& function(std::string name, const std::vector<std::string>& arguments, std::string help) {
        return functions.emplace_back(detail::describeFree<Free>(Free, std::move(name), arguments, std::move(help)));
    }

    /// A function of an `Agent&` that scripts read as a member of any agent, such as `agent.contents`.
    template <auto Free>
    Function& property(std::string name, std::string help) {
        return properties.emplace_back(
            detail::describeFree<Free>(Free, std::move(name), std::vector<std::string>{"agent"}, std::move(help)));
    }

    /// See AgentBuilder.
    void agentType(std::string name, std::string help, Data description) {
        agentTypes.push_back({std::move(name), std::move(help), std::move(description)});
    }

    std::deque<BlockType> blocks;
    std::deque<Function> functions;
    std::deque<Function> properties;
    std::deque<AgentDefinition> agentTypes;
};

/// Plain data, which the host compares before it calls anything. The first member stays first in every version.
struct PluginEntry {
    std::uint32_t apiVersion;
    std::array<char, 28> libraryAbi;
    void (*declare)(Registry&);
};

}  // namespace weir

/// Once in each plugin: `WEIR_PLUGIN(registry) { registry.block<Oven>("Oven", "Bakes."); }`
#define WEIR_PLUGIN(registry)                                                                                         \
    static void declareWeirPlugin(weir::Registry&);                                                                   \
    extern "C" [[gnu::visibility("default")]] const weir::PluginEntry weir_plugin{weir::apiVersion, weir::libraryAbi, \
                                                                                  declareWeirPlugin};                 \
    static void declareWeirPlugin(weir::Registry&(registry))
