// The routines that make, change and read handles and descriptors.
#pragma once

#include <cstring>

#include "api/libs/sparse/call.h"

namespace heddle::libs::sparse {

using Index = cusparseIndexType_t;
using Base = cusparseIndexBase_t;

/// Descriptors of constant data differ only in their type.
template <class T>
Status create(T** made, const std::remove_const_t<T>& value) {
  HEDDLE_TRY(give(made, nullptr));
  *made = new T(value);
  return {};
}

constexpr auto kCreate = []<class T>(T** made) { return create(made, T{}); };

constexpr auto kDestroy = [](auto* descriptor) -> Status {
  delete descriptor;
  return {};
};

template <auto... kMembers>
constexpr auto kGet = [](const auto* descriptor, auto*... results) -> Status {
  HEDDLE_TRY(checkPresent(descriptor));
  for (const Status& given : {give(results, descriptor->*kMembers)...}) HEDDLE_TRY(given);
  return {};
};

template <auto... kMembers>
constexpr auto kSet = [](auto* descriptor, auto... values) -> Status {
  HEDDLE_TRY(checkPresent(descriptor));
  ((descriptor->*kMembers = values), ...);
  return {};
};

template <auto kMember, unsigned kHighest = 1>
constexpr auto kSetOption = [](auto* descriptor, auto option) -> Status {
  if (static_cast<unsigned>(option) > kHighest) return invalidValue("the value is out of range");
  return kSet<kMember>(descriptor, option);
};

inline Status createHandle(cusparseHandle_t* handle) {
  if (const Status ready = ensureContext(); !ready) return Error{ready.error().message, kLibrary.unavailable};
  return kCreate(handle);
}

inline Status getVersion(Handle /*call*/, int* version) { return give(version, CUSPARSE_VERSION); }

inline Status checkArray(const void* array, size_t alignment) {
  if (reinterpret_cast<uintptr_t>(array) % alignment != 0) return invalidValue("an array is not aligned to its type");
  return {};
}

inline Status checkOrder(cusparseOrder_t order) {
  if (isAmong(order, {CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW})) return {};
  return invalidValue("the order is not CUSPARSE_ORDER_COL or CUSPARSE_ORDER_ROW");
}

inline Status checkElements(cudaDataType type) {
  if (sizeOf(type) == 0) return notSupported("this element type");
  return {};
}

inline Status check(const Dense& a) {
  if (a.rows < 0 || a.columns < 0) return invalidValue("a size is negative");
  HEDDLE_TRY(checkOrder(a.order));
  if (a.ld < (a.order == CUSPARSE_ORDER_ROW ? a.columns : a.rows))
    return invalidValue("the leading dimension is less than the length of the lines that the matrix is stored in");
  HEDDLE_TRY(checkElements(a.type));
  return checkArray(a.values, sizeOf(a.type));
}

inline Status check(const Sparse& a) {
  if (std::min({a.rows, a.columns, a.count, a.padded}) < 0) return invalidValue("a size is negative");
  if (a.blockRows <= 0 || a.blockColumns <= 0) return invalidValue("the size of a block or a slice is not positive");
  if (double(a.count) > double(a.rows) * double(a.columns))
    return invalidValue("there are more nonzeros than elements");
  if (static_cast<unsigned>(a.base) > CUSPARSE_INDEX_BASE_ONE) return invalidValue("the index base is not 0 or 1");
  if (a.offsetType != a.indexType) return notSupported("a matrix whose offsets and indices differ in type");
  if (a.format == kBlockedEll &&
      (a.rows % a.blockRows != 0 || a.columns % a.blockRows != 0 || a.padded % a.blockRows != 0))
    return invalidValue("a size is not a multiple of that of a block");
  HEDDLE_TRY(checkOrder(a.blockOrder));
  HEDDLE_TRY(checkElements(a.type));
  HEDDLE_TRY(checkArray(a.offsets, indexBytes(a.offsetType)));
  HEDDLE_TRY(checkArray(a.indices, indexBytes(a.indexType)));
  return checkArray(a.values, sizeOf(a.type));
}

template <class T>
Status createChecked(T** made, const auto& descriptor) {
  HEDDLE_TRY(check(descriptor));
  return create(made, {descriptor});
}

inline Sparse described(cusparseFormat_t format, int64_t rows, int64_t columns, int64_t count, const void* offsets,
                        const void* indices, const void* values, Base base, cudaDataType type,
                        Index offsetType = CUSPARSE_INDEX_32I, Index indexType = CUSPARSE_INDEX_32I) {
  return {format,
          rows,
          columns,
          count,
          const_cast<void*>(offsets),
          const_cast<void*>(indices),
          const_cast<void*>(values),
          offsetType,
          indexType,
          base,
          type};
}

inline Sparse inBlocks(Sparse a, int64_t blockRows, int64_t blockColumns, cusparseOrder_t order) {
  a.rows *= a.blockRows = blockRows;
  a.columns *= a.blockColumns = blockColumns;
  a.blockOrder = order;
  return a;
}

constexpr auto kCreateDenseVector = [](auto** made, int64_t size, const void* values, cudaDataType type) {
  return createChecked(made, Dense{size, 1, size, const_cast<void*>(values), type});
};

constexpr auto kCreateDense = [](auto** made, int64_t rows, int64_t columns, int64_t ld, const void* values,
                                 cudaDataType type, cusparseOrder_t order) {
  return createChecked(made, Dense{rows, columns, ld, const_cast<void*>(values), type, order});
};

constexpr auto kCreateSparseVector = [](auto** made, int64_t size, int64_t count, const void* indices,
                                        const void* values, Index index, Base base, cudaDataType type) {
  return createChecked(made,
                       described(kVectorFormat, size, 1, count, nullptr, indices, values, base, type, index, index));
};

template <cusparseFormat_t kFormat>
constexpr auto kCreateCompressed = [](auto** made, int64_t rows, int64_t columns, int64_t count, const void* offsets,
                                      const void* indices, const void* values, Index offsetType, Index indexType,
                                      Base base, cudaDataType type) {
  return createChecked(
      made, described(kFormat, rows, columns, count, offsets, indices, values, base, type, offsetType, indexType));
};

constexpr auto kCreateCoo = [](auto** made, int64_t rows, int64_t columns, int64_t count, const void* rowIndices,
                               const void* indices, const void* values, Index index, Base base, cudaDataType type) {
  return kCreateCompressed<kCoo>(made, rows, columns, count, rowIndices, indices, values, index, index, base, type);
};

constexpr auto kCreateBsr = [](auto** made, int64_t rows, int64_t columns, int64_t count, int64_t blockRows,
                               int64_t blockColumns, const void* offsets, const void* indices, const void* values,
                               Index offsetType, Index indexType, Base base, cudaDataType type, cusparseOrder_t order) {
  const Sparse a = described(kBsr, rows, columns, count, offsets, indices, values, base, type, offsetType, indexType);
  return createChecked(made, inBlocks(a, blockRows, blockColumns, order));
};

constexpr auto kCreateBlockedEll = [](auto** made, int64_t rows, int64_t columns, int64_t block, int64_t width,
                                      const void* indices, const void* values, Index index, Base base,
                                      cudaDataType type) {
  Sparse a = described(kBlockedEll, rows, columns, rows * width, nullptr, indices, values, base, type, index, index);
  a.blockRows = a.blockColumns = block;
  a.padded = width;
  return createChecked(made, a);
};

constexpr auto kCreateSlicedEll = [](auto** made, int64_t rows, int64_t columns, int64_t count, int64_t padded,
                                     int64_t slice, const void* offsets, const void* indices, const void* values,
                                     Index offsetType, Index indexType, Base base, cudaDataType type) {
  Sparse a = described(kSlicedEll, rows, columns, count, offsets, indices, values, base, type, offsetType, indexType);
  a.blockRows = slice;
  a.padded = padded;
  return createChecked(made, a);
};

/// The code of a row that takes a matrix of one format alone.
auto ofFormat(cusparseFormat_t format, auto code) {
  return [=](auto* a, auto... rest) -> Status {
    HEDDLE_TRY(checkPresent(a));
    if (a->format != format) return invalidValue("the matrix has another format");
    return code(a, rest...);
  };
}

constexpr auto kGetDenseVector = kGet<&Dense::rows, &Dense::values, &Dense::type>;
constexpr auto kGetDense = kGet<&Dense::rows, &Dense::columns, &Dense::ld, &Dense::values, &Dense::type, &Dense::order>;
constexpr auto kGetDenseBatch = kGet<&Dense::batches, &Dense::stride>;
constexpr auto kGetSparseVector = kGet<&Sparse::rows, &Sparse::count, &Sparse::indices, &Sparse::values,
                                       &Sparse::indexType, &Sparse::base, &Sparse::type>;
constexpr auto kGetCompressed =
    kGet<&Sparse::rows, &Sparse::columns, &Sparse::count, &Sparse::offsets, &Sparse::indices, &Sparse::values,
         &Sparse::offsetType, &Sparse::indexType, &Sparse::base, &Sparse::type>;
constexpr auto kGetCoo = kGet<&Sparse::rows, &Sparse::columns, &Sparse::count, &Sparse::offsets, &Sparse::indices,
                              &Sparse::values, &Sparse::indexType, &Sparse::base, &Sparse::type>;
constexpr auto kGetBlockedEll =
    kGet<&Sparse::rows, &Sparse::columns, &Sparse::blockRows, &Sparse::padded, &Sparse::indices, &Sparse::values,
         &Sparse::indexType, &Sparse::base, &Sparse::type>;
constexpr auto kSetPointers = kSet<&Sparse::offsets, &Sparse::indices, &Sparse::values>;

inline Status getSize(const Sparse* a, int64_t* rows, int64_t* columns, int64_t* count) {
  HEDDLE_TRY(kGet<&Sparse::rows, &Sparse::columns, &Sparse::count>(a, rows, columns, count));
  if (a->format == kBsr) *count = valueCount(*a);
  return {};
}

inline Status checkBatch(int count, std::initializer_list<int64_t> strides) {
  if (count > 0 && std::min(strides) >= 0) return {};
  return invalidValue("the batch count is not positive, or a stride is negative");
}

inline Status setDenseBatch(Dense* a, int count, int64_t stride) {
  HEDDLE_TRY(checkPresent(a));
  HEDDLE_TRY(checkBatch(count, {stride}));
  if (count > 1 && stride != 0 && stride < a->ld * (a->order == CUSPARSE_ORDER_ROW ? a->rows : a->columns))
    return invalidValue("the stride is less than the size of a matrix");
  return kSet<&Dense::batches, &Dense::stride>(a, count, stride);
}

inline Status setBatch(Sparse* a, int count, int64_t offsets, int64_t indices, int64_t values) {
  HEDDLE_TRY(checkBatch(count, {offsets, indices, values}));
  return kSet<&Sparse::batches, &Sparse::offsetStride, &Sparse::indexStride, &Sparse::valueStride>(a, count, offsets,
                                                                                                   indices, values);
}
inline Status setCsrBatch(Sparse* a, int count, int64_t offsets, int64_t rest) {
  return setBatch(a, count, offsets, rest, rest);
}
inline Status setCooBatch(Sparse* a, int count, int64_t stride) { return setBatch(a, count, stride, stride, stride); }

inline Status checkAttribute(cusparseSpMatAttribute_t attribute, const void* value, size_t bytes) {
  if (static_cast<unsigned>(attribute) > CUSPARSE_SPMAT_DIAG_TYPE) return invalidValue("there is no such attribute");
  if (value == nullptr || bytes != sizeof(int))
    return invalidValue("the value is null, or not of the attribute's size");
  return {};
}

inline Status getAttribute(const Sparse* a, cusparseSpMatAttribute_t attribute, void* value, size_t bytes) {
  HEDDLE_TRY(checkAttribute(attribute, value, bytes));
  auto* const result = static_cast<int*>(value);
  return attribute == CUSPARSE_SPMAT_FILL_MODE ? kGet<&Sparse::fill>(a, result) : kGet<&Sparse::diagonal>(a, result);
}

inline Status setAttribute(Sparse* a, cusparseSpMatAttribute_t attribute, const void* value, size_t bytes) {
  HEDDLE_TRY(checkAttribute(attribute, value, bytes));
  if (attribute == CUSPARSE_SPMAT_FILL_MODE)
    return kSetOption<&Sparse::fill>(a, *static_cast<const cusparseFillMode_t*>(value));
  return kSetOption<&Sparse::diagonal>(a, *static_cast<const cusparseDiagType_t*>(value));
}

/// The operand that a routine from before the generic interface takes as separate arrays.
inline Result<Sparse> fromArrays(Handle call, const cusparseMatDescr* about, int rows, int columns, int64_t count,
                                 const void* values, const int* offsets, const int* indices) {
  HEDDLE_TRY(checkPresent(about));
  if (about->kind != CUSPARSE_MATRIX_TYPE_GENERAL)
    return Error{"the matrix type must be CUSPARSE_MATRIX_TYPE_GENERAL", CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED};
  if (rows < 0 || columns < 0 || count < 0) return invalidValue("a size is negative");
  return described(kCsr, rows, columns, count, offsets, indices, values, about->base, call.type);
}

/// The same, for one that is not told the number of nonzeros. It waits for the last offset.
inline Result<Sparse> fromUncounted(Handle call, const cusparseMatDescr* about, int rows, int columns,
                                    const void* values, const int* offsets, const int* indices) {
  HEDDLE_TRY(fromArrays(call, about, rows, columns, 0, values, offsets, indices));
  HEDDLE_LET(end, countBy(call, [rows](const int* all) { return all[rows]; }, Array(offsets, size_t(rows) + 1)));
  return fromArrays(call, about, rows, columns, end - about->base, values, offsets, indices);
}

/// The BSR matrix whose blocks have this pattern.
inline Result<Sparse> ofBlocks(Sparse pattern, int size, cusparseDirection_t direction) {
  if (size <= 0) return invalidValue("the size of a block is not positive");
  pattern.format = kBsr;
  return inBlocks(pattern, size, size, direction == CUSPARSE_DIRECTION_ROW ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
}

}  // namespace heddle::libs::sparse
