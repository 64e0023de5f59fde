// weir plugin new and weir plugin check.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "host/cli/commands.hpp"
#include "host/cli/terminal.hpp"
#include "host/conformance/conformance.hpp"
#include "host/scaffold/scaffold.hpp"

namespace weir::cli {
namespace {

/// In a process of its own, so that a crash or a hang is one more finding. Returns whether it passed.
bool driveApart(const std::shared_ptr<const Catalog>& catalog, const std::string& type) {
    constexpr unsigned patienceSeconds = 60;
    flushOut();
    const pid_t child = fork();
    if (child == 0) {
        alarm(patienceSeconds);
        const Verdict verdict = drive(catalog, type);
        writeOut(concat(type, ": ",
                        std::array{"", "not driven, as ", "FAILED: "}[static_cast<std::size_t>(verdict.form)],
                        verdict.text, "\n"));
        flushOut();
        _exit(verdict.form == Verdict::Form::Failed ? runFailed : success);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (WIFEXITED(status)) return WEXITSTATUS(status) == success;
    writeOut(concat(
        type, ": FAILED: it ",
        WTERMSIG(status) == SIGALRM ? "did not end" : concat("crashed (", sigdescr_np(WTERMSIG(status)), ")"), "\n"));
    return false;
}

}  // namespace

int createPlugin(const Options& options) {
    const std::string type = writeScaffold(options.name, *openCatalog(options));
    writeOut(concat("Wrote the block ", type, " in ", options.name,
                    ". In that folder:\n\n  cmake -B build && cmake --build build\n",
                    "  weir run example.json --plugins build\n  ctest --test-dir build\n"));
    return success;
}

int checkPlugin(const Options& options) {
    if (!std::filesystem::is_regular_file(options.name)) throw Refusal(options.name + ": there is no such file");
    std::vector<std::filesystem::path> places = options.plugins;
    places.emplace_back(options.name);
    const auto catalog = std::make_shared<const Catalog>(places);
    for (const std::string& problem : catalog->problems()) writeErr(problem + "\n");
    const auto plugin =
        std::find_if(catalog->plugins().begin(), catalog->plugins().end(), [&](const Catalog::Plugin& each) {
            std::error_code builtIn;
            return std::filesystem::equivalent(each.origin, options.name, builtIn);
        });
    const auto isOurs = [&](const std::string& problem) { return problem.find(plugin->origin) != std::string::npos; };
    if (plugin == catalog->plugins().end() ||
        std::any_of(catalog->problems().begin(), catalog->problems().end(), isOurs))
        return refused;

    bool sound = true;
    for (const std::string& name : undocumented(plugin->registry))
        sound = (writeOut(name + ": FAILED: it has no line of help\n"), false);
    for (const BlockType& type : plugin->registry.blocks) sound = driveApart(catalog, type.name) && sound;
    for (const auto& type : plugin->registry.agentTypes) sound = driveApart(catalog, type.name) && sound;
    return sound ? success : runFailed;
}

}  // namespace weir::cli
