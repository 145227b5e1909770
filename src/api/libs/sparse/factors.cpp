// Incomplete factors without fill, which neither LAPACK nor Eigen has, and banded systems.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "api/libs/sparse/arithmetic.h"

namespace heddle::libs::sparse {
namespace {

/// The entries of a square CSR matrix, by row.
class SortedRows {
 public:
  explicit SortedRows(const Sparse& a) : entries_(entriesOf(a)), starts_(a.rows + 1), values_(valuesOf(a)) {
    for (const Entry& entry : entries_) ++starts_[entry.row + 1];
    for (int64_t i = 0; i < a.rows; ++i) {
      starts_[i + 1] += starts_[i];
      if (!std::ranges::is_sorted(row(i), {}, &Entry::column))
        throw std::invalid_argument("the columns of a row do not ascend; sort them with cusparseXcsrsort");
    }
  }

  std::span<Entry> row(int64_t i) { return std::span(entries_).subspan(starts_[i], starts_[i + 1] - starts_[i]); }

  /// Null if the pattern lacks it.
  ComplexDouble* find(int64_t i, int64_t j) {
    const std::span<Entry> line = row(i);
    const auto entry = std::ranges::lower_bound(line, j, {}, &Entry::column);
    return entry != line.end() && entry->column == j ? &entry->value : nullptr;
  }

  ComplexDouble at(int64_t i, int64_t j) {
    const ComplexDouble* value = find(i, j);
    return value != nullptr ? *value : 0;
  }

  void storeValues() const {
    for (const Entry& entry : entries_) setElement(values_, entry.place, 0, entry.value);
  }

 private:
  Entries entries_;
  std::vector<int64_t> starts_;
  Matrix values_;
};

}  // namespace

int64_t findMissingPivot(const Sparse& a) {
  SortedRows rows(a);
  for (int64_t i = 0; i < a.rows; ++i) {
    if (rows.find(i, i) == nullptr) return i;
  }
  return kNoRow;
}

int64_t factorIncompleteLu(const Sparse& a, Boost boost) {
  SortedRows rows(a);
  int64_t firstZero = kNoRow;
  for (int64_t i = 0; i < a.rows; ++i) {
    for (Entry& left : rows.row(i)) {
      if (left.column >= i) break;
      left.value /= rows.at(left.column, left.column);
      for (const Entry& above : rows.row(left.column)) {
        ComplexDouble* target = above.column > left.column ? rows.find(i, above.column) : nullptr;
        if (target != nullptr) *target -= left.value * above.value;
      }
    }
    ComplexDouble* pivot = rows.find(i, i);
    if (pivot != nullptr && std::abs(*pivot) <= boost.tolerance) *pivot = boost.pivot;
    if (firstZero == kNoRow && rows.at(i, i) == 0.0) firstZero = i;
  }
  rows.storeValues();
  return firstZero;
}

int64_t factorIncompleteCholesky(const Sparse& a) {
  SortedRows rows(a);
  int64_t firstZero = kNoRow;
  for (int64_t i = 0; i < a.rows; ++i) {
    for (Entry& entry : rows.row(i)) {
      const int64_t j = entry.column;
      if (j > i) break;
      ComplexDouble rest = entry.value;
      for (const Entry& known : rows.row(j)) {
        if (known.column < j) rest -= rows.at(i, known.column) * std::conj(known.value);
      }
      entry.value = j < i ? rest / rows.at(j, j) : std::sqrt(rest.real());
    }
    const bool isPositive = rows.at(i, i).real() > 0;
    if (firstZero == kNoRow && !isPositive) firstZero = i;
  }
  rows.storeValues();
  return firstZero;
}

void solveBanded(std::span<const Matrix> diagonals, const Matrix& x) {
  static const Routine gbsv = Routine::of<ComplexDouble>("gbsv");
  const int n = int(x.rows), reach = int(diagonals.size() / 2), ld = 3 * reach + 1;
  std::vector<ComplexDouble> elements = x.load<ComplexDouble>(), band;
  std::vector<int> pivots(n);
  for (int64_t system = 0; system < x.columns && n > 0; ++system) {
    band.assign(size_t(ld) * n, 0);
    for (int offset = -reach; offset <= reach; ++offset) {
      const Matrix& diagonal = diagonals[offset + reach];
      for (int64_t i = std::max(-offset, 0); i < n - std::max(offset, 0); ++i)
        band[(i + offset) * ld + 2 * reach - offset] = elementOf(diagonal, i, system % diagonal.columns);
    }
    int status = 0;
    gbsv.call(n, reach, reach, 1, band.data(), ld, pivots.data(), &elements[system * n], n, &status);
    if (status != 0) std::fill_n(&elements[system * n], n, NAN);
  }
  x.store(elements);
}

}  // namespace heddle::libs::sparse
