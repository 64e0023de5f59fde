// A model: read from a file or built in C++, checked, and ready for any number of runs.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/catalog.hpp"
#include "weir/engine.hpp"
#include "weir/refusal.hpp"

namespace weir {

struct LoadedModel;
class TableStore;

/// A model's description, before it is checked. Copies share it, and the tables that have been read for it.
class ModelSource {
public:
    /// These two throw a Refusal for what is not JSON. Tables are looked for beside `file`.
    static ModelSource fromFile(const std::filesystem::path& file);
    static ModelSource fromText(std::string text, const std::filesystem::path& file = "model.json");
    /// From a ModelBuilder.
    ModelSource(Data description, const std::filesystem::path& file = "model");

    [[nodiscard]] const Data& data() const { return *data_; }
    [[nodiscard]] const std::string& text() const { return *text_; }
    [[nodiscard]] const std::string& file() const { return file_; }
    [[nodiscard]] TableStore& tables() const { return *tables_; }

private:
    std::shared_ptr<const Data> data_;
    std::shared_ptr<const std::string> text_;
    std::string file_;
    std::shared_ptr<TableStore> tables_;
};

/// NAME=VALUE, with the value as it would be typed after --set.
using Assignments = std::vector<std::pair<std::string, std::string>>;

struct Overrides {
    Assignments parameters;  ///< Of two for one name, the later counts.
    std::optional<std::uint64_t> seed;
    std::optional<double> stopTime;
};

/// Copies share one plan, which several threads may run at once.
class Model {
public:
    /// Throws a Refusal with every fault that can be found without building the agents.
    Model(std::shared_ptr<const Catalog> catalog, const ModelSource& source, const Overrides& overrides = {});

    /// Builds and wires the agents once, runs nothing, and throws a Refusal for what that shows.
    void checkWiring() const;

    [[nodiscard]] std::shared_ptr<const Plan> plan() const;
    /// The model's own seed, stop time and so on, for the first replication.
    [[nodiscard]] const RunSettings& settings() const;
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::string& timeUnit() const;

    /// For Weir's own use.
    [[nodiscard]] LoadedModel& loaded() const { return *loaded_; }

private:
    std::shared_ptr<LoadedModel> loaded_;
};

}  // namespace weir
