// Draws the cells of one array: as a matrix if it is one, and otherwise in rows that wrap.
#pragma once

#include "tools/report/trace/canvas.h"
#include "tools/report/trace/view.h"

namespace heddle::report::trace {

struct Band {
  /// The top left corner of each box, by the cell's position.
  std::map<int64_t, Point> corners;
  int height = 0;
  bool isOneRow = true;
};

/// Lays out `positions`, which ascend, from `top` down. Of a large matrix it takes the rectangle that they lie in.
Band layOutBand(const Canvas& canvas, const ArrayView& array, const std::vector<int64_t>& positions, int top);

/// Such as `a[5]`, and for a matrix its row and column too.
std::string describeCell(const ArrayView& array, int64_t position);

/// Paints a box for a cell that lies outside its array, or that several threads write.
void markFault(Box& box, bool isOutside);

}  // namespace heddle::report::trace
