// A temporary folder, in which a test can write files and run the program.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "weir/error.hpp"

namespace weir::test {

inline std::string contentOf(const std::filesystem::path& file) {
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return content.str();
}

inline const std::filesystem::path sourceFolder = WEIR_SOURCE_DIR;

class Folder {
public:
    struct Outcome {
        int status;
        std::string out;
        std::string err;
    };

    Folder() {
        std::string pattern = std::filesystem::temp_directory_path() / "weir-test-XXXXXX";
        path = mkdtemp(pattern.data());
    }
    Folder(const Folder&) = delete;
    ~Folder() { std::filesystem::remove_all(path); }

    void write(const std::string& name, const std::string& content) const {
        std::ofstream(path / name, std::ios::binary) << content;
    }
    void writeModel(const std::string& members) const { write("model.json", R"({"weir": 1, )" + members + "}"); }
    [[nodiscard]] std::string read(const std::string& name) const { return contentOf(path / name); }
    [[nodiscard]] bool has(const std::string& name) const { return exists(path / name); }

    /// A shell command, in this folder and with `weir` on the path.
    Outcome run(const std::string& command) const {
        write(".command", concat("cd '", path.string(), "'; PATH='" WEIR_BIN_DIR "':$PATH\n(", command,
                                 "\n) >.out 2>.err </dev/null"));
        const int status = std::system(concat("bash '", (path / ".command").string(), "'").c_str());
        return {WEXITSTATUS(status), read(".out"), read(".err")};
    }

    std::filesystem::path path;
};

}  // namespace weir::test
