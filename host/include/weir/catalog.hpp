// Everything that plugins offer: block types, agent types and script functions.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "weir/plugin.hpp"

namespace weir {

class Catalog : Pinned {
public:
    struct Plugin {
        std::string origin;  ///< Its file.
        Registry registry;
    };

    /// What one name stands for. A name that two plugins claim has a conflict, and no model can use it.
    struct Entry {
        const Plugin* plugin = nullptr;
        const BlockType* block = nullptr;
        const Registry::AgentDefinition* agent = nullptr;
        std::vector<const Function*> functions;
        std::string conflict;
    };
    using Entries = std::map<std::string, Entry, std::less<>>;

    /// Loads Weir's own plugins, then those in `places` and in WEIR_PLUGIN_PATH. A place is a folder or one file.
    /// Plugins stay loaded for the life of the process.
    explicit Catalog(const std::vector<std::filesystem::path>& places = {});

    /// Adds what the program itself declares, as if it were a plugin. Null if it is at fault; see problems().
    const Plugin* add(const std::string& origin, void (*declare)(Registry&));

    [[nodiscard]] const Entries& types() const { return types_; }
    [[nodiscard]] const Entries& functions() const { return functions_; }
    [[nodiscard]] const Entries& properties() const { return properties_; }
    [[nodiscard]] const std::deque<Plugin>& plugins() const { return plugins_; }
    [[nodiscard]] const std::vector<std::filesystem::path>& places() const { return places_; }
    /// Files that were left out and names in conflict, each with its path and the remedy.
    [[nodiscard]] const std::vector<std::string>& problems() const { return problems_; }

private:
    void search(const std::filesystem::path& place);
    Entry* claim(Entries& entries, const std::string& name, const Plugin& plugin, bool overloads);

    std::deque<Plugin> plugins_;
    Entries types_;
    Entries functions_;
    Entries properties_;
    std::vector<std::filesystem::path> places_;
    std::vector<std::filesystem::path> files_;
    std::vector<std::string> problems_;
};

}  // namespace weir
