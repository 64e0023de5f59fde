#include "host/tables/table_store.hpp"

#include "host/support/files.hpp"
#include "host/support/limits.hpp"
#include "host/tables/cells.hpp"

namespace weir {
namespace {

std::string identityOf(const TableSource& source) {
    return concat(source.file, "\n", source.sheet, "\n", source.dateFormat, "\n", source.decimal, "\n",
                  source.encoding);
}

template <class Read>
auto naming(const TableSource& source, Read read) {
    try {
        return read();
    } catch (const Refusal&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(concat(source.file, ": ", error.what()));
    }
}

}  // namespace

std::string TableStore::bytesOf(const TableSource& source) {
    const std::filesystem::path file = folder_ / source.file;
    // A pipe or a device could keep the reader waiting for ever.
    if (std::error_code error; exists(file, error) && !is_regular_file(file, error))
        throw std::runtime_error("it is no file");
    std::string bytes = readFile(file, limits::tableBytes);
    files_[file] = std::hash<std::string>()(bytes);
    return bytes;
}

const Table& TableStore::read(const TableSource& source, const std::vector<ColumnRequest>& requests,
                              const Calendar& calendar) {
    const std::lock_guard lock(mutex_);
    std::string identity = identityOf(source);
    for (const ColumnRequest& request : requests) {
        identity += concat("\n", request.name, static_cast<int>(request.content), request.required);
    }
    if (const auto known = tables_.find(identity); known != tables_.end()) return known->second;
    Table table = naming(source, [&] {
        RawTable raw = readRawTable(bytesOf(source), source, requests);
        CellReader cells(raw, source, calendar, constants_);
        Table typed;
        for (std::size_t at = 0; at < requests.size(); ++at) {
            typed.columns.push_back(cells.read(raw.columns[at], requests[at].content, requests[at].required));
        }
        typed.rowNumbers = std::move(raw.rowNumbers);
        return typed;
    });
    return tables_[identity] = std::move(table);
}

const TableInfo& TableStore::readWhole(const TableSource& source, const Calendar& calendar) {
    const std::lock_guard lock(mutex_);
    if (const auto known = wholeTables_.find(identityOf(source)); known != wholeTables_.end()) return known->second;
    TableInfo table = naming(source, [&] {
        const RawTable raw = readRawTable(bytesOf(source), source, {});
        CellReader cells(raw, source, calendar, constants_);
        TableInfo info{.name = source.file, .rows = raw.rowNumbers.size()};
        for (const RawColumn& column : raw.columns) {
            TableInfo::Column& added = info.columns.emplace_back(TableInfo::Column{column.name});
            try {
                Table::Column typed = cells.read(column, cells.guess(column), false);
                added.type = Type::of(typed.kind);
                for (Value& cell : typed.cells) {
                    if (cell.isNull() && typed.kind == Kind::Text) cell = constants_.text("");
                    added.type.nullable = added.type.nullable || cell.isNull();
                }
                added.cells = constants_.list(std::move(typed.cells));
            } catch (const std::runtime_error& error) {
                added.fault = concat(source.file, ": ", error.what());
            }
        }
        std::vector<Value> indices(info.rows);
        for (std::size_t row = 0; row < info.rows; ++row) indices[row] = row;
        info.rowIndices = constants_.list(std::move(indices));
        return info;
    });
    return wholeTables_[identityOf(source)] = std::move(table);
}

std::map<std::filesystem::path, Key> TableStore::files() const {
    const std::lock_guard lock(mutex_);
    return files_;
}

}  // namespace weir
