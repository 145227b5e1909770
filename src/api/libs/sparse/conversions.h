// Conversions between formats, and sorts.
#pragma once

#include <numeric>

#include "api/libs/sparse/creation.h"

namespace heddle::libs::sparse {

inline Status checkConversion(const Sparse* a, const Dense* b) {
  HEDDLE_TRY(checkPresent(a, b));
  if (a->type != b->type) return notSupported("a conversion of the element type");
  HEDDLE_TRY(checkSize("the number of rows of the sparse matrix", a->rows, "that of the dense one", b->rows));
  return checkSize("the number of columns of the sparse matrix", a->columns, "that of the dense one", b->columns);
}

inline Status toDense(Handle call, const Sparse* a, const Dense* b, int /*algorithm*/, void* /*buffer*/) {
  HEDDLE_TRY(checkConversion(a, b));
  if (!isAmong(a->format, {kCsr, kCsc, kCoo})) return badFormat();
  const auto body = [](const Sparse& a, const Batch& b) {
    addScaled(0, b[0], 0, b[0], b[0]);
    scatter(a, b[0]);
  };
  return queue(call, body, Used{*a}, dense<void>(*b));
}

/// The pattern of Blocked ELL is the caller's.
inline Status analyseDense(Handle call, const Dense* a, Sparse* b, int /*algorithm*/, void* /*buffer*/) {
  HEDDLE_TRY(checkConversion(b, a));
  if (!isAmong(b->format, {kCsr, kCsc, kCoo, kBlockedEll})) return badFormat();
  if (call.isDryRun || b->format == kBlockedEll) return {};
  const auto body = [](const Batch& a, const Sparse& b) {
    const Entries entries = nonzerosOf(a[0]);
    if (b.format != kCoo) store(entries, b);
    return std::ssize(entries);
  };
  HEDDLE_LET(count, countBy(call, body, dense(*a), Used{*b, b->format == kCoo ? Use{} : kWriteOffsets}));
  return give(&b->count, count);
}

inline Status fromDense(Handle call, const Dense* a, const Sparse* b, int /*algorithm*/, void* /*buffer*/) {
  HEDDLE_TRY(checkConversion(b, a));
  if (!isAmong(b->format, {kCsr, kCsc, kCoo, kBlockedEll})) return badFormat();
  const auto body = [](const Batch& a, const Sparse& b) {
    b.format == kBlockedEll ? gather(a[0], b) : store(nonzerosOf(a[0]), b);
  };
  return queue(call, body, dense(*a), Used{*b, b->format == kBlockedEll ? kWriteValues : kWriteAll});
}

inline Status countNonzeros(Handle call, cusparseDirection_t direction, int m, int n, const cusparseMatDescr* about,
                            const void* a, int lda, int* counts, int* total) {
  HEDDLE_TRY(fromArrays(call, about, m, n, 0, nullptr, nullptr, nullptr));
  const bool byRows = direction == CUSPARSE_DIRECTION_ROW;
  const int lines = byRows ? m : n;
  const auto body = [=](const Batch& a, int* counts) {
    const Entries entries = nonzerosOf(a[0]);
    std::fill_n(counts, lines, 0);
    for (const Entry& entry : entries) ++counts[byRows ? entry.row : entry.column];
    return double(entries.size());
  };
  return deliver(call, total, CUDA_R_32I, body, dense({m, n, lda, const_cast<void*>(a), call.type}),
                 Array(counts, lines));
}

inline Status checkSizes(std::initializer_list<int> sizes) {
  if (std::min(sizes) < 0) return invalidValue("a size is negative");
  return {};
}

inline Status convert(Handle call, const Used& from, const Used& to) {
  return queue(call, [](const Sparse& from, const Sparse& to) { store(entriesOf(from), to); }, from, to);
}

inline Status csrToCsc(Handle call, int m, int n, int count, const void* values, const int* offsets, const int* indices,
                       void* cscValues, const int* cscOffsets, const int* cscIndices, cudaDataType type,
                       cusparseAction_t action, Base base, int /*algorithm*/, void* /*buffer*/) {
  HEDDLE_TRY(checkSizes({m, n, count}));
  HEDDLE_TRY(checkElements(type));
  const bool isNumeric = action == CUSPARSE_ACTION_NUMERIC;
  return convert(
      call, {described(kCsr, m, n, count, offsets, indices, values, base, type), isNumeric ? kReadAll : kReadPattern},
      {described(kCsc, m, n, count, cscOffsets, cscIndices, cscValues, base, type),
       isNumeric ? kWriteAll : kWritePattern});
}

/// Converts the rows of the entries alone, between CSR and COO.
template <cusparseFormat_t kFrom>
Status convertRows(Handle call, const int* from, int count, int m, const int* to, Base base) {
  HEDDLE_TRY(checkSizes({m, count}));
  return convert(
      call, {described(kFrom, m, 1, count, from, nullptr, nullptr, base, call.type), {kReads, 0, 0}},
      {described(kFrom == kCsr ? kCoo : kCsr, m, 1, count, to, nullptr, nullptr, base, call.type), kWriteOffsets});
}

inline int blocksIn(int length, int block) { return block <= 0 ? 0 : int((int64_t{length} + block - 1) / block); }

inline Status countBlocks(Handle call, cusparseDirection_t direction, int m, int n, const cusparseMatDescr* aboutA,
                          const int* offsetsA, const int* indicesA, int block, const cusparseMatDescr* aboutC,
                          const int* offsetsC, int* total) {
  HEDDLE_LET(a, fromUncounted(call, aboutA, m, n, nullptr, offsetsA, indicesA));
  HEDDLE_LET(pattern, fromArrays(call, aboutC, blocksIn(m, block), blocksIn(n, block), 0, nullptr, offsetsC, nullptr));
  HEDDLE_LET(c, ofBlocks(pattern, block, direction));
  const auto body = [](const Sparse& a, const Sparse& c) { return double(storeBlocks(entriesOf(a), c)); };
  return deliver(call, total, CUDA_R_32I, body, Used{a, kReadPattern}, Used{c, kWriteOffsets});
}

inline Status csrToBsr(Handle call, cusparseDirection_t direction, int m, int n, const cusparseMatDescr* aboutA,
                       const void* valuesA, const int* offsetsA, const int* indicesA, int block,
                       const cusparseMatDescr* aboutC, void* valuesC, const int* offsetsC, const int* indicesC) {
  HEDDLE_LET(a, fromUncounted(call, aboutA, m, n, valuesA, offsetsA, indicesA));
  HEDDLE_LET(pattern, fromUncounted(call, aboutC, blocksIn(m, block), blocksIn(n, block), valuesC, offsetsC, indicesC));
  HEDDLE_LET(c, ofBlocks(pattern, block, direction));
  return queue(
      call, [](const Sparse& a, const Sparse& c) { storeBlocks(entriesOf(a), c); }, Used{a}, Used{c, kWriteAll});
}

inline Status bsrToCsr(Handle call, cusparseDirection_t direction, int m, int n, const cusparseMatDescr* aboutA,
                       const void* valuesA, const int* offsetsA, const int* indicesA, int block,
                       const cusparseMatDescr* aboutC, void* valuesC, const int* offsetsC, const int* indicesC) {
  HEDDLE_LET(pattern, fromUncounted(call, aboutA, m, n, valuesA, offsetsA, indicesA));
  HEDDLE_LET(a, ofBlocks(pattern, block, direction));
  HEDDLE_LET(c, fromArrays(call, aboutC, int(a.rows), int(a.columns), valueCount(a), valuesC, offsetsC, indicesC));
  return convert(call, {a}, {c, kWriteAll});
}

inline Status fillIdentity(Handle call, int n, int* permutation) {
  HEDDLE_TRY(checkSizes({n}));
  return queue(call, [n](int* all) { std::iota(all, all + n, 0); }, Array(permutation, n));
}

/// Sorts the pattern by its major index and then by its minor one, and moves the elements of `permutation` with it.
inline Status queueSort(Handle call, const Sparse& a, int* permutation) {
  const auto body = [](const Sparse& a, int* permutation) {
    Entries entries = entriesOf(a);
    sortEntries(entries);
    Sparse target = a;
    if (a.format != kCoo) target.offsets = nullptr;
    store(entries, target);
    if (permutation == nullptr) return;
    const std::vector<int> before(permutation, permutation + a.count);
    std::ranges::transform(entries, permutation, [&](const Entry& entry) { return before[entry.place]; });
  };
  return queue(call, body, Used{a, {a.format == kCoo ? kWrites : kReads, kWrites, 0}},
               Array(permutation, permutation == nullptr ? 0 : a.count));
}

/// The routine is not told the index base, so the matrix gets room for either.
inline Status sortCooByRows(Handle call, int m, int n, int count, const int* rows, const int* columns, int* permutation,
                            void* /*buffer*/) {
  HEDDLE_TRY(checkSizes({m, n, count}));
  return queueSort(call, described(kCoo, int64_t{m} + 1, int64_t{n} + 1, count, rows, columns, nullptr, {}, call.type),
                   permutation);
}

inline Status sortCooByColumns(Handle call, int m, int n, int count, const int* rows, const int* columns,
                               int* permutation, void* buffer) {
  const auto [majors, minors] = std::pair(columns, rows);
  return sortCooByRows(call, n, m, count, majors, minors, permutation, buffer);
}

template <cusparseFormat_t kFormat>
Status sortCompressed(Handle call, int m, int n, int count, const cusparseMatDescr* about, const int* offsets,
                      const int* indices, int* permutation, void* /*buffer*/) {
  // A matrix in CSC is its transpose in CSR.
  if (kFormat == kCsc) std::swap(m, n);
  HEDDLE_LET(a, fromArrays(call, about, m, n, count, nullptr, offsets, indices));
  return queueSort(call, a, permutation);
}

}  // namespace heddle::libs::sparse
