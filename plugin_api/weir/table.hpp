// Tables, as the host hands them to a block.
#pragma once

#include <string>
#include <vector>

#include "weir/parameter.hpp"

namespace weir {

/// The keys that every table parameter has. A block derives from this to add the names of its columns.
struct TableSource : Record {
    std::string file;
    std::string sheet;
    std::string dateFormat;
    std::string decimal;
    std::string encoding;

    template <class R>
    static void declare(Fields<R>& d) {
        d.parameter("file", &TableSource::file, "A CSV or xlsx file, relative to the model file.").required();
        d.parameter("sheet", &TableSource::sheet, "The sheet of an xlsx file; needed if it has several with data.");
        d.parameter("dateFormat", &TableSource::dateFormat, "The order of a date's parts: DMY, MDY or YMD.");
        d.parameter("decimal", &TableSource::decimal, "The decimal mark, '.' or ',', where the cells leave it open.");
        d.parameter("encoding", &TableSource::encoding, "Of a CSV file that is not UTF-8, such as windows-1252.");
    }
};

struct ColumnRequest {
    enum class Content : std::uint8_t {
        Number,
        Boolean,
        Text,
        Time  ///< A number, a date or a clock time, given in model time.
    };
    std::string name;
    Content content = Content::Number;
    bool required = true;  ///< If not, the column may be absent, and an empty cell is null.
};

/// It lives as long as the plan, and its values are frozen.
struct Table {
    struct Column {
        std::string name;
        Kind kind = Kind::Number;
        std::vector<Value> cells;  ///< Empty for an optional column that the file lacks.
    };
    std::vector<Column> columns;  ///< In the order requested.
    std::vector<int> rowNumbers;  ///< Where each row stands in the file.
};

}  // namespace weir
