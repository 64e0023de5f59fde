#include "weir/model.hpp"

#include "host/model/flow_checks.hpp"
#include "host/model/json_reader.hpp"
#include "host/model/model_loader.hpp"
#include "host/support/files.hpp"
#include "host/support/limits.hpp"
#include "host/tables/table_store.hpp"
#include "kernel/run.hpp"

namespace weir {

ModelSource::ModelSource(Data description, const std::filesystem::path& file)
    : data_(std::make_shared<const Data>(std::move(description))),
      text_(std::make_shared<const std::string>()),
      file_(file.string()),
      tables_(std::make_shared<TableStore>(file.parent_path())) {}

ModelSource ModelSource::fromText(std::string text, const std::filesystem::path& file) {
    ModelSource source(readJson(text, file.string()), file);
    source.text_ = std::make_shared<const std::string>(std::move(text));
    return source;
}

ModelSource ModelSource::fromFile(const std::filesystem::path& file) {
    return fromText(readFile(file, limits::modelBytes), file);
}

Model::Model(std::shared_ptr<const Catalog> catalog, const ModelSource& source, const Overrides& overrides)
    : loaded_(std::make_shared<LoadedModel>(std::move(catalog), source)) {
    loadModel(*loaded_, overrides);
}

void Model::checkWiring() const {
    Engine idle(nullptr, {});
    Signals signals;
    std::atomic<bool> interrupt = false;
    Faults faults(loaded_->source.file());
    Run run(*loaded_, loaded_->settings, idle, signals, interrupt);
    try {
        run.enter();
        StandIn(run.top()).answerFor([&run] { run.build(); });
        checkBuiltFlowchart(*loaded_, run, faults);
    } catch (const RunError& error) {
        faults.add(faultOf(error));
    }
    faults.throwIfAny();
}

std::shared_ptr<const Plan> Model::plan() const { return loaded_; }
const RunSettings& Model::settings() const { return loaded_->settings; }
const std::string& Model::name() const { return loaded_->name; }
const std::string& Model::timeUnit() const { return loaded_->timeUnit; }

}  // namespace weir
