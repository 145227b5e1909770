// From an offset in a region of memory to the element that the source means by it.
#pragma once

#include <map>

#include "tools/report/trace/declarations.h"

namespace heddle::report::trace {

class Layout {
 public:
  /// `narrowestAccess` is the size of the elements if their type is not known.
  Layout(Declaration declaration, const findings::TracedRegion& region, uint32_t narrowestAccess);

  const std::string& name() const { return declared_.name; }
  ElementType type() const { return declared_.type; }
  int64_t count() const { return count_; }
  int64_t rowLength() const { return declared_.shape.size() > 1 ? declared_.shape.back() : count_; }

  /// In row order. Below 0, or `count()` or more, if the offset is no element's.
  int64_t positionAt(int64_t offset) const;
  int64_t offsetOf(int64_t position) const;
  /// Such as `a[5]`, `m[1, 2]`, `tile[1][2]` or `points[3].y`.
  std::string element(int64_t position) const;

 private:
  std::vector<int64_t> indicesOf(int64_t position) const;

  Declaration declared_;
  int64_t count_ = 1;
  /// For a C++ pointer into the middle of an allocation, the index of its first element.
  int64_t first_ = 0;
  /// For an array that is not in row order.
  std::map<int64_t, int64_t> positions_;
  bool isStruct_;
};

}  // namespace heddle::report::trace
