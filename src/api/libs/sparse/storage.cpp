#include "api/libs/sparse/storage.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace heddle::libs::sparse {
namespace {

void* advanced(void* array, int64_t bytes) { return array == nullptr ? nullptr : static_cast<char*>(array) + bytes; }

void* placeOf(const Matrix& a, int64_t row, int64_t column) {
  return a.as<char>() + (row * a.rowStep() + column * a.columnStep()) * sizeOf(a.type);
}

std::pair<int64_t, int64_t> byRow(const Entry& entry) { return {entry.row, entry.column}; }

}  // namespace

int64_t offsetCount(const Sparse& a) {
  if (a.format == kBlockedEll || a.format == kVectorFormat) return 0;
  if (a.format == kCoo) return a.count;
  return (a.format == kCsc ? a.columns : (a.rows + a.blockRows - 1) / a.blockRows) + 1;
}

int64_t indexCount(const Sparse& a) {
  if (a.format == kBlockedEll) return a.rows / a.blockRows * (a.padded / a.blockColumns);
  return a.format == kSlicedEll ? a.padded : a.count;
}

int64_t valueCount(const Sparse& a) {
  return a.format == kSlicedEll ? a.padded : indexCount(a) * a.blockRows * a.blockColumns;
}

Sparse memberOf(const Sparse& batch, int64_t index) {
  Sparse a = batch;
  a.offsets = advanced(a.offsets, index * a.offsetStride * indexBytes(a.offsetType));
  a.indices = advanced(a.indices, index * a.indexStride * indexBytes(a.indexType));
  a.values = advanced(a.values, index * a.valueStride * sizeOf(a.type));
  return a;
}

Matrix valuesOf(const Sparse& a) { return {Shape::of(a.type, valueCount(a), 1, valueCount(a)), a.values}; }

ComplexDouble elementOf(const Matrix& a, int64_t row, int64_t column) {
  ComplexDouble value;
  loadElements(placeOf(a, row, column), a.type, 1, 1, &value);
  return value;
}

void setElement(const Matrix& a, int64_t row, int64_t column, ComplexDouble value) {
  storeElements(&value, 1, placeOf(a, row, column), a.type, 1);
}

void IndexArray::set(int64_t i, int64_t index) const {
  if (data == nullptr) return;
  if (type == CUSPARSE_INDEX_64I) {
    static_cast<int64_t*>(data)[i] = index + base;
  } else if (std::in_range<int32_t>(index + base)) {
    static_cast<int32_t*>(data)[i] = static_cast<int32_t>(index + base);
  } else {
    throw std::out_of_range("the result is too large for 32-bit indices");
  }
}

void rejectEntry(const Sparse& a, int64_t row, int64_t column) {
  using std::to_string;
  throw std::out_of_range("the indices name row " + to_string(row + a.base) + " and column " +
                          to_string(column + a.base) + " of a matrix of " + to_string(a.rows) + " by " +
                          to_string(a.columns) + ", whose index base is " + to_string(a.base));
}

void rejectOffsets(int64_t line) {
  throw std::out_of_range("offsets " + std::to_string(line) + " and " + std::to_string(line + 1) +
                          " do not ascend from the index base to the number of nonzeros");
}

Entries entriesOf(const Sparse& a) {
  const Matrix values = valuesOf(a);
  Entries entries;
  entries.reserve(values.rows);
  forEachEntry(a, [&](int64_t row, int64_t column, int64_t place) {
    entries.push_back({row, column, place, a.values == nullptr ? 0 : elementOf(values, place)});
  });
  return entries;
}

Entries nonzerosOf(const Matrix& a) {
  Entries entries;
  std::vector<ComplexDouble> line(a.columns);
  for (int64_t i = 0; i < a.rows; ++i) {
    loadElements(placeOf(a, i, 0), a.type, a.columnStep(), a.columns, line.data());
    for (int64_t j = 0; j < a.columns; ++j) {
      if (line[j] != 0.0) entries.push_back({i, j, std::ssize(entries), line[j]});
    }
  }
  return entries;
}

void sortEntries(Entries& entries) {
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(byRow(entry), entry.place); });
}

void store(Entries entries, const Sparse& to) {
  const auto count = static_cast<int64_t>(entries.size());
  if (count > to.count && (to.format == kCoo || to.indices != nullptr || to.values != nullptr))
    throw std::length_error("the result has " + std::to_string(count) + " nonzeros, and its arrays are shorter");
  const auto major = to.format == kCsc ? &Entry::column : &Entry::row;
  const auto minor = to.format == kCsc ? &Entry::row : &Entry::column;
  if (!std::ranges::is_sorted(entries, {}, major))
    std::ranges::sort(entries, {}, [major](const Entry& entry) { return std::pair(entry.*major, entry.place); });

  const IndexArray offsets{to.offsets, to.offsetType, to.base}, indices{to.indices, to.indexType, to.base};
  const Matrix values = valuesOf(to);
  for (int64_t k = 0; k < count; ++k) {
    if (to.format == kCoo) offsets.set(k, entries[k].row);
    indices.set(k, entries[k].*minor);
    if (to.values != nullptr) setElement(values, k, 0, entries[k].value);
  }
  if (to.format == kCoo) return;
  for (int64_t line = 0, k = 0; line < offsetCount(to); ++line) {
    while (k < count && entries[k].*major < line) ++k;
    offsets.set(line, k);
  }
}

int64_t storeBlocks(const Entries& entries, const Sparse& to) {
  const auto blockOf = [&](const Entry& entry) {
    return Entry{entry.row / to.blockRows, entry.column / to.blockColumns};
  };
  Entries blocks(entries.size());
  std::ranges::transform(entries, blocks.begin(), blockOf);
  sortEntries(blocks);
  blocks.erase(std::ranges::unique(blocks, {}, byRow).begin(), blocks.end());
  Sparse pattern = to;
  pattern.values = nullptr;
  store(blocks, pattern);
  if (to.values == nullptr) return std::ssize(blocks);

  const Matrix values = valuesOf(to);
  std::fill_n(values.as<char>(), values.bytes(), 0);
  for (const Entry& entry : entries) {
    const int64_t k = std::ranges::lower_bound(blocks, byRow(blockOf(entry)), {}, byRow) - blocks.begin();
    const int64_t i = entry.row % to.blockRows, j = entry.column % to.blockColumns;
    const int64_t within = to.blockOrder == CUSPARSE_ORDER_ROW ? i * to.blockColumns + j : j * to.blockRows + i;
    setElement(values, k * to.blockRows * to.blockColumns + within, 0, entry.value);
  }
  return std::ssize(blocks);
}

void gather(const Matrix& from, const Sparse& to) {
  const Matrix values = valuesOf(to);
  for (const Entry& entry : entriesOf(to)) setElement(values, entry.place, 0, elementOf(from, entry.row, entry.column));
}

void scatter(const Sparse& from, const Matrix& to) {
  for (const Entry& entry : entriesOf(from)) setElement(to, entry.row, entry.column, entry.value);
}

}  // namespace heddle::libs::sparse
