// Rows of text, in columns or as CSV.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::report {

enum class TableFormat : uint8_t { Columns, Csv };

/// The first row has the headings. A column in which all other cells start with a digit is set flush right.
using Table = std::vector<std::vector<std::string>>;

std::string tableText(const Table& table, TableFormat format, std::string_view indent = "");

}  // namespace heddle::report
