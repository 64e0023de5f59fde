#include "weir/catalog.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "host/loading/declaration_checks.hpp"
#include "host/loading/shared_library.hpp"
#include "host/script/library.hpp"
#include "host/support/files.hpp"
#include "weir/refusal.hpp"

namespace weir {

Catalog::Catalog(const std::vector<std::filesystem::path>& places) {
    add("the script language", [](Registry& registry) {
        declareMathematics(registry);
        declareDistributions(registry);
    });
    search(libraryFolder() / "weir" / "plugins");
    for (const std::filesystem::path& place : places) {
        if (!std::filesystem::exists(place)) throw Refusal(place.string() + ": there is no such folder of plugins");
        search(place);
    }
    const char* path = std::getenv("WEIR_PLUGIN_PATH");  // NOLINT(concurrency-mt-unsafe): Weir never sets one
    std::istringstream entries(path != nullptr ? path : "");
    for (std::string entry; std::getline(entries, entry, ':');) {
        // Elsewhere an empty entry means the working folder, from which no code must load unasked.
        if (!entry.empty()) search(entry);
    }
}

void Catalog::search(const std::filesystem::path& place) {
    namespace fs = std::filesystem;
    places_.push_back(fs::absolute(place).lexically_normal());
    std::vector<fs::path> found;
    std::error_code error;
    if (fs::is_regular_file(place, error)) {
        found.push_back(places_.back());
    } else {
        for (const fs::directory_entry& entry : fs::directory_iterator(places_.back(), error)) {
            if (entry.path().extension() == ".so") found.push_back(entry.path());
        }
        if (error) problems_.push_back(concat(place.string(), ": cannot look for plugins here: ", error.message()));
    }
    std::sort(found.begin(), found.end());
    for (const fs::path& file : found) {
        try {
            if (!fs::is_regular_file(file)) throw std::runtime_error("it is no file. Move it away.");
            const fs::path real = fs::canonical(file);
            if (std::find(files_.begin(), files_.end(), real) != files_.end()) continue;
            files_.push_back(real);
            add(file.string(), openPlugin(real).declare);
        } catch (const std::runtime_error& problem) {
            problems_.push_back(concat(file.string(), ": left out, because ", problem.what()));
        }
    }
}

const Catalog::Plugin* Catalog::add(const std::string& origin, void (*declare)(Registry&)) {
    Plugin& plugin = plugins_.emplace_back();
    plugin.origin = origin;
    std::vector<std::string> faults;
    try {
        declare(plugin.registry);
        faults = faultsInDeclarations(plugin.registry);
    } catch (const std::exception& error) {
        faults.push_back(concat("its registration threw: ", error.what()));
    } catch (...) {
        faults.emplace_back("its registration threw");
    }
    for (const std::string& fault : faults) {
        problems_.push_back(concat(origin, ": left out, because ", fault, ". Mend its source and rebuild it."));
    }
    if (!faults.empty()) return plugins_.pop_back(), nullptr;

    for (const BlockType& type : plugin.registry.blocks) {
        if (Entry* entry = claim(types_, type.name, plugin, false)) entry->block = &type;
    }
    for (const auto& type : plugin.registry.agentTypes) {
        if (Entry* entry = claim(types_, type.name, plugin, false)) entry->agent = &type;
    }
    for (const Function& function : plugin.registry.functions) {
        // A plugin's function hides one of the language's, so that a new built-in never breaks a plugin.
        const auto old = functions_.find(function.name);
        if (old != functions_.end() && old->second.plugin == &plugins_.front() && &plugin != &plugins_.front()) {
            problems_.push_back(concat(origin, ": its function ", function.name, " hides the built-in one."));
            functions_.erase(old);
        }
        if (Entry* entry = claim(functions_, function.name, plugin, true)) entry->functions.push_back(&function);
    }
    for (const Function& property : plugin.registry.properties) {
        if (Entry* entry = claim(properties_, property.name, plugin, false)) entry->functions.push_back(&property);
    }
    return &plugin;
}

Catalog::Entry* Catalog::claim(Entries& entries, const std::string& name, const Plugin& plugin, bool overloads) {
    Entry& entry = entries[name];
    if (entry.plugin == nullptr)
        entry.plugin = &plugin;
    else if (entry.plugin != &plugin || !overloads) {
        entry.conflict = concat(plugin.origin, " repeats the name ", name, ", which ", entry.plugin->origin,
                                " has already. Rename one, or move it away.");
        problems_.push_back(entry.conflict);
        return nullptr;
    }
    return &entry;
}

}  // namespace weir
