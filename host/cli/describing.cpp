// The commands that run nothing, and what all commands share.
#include "host/cli/commands.hpp"
#include "host/cli/terminal.hpp"
#include "host/describe/describe.hpp"
#include "host/support/text.hpp"

namespace weir::cli {

std::shared_ptr<const Catalog> openCatalog(const Options& options) {
    auto catalog = std::make_shared<const Catalog>(options.plugins);
    for (const std::string& problem : catalog->problems()) writeErr(concat("warning: ", problem, "\n"));
    return catalog;
}

Subject openSubject(const Options& options) {
    Overrides overrides{{}, options.seed, options.stopTime};
    for (const std::string& text : options.sets) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos) throw Refusal(concat("--set ", inQuotes(text), ": expected NAME=VALUE"));
        overrides.parameters.emplace_back(trimmed(text.substr(0, equals)), text.substr(equals + 1));
    }
    return {openCatalog(options), ModelSource::fromFile(options.model), overrides};
}

int checkModel(const Options& options) {
    const Subject subject = openSubject(options);
    Model(subject.catalog, subject.source, subject.overrides).checkWiring();
    writeOut(options.model + ": no faults found\n");
    return success;
}

int describeBlocks(const Options& options) {
    const std::shared_ptr<const Catalog> catalog = openCatalog(options);
    if (options.json) {
        JsonWriter json(4);
        writeDescription(json, *catalog, options.name);
        writeOut(json.text + "\n");
    } else {
        writeOut(options.markdown       ? referencePage(*catalog)
                 : options.name.empty() ? listTypes(*catalog)
                                        : describeType(*catalog, options.name));
    }
    return success;
}

int printSchema(const Options& options) {
    JsonWriter json(4);
    writeSchema(json, *openCatalog(options));
    writeOut(json.text + "\n");
    return success;
}

}  // namespace weir::cli
