#include "tools/report/profile/table.h"

#include <algorithm>
#include <cctype>

#include "tools/report/text.h"

namespace heddle::report {
namespace {

/// A spreadsheet would take a cell that starts with one of these signs for a formula.
std::string csvCell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

std::string tableText(const Table& table, TableFormat format, std::string_view indent) {
  std::vector<size_t> widths(table[0].size());
  std::vector<bool> isText(widths.size());
  for (const auto& row : table) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], widthOf(printable(row[column])));
      if (&row != table.data() && !row[column].empty() && std::isdigit(static_cast<unsigned char>(row[column][0])) == 0)
        isText[column] = true;
    }
  }
  std::string text;
  for (const auto& row : table) {
    std::string line(format == TableFormat::Csv ? "" : indent);
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]), padding(widths[column] - widthOf(cell), ' ');
      if (column != 0) line += format == TableFormat::Csv ? "," : "  ";
      line += format == TableFormat::Csv ? csvCell(cell) : isText[column] ? cell + padding : padding + cell;
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace heddle::report
