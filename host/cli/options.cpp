#include "host/cli/options.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

#include "host/cli/commands.hpp"
#include "host/support/limits.hpp"
#include "host/support/text.hpp"

namespace weir::cli {
namespace {

/// Declares one command's options. Numbers are read here, since CLI11 takes 010 for 8 and follows the locale.
class CommandOptions {
public:
    CommandOptions(CLI::App& command, Options& options) : command_(command), options_(options) {}

    template <class Target>
    CLI::Option* whole(const std::string& name, Target& target, std::uint64_t least, std::uint64_t most,
                       const std::string& help) {
        const auto read = [&target, name, least, most](const std::string& text) {
            std::uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
                throw CLI::ValidationError(name, concat("expected a whole number from ", least, " to ",
                                                        std::to_string(most), ", but found ", inQuotes(text)));
            }
            target = value;
        };
        return command_.add_option_function<std::string>(name, read, help)->type_name("N");
    }

    CLI::Option* number(const std::string& name, std::optional<double>& target, bool mayBeZero,
                        const std::string& help) {
        const auto read = [&target, name, mayBeZero](const std::string& text) {
            target = parseNumber(text);
            if (!target || *target < 0 || (*target == 0 && !mayBeZero)) {
                throw CLI::ValidationError(name, concat("expected a number ", mayBeZero ? "of at least 0" : "above 0",
                                                        ", but found ", inQuotes(text)));
            }
        };
        return command_.add_option_function<std::string>(name, read, help);
    }

    template <class T>
    CLI::Option* repeated(const std::string& name, std::vector<T>& target, const std::string& form,
                          const std::string& help) {
        const auto add = [&target](const std::string& text) { target.emplace_back(text); };
        return command_.add_option_function<std::string>(name, add, help)->type_name(form)->trigger_on_parse();
    }

    CommandOptions& plugins() {
        repeated("--plugins", options_.plugins, "DIR", "Also loads the plugins in this folder");
        return *this;
    }

    CommandOptions& model() {
        command_.add_option("model", options_.model, "The model file")->required()->type_name("FILE");
        repeated("--set", options_.sets, "NAME=VALUE", "Changes a parameter");
        whole("--seed", options_.seed, 0, (std::uint64_t{1} << 53U) - 1, "Changes the seed");
        number("--stop-time", options_.stopTime, true, "Changes the stop time")->type_name("TIME");
        return plugins();
    }

    CommandOptions& pacing() {
        number("--real-time", options_.realTime, false, "Paces the run, at so many units of model time a second")
            ->type_name("SCALE");
        return *this;
    }

    CommandOptions& study() {
        whole("--replications", options_.replications, 1, limits::runs, "How many runs of each scenario");
        whole("--threads", options_.threads, 1, 1024, "How many at once; by default, one for each core");
        command_.add_flag("--mpi", options_.mpi, "Hands out the runs to the ranks of mpirun");
        command_.add_option("--out", options_.out, "Writes the results: JSON, or a row for each run to FILE.csv")
            ->type_name("FILE");
        command_
            .add_flag("--resume", options_.resume, "Goes on from the runs that an earlier try with this --out finished")
            ->needs("--out");
        command_.add_option("--report", options_.report, "Writes a report as one HTML file")->type_name("FILE");
        command_.add_option("--log", options_.log, "Writes a row for each visit to a block: CSV, or XES to FILE.xes")
            ->type_name("FILE")
            ->excludes("--resume");
        command_.add_flag("--trace", options_.trace, "Tells of each event and move, on standard error");
        command_.add_flag("--quiet", options_.quiet, "Standard output holds only what the model prints");
        return model();
    }

    CommandOptions& precision() {
        const auto read = [&options = options_](const std::string& text) {
            const bool percent = text.ends_with('%');
            const std::optional<double> value = parseNumber(trimmed(text.substr(0, text.size() - (percent ? 1 : 0))));
            options.precision = value.value_or(0) / (percent ? 100 : 1);
            if (!(options.precision > 0 && options.precision < 1)) {
                throw CLI::ValidationError("--precision",
                                           concat("expected a share such as 2% or 0.02, but found ", inQuotes(text)));
            }
        };
        command_
            .add_option_function<std::string>(
                "--precision", read, "Adds runs until each output's half-width is within this share of its mean")
            ->type_name("2%");
        whole("--max-replications", options_.maxReplications, 2, limits::runs,
              "Where --precision gives up; 100000 by default")
            ->needs("--precision");
        whole("--replication", options_.replication, 1, std::uint64_t{1} << 40U,
              "Makes only the run of this number, from 1")
            ->excludes("--replications")
            ->excludes("--precision");
        return *this;
    }

    CLI::App* operator->() { return &command_; }

private:
    CLI::App& command_;
    Options& options_;
};

void declareCommands(CLI::App& app, Options& options, Command& chosen) {
    const auto add = [&](CLI::App& parent, const char* name, Command command, const char* help) {
        CLI::App& added = *parent.add_subcommand(name, help);
        added.callback([&chosen, command] { chosen = command; });
        return CommandOptions(added, options);
    };
    add(app, "run", runModel, "Runs a model, and prints its outputs and statistics").study().precision().pacing();
    add(app, "check", checkModel, "Reports every fault that can be found without running").model();
    add(app, "console", openConsole, "Controls the engine, a line at a time").model().pacing();

    CommandOptions view = add(app, "view", viewModel, "Serves a live page of the model").model().pacing();
    view.whole("--port", options.port, 0, 65535, "On 127.0.0.1; by default, any that is free");

    CommandOptions sweep = add(app, "sweep", sweepModel, "Compares scenarios").study().precision();
    sweep.repeated("--vary", options.vary, "NAME=A,B|FROM:TO:STEP",
                   "Values for a parameter; the last --vary changes fastest");
    sweep->add_option("--scenarios", options.scenarios.file, "A CSV or xlsx file with a row for each scenario")
        ->type_name("TABLE");
    sweep->add_option("--sheet", options.scenarios.sheet, "Its sheet")->needs("--scenarios");
    sweep->add_option("--encoding", options.scenarios.encoding, "Its encoding, if not UTF-8")->needs("--scenarios");
    sweep->add_option("--decimal", options.scenarios.decimal, "Its decimal mark, where its cells leave that open")
        ->needs("--scenarios");

    CommandOptions optimize = add(app, "optimize", optimizeModel, "Searches for the best parameters").study();
    optimize
        .repeated("--vary", options.vary, "NAME=A,B|FROM:TO[:STEP]",
                  "Values for a parameter; without a step, any in the range")
        ->required();
    optimize->add_option("--minimize", options.minimize, "The output to make least")->type_name("OUTPUT");
    optimize->add_option("--maximize", options.maximize, "The output to make greatest")
        ->type_name("OUTPUT")
        ->excludes("--minimize");
    optimize.repeated("--require", options.require, "'OUTPUT <= X'", "A limit on an output's mean");
    optimize.whole("--evaluations", options.evaluations, 1, limits::scenarios,
                   "The most points to try; by default 100, and 100 for each --vary");

    CommandOptions blocks = add(app, "blocks", describeBlocks, "Describes the block types").plugins();
    blocks->add_option("type", options.name, "One type or function");
    blocks->add_flag("--json", options.json, "As JSON");
    blocks->add_flag("--markdown", options.markdown, "As a reference page")->excludes("--json")->excludes("type");
    add(app, "schema", printSchema, "Prints a JSON Schema of model files, for editors").plugins();

    CLI::App& plugin = *app.add_subcommand("plugin", "For the authors of blocks")->require_subcommand(1);
    add(plugin, "new", createPlugin, "Writes a folder with a block, its test and an example")
        ->add_option("name", options.name, "The folder, and the plugin")
        ->required();
    add(plugin, "check", checkPlugin, "Checks a plugin's declarations, and puts its flow blocks to the test")
        .plugins()
        ->add_option("file", options.name, "The built plugin")
        ->required();
}

/// CLI11 says what it did not expect, but not what was meant.
std::string hintFor(const CLI::App& app, std::span<char*> words) {
    const CLI::App* command = &app;
    for (const std::string word : words) {
        std::vector<std::string> known;
        for (const CLI::App* inner : command->get_subcommands({})) known.push_back(inner->get_name());
        if (std::find(known.begin(), known.end(), word) != known.end()) {
            command = command->get_subcommand(word);
            continue;
        }
        if (!known.empty())
            return concat(" There is no command ", inQuotes(word), ".", suggestionOrChoices(word, known));
        const std::string name = word.substr(0, word.find('='));
        if (!word.starts_with("--") || command->get_option_no_throw(name) != nullptr) continue;
        for (const CLI::Option* option : command->get_options()) known.push_back(option->get_name());
        return suggestion(name, known);
    }
    return {};
}

}  // namespace

std::pair<Command, int> parseCommandLine(int count, char** words, Options& options) {
    CLI::App app("Weir, a discrete-event simulator.", "weir");
    app.set_version_flag("--version", "weir " WEIR_VERSION);
    app.require_subcommand(1);
    Command chosen = nullptr;
    options.words.assign(words + 1, words + count);
    declareCommands(app, options, chosen);
    try {
        app.parse(count, words);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return {nullptr, app.exit(error)};
        std::cerr << (count == 1 ? app.help()
                                 : concat("weir: ", error.what(), ".",
                                          hintFor(app, std::span(words, static_cast<std::size_t>(count)).subspan(1)),
                                          " See --help.\n"));
        return {nullptr, refused};
    }
    return {chosen, success};
}

}  // namespace weir::cli
