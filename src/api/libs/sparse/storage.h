// Reads and writes a sparse matrix of any format, in a task. An array that the task does not use is null.
// Indices are the program's data, so one that leads astray ends the task with an exception.
#pragma once

#include <vector>

#include "api/libs/matrix/matrix.h"
#include "api/libs/sparse/descriptors.h"

namespace heddle::libs::sparse {

inline size_t indexBytes(cusparseIndexType_t type) { return type == CUSPARSE_INDEX_64I ? 8 : 4; }

/// The lengths of the arrays of one matrix of a batch.
int64_t offsetCount(const Sparse& a);
int64_t indexCount(const Sparse& a);
int64_t valueCount(const Sparse& a);

Sparse memberOf(const Sparse& batch, int64_t index);
/// The array of values, as one column.
Matrix valuesOf(const Sparse& a);

ComplexDouble elementOf(const Matrix& a, int64_t row, int64_t column = 0);
void setElement(const Matrix& a, int64_t row, int64_t column, ComplexDouble value);

/// Offsets or indices, counted from 0.
struct IndexArray {
  int64_t operator[](int64_t i) const {
    if (data == nullptr) return 0;
    return (type == CUSPARSE_INDEX_64I ? static_cast<int64_t*>(data)[i] : static_cast<int32_t*>(data)[i]) - base;
  }
  void set(int64_t i, int64_t index) const;

  void* data;
  cusparseIndexType_t type;
  int base;
};

[[noreturn]] void rejectEntry(const Sparse& a, int64_t row, int64_t column);
[[noreturn]] void rejectOffsets(int64_t line);

/// Calls `visit(row, column, place)` for each stored element that is no padding. `place` is its index in the values.
template <class Visitor>
void forEachEntry(const Sparse& a, Visitor visit) {
  const IndexArray offsets{a.offsets, a.offsetType, a.base}, indices{a.indices, a.indexType, a.base};
  const int64_t stored = indexCount(a), lines = offsetCount(a) - 1;
  const auto entry = [&](int64_t row, int64_t column, int64_t place) {
    if (row < 0 || row >= a.rows || column < 0 || column >= a.columns) rejectEntry(a, row, column);
    visit(row, column, place);
  };
  const auto isPadding = [&](int64_t k) { return indices[k] + a.base < 0; };
  const auto block = [&](int64_t line, int64_t k, int64_t first, int64_t rowStep, int64_t columnStep) {
    for (int64_t i = 0; i < a.blockRows; ++i) {
      for (int64_t j = 0; j < a.blockColumns; ++j)
        entry(line * a.blockRows + i, indices[k] * a.blockColumns + j, first + i * rowStep + j * columnStep);
    }
  };

  if (stored == 0) return;
  if (a.format == kCoo || a.format == kVectorFormat) {
    for (int64_t k = 0; k < stored; ++k) a.format == kCoo ? entry(offsets[k], indices[k], k) : entry(indices[k], 0, k);
    return;
  }
  if (a.format == kBlockedEll) {
    const int64_t each = a.padded / a.blockColumns;
    for (int64_t k = 0; k < stored; ++k) {
      if (!isPadding(k)) block(k / each, k, k / each * a.blockRows * a.padded + k % each * a.blockColumns, a.padded, 1);
    }
    return;
  }
  const bool byRows = a.blockOrder == CUSPARSE_ORDER_ROW;
  for (int64_t line = 0; line < lines; ++line) {
    const int64_t first = offsets[line], end = offsets[line + 1];
    if (first < 0 || end < first || end > stored) rejectOffsets(line);
    for (int64_t k = first; k < end; ++k) {
      if (a.format == kCsr) {
        entry(line, indices[k], k);
      } else if (a.format == kCsc) {
        entry(indices[k], line, k);
      } else if (a.format == kBsr) {
        block(line, k, k * a.blockRows * a.blockColumns, byRows ? a.blockColumns : 1, byRows ? 1 : a.blockRows);
      } else if (const int64_t row = line * a.blockRows + (k - first) % a.blockRows; row < a.rows && !isPadding(k)) {
        entry(row, indices[k], k);
      }
    }
  }
}

/// A ComplexDouble holds an element of any type exactly.
struct Entry {
  int64_t row, column, place;
  ComplexDouble value;
};
using Entries = std::vector<Entry>;

Entries entriesOf(const Sparse& a);
Entries nonzerosOf(const Matrix& a);
/// By rows, and then by columns.
void sortEntries(Entries& entries);

/// Fills a matrix in CSR, CSC or COO. Within a row, or a column of CSC, the entries go by their places.
void store(Entries entries, const Sparse& to);
/// Fills a matrix in BSR with the blocks that hold the entries, and returns their number.
int64_t storeBlocks(const Entries& entries, const Sparse& to);
/// Copies each element of `to`'s pattern.
void gather(const Matrix& from, const Sparse& to);
void scatter(const Sparse& from, const Matrix& to);

}  // namespace heddle::libs::sparse
