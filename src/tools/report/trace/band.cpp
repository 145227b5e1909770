#include "tools/report/trace/band.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::report::trace {
namespace {

constexpr int64_t kMostRowsOrColumns = 40;

bool isMatrix(const ArrayView& array) { return array.rowLength > 0 && array.rowLength < array.count; }

}  // namespace

Band layOutBand(const Canvas& canvas, const ArrayView& array, const std::vector<int64_t>& positions, int top) {
  const auto inside = [&](int64_t position) { return array.holds(position); };
  int64_t firstRow = INT64_MAX, lastRow = -1, firstColumn = INT64_MAX, lastColumn = -1;
  for (const int64_t position : positions) {
    if (!isMatrix(array) || !inside(position)) continue;
    const int64_t row = position / array.rowLength, column = position % array.rowLength;
    firstRow = std::min(firstRow, row), lastRow = row;
    firstColumn = std::min(firstColumn, column), lastColumn = std::max(lastColumn, column);
  }
  const bool isRectangle = lastRow >= 0 && std::max(lastRow - firstRow, lastColumn - firstColumn) < kMostRowsOrColumns;
  Band band;
  int64_t wrapped = 0, rows = 0;
  for (const int64_t position : positions) {
    int64_t row = 0, column = 0;
    if (isRectangle && inside(position)) {
      row = position / array.rowLength - firstRow, column = position % array.rowLength - firstColumn;
    } else {
      row = (isRectangle ? lastRow - firstRow + 1 : 0) + wrapped / canvas.columns();
      column = wrapped++ % canvas.columns();
    }
    rows = std::max(rows, row + 1);
    band.corners[position] = {static_cast<int>(kNameWidth + column * canvas.boxWidth()),
                              static_cast<int>(top + row * canvas.boxHeight())};
  }
  band.height = static_cast<int>(rows) * canvas.boxHeight();
  band.isOneRow = rows <= 1;
  return band;
}

std::string describeCell(const ArrayView& array, int64_t position) {
  std::string element = fmt::format("{}[{}]", array.name, position);
  if (!isMatrix(array) || !array.holds(position)) return element;
  return fmt::format("{} (row {}, column {})", element, position / array.rowLength, position % array.rowLength);
}

void markFault(Box& box, bool isOutside) {
  box.isDashed = isOutside;
  box.fill = "#fde3e3";
  box.stroke = kAlarm;
}

}  // namespace heddle::report::trace
