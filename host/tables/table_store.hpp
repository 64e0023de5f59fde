// The tables of one model file. Each is read once, however many scenarios use it.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "host/script/program.hpp"
#include "host/support/dates.hpp"
#include "weir/table.hpp"

namespace weir {

/// Any thread may call it. Faults are thrown as std::runtime_error, and name the file.
class TableStore {
public:
    explicit TableStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

    const Table& read(const TableSource& source, const std::vector<ColumnRequest>& requests, const Calendar& calendar);

    /// Every column, each of the type that its cells suggest. A bad cell spoils only its own column.
    const TableInfo& readWhole(const TableSource& source, const Calendar& calendar);

    /// The files read so far, with a digest of the content of each.
    [[nodiscard]] std::map<std::filesystem::path, Key> files() const;

private:
    std::string bytesOf(const TableSource& source);

    std::filesystem::path folder_;
    mutable std::mutex mutex_;
    Constants constants_;
    std::map<std::string, Table> tables_;
    std::map<std::string, TableInfo> wholeTables_;
    std::map<std::filesystem::path, Key> files_;
};

}  // namespace weir
