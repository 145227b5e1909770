// What cuSPARSE's handles and descriptors point at.
#pragma once

#include <cusparse.h>

#include <cstdint>

struct cusparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointerMode = CUSPARSE_POINTER_MODE_HOST;
};

/// What the routines from before the generic interface know of a matrix, beside its arrays.
struct cusparseMatDescr {
  cusparseMatrixType_t kind = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

struct cusparseDnMatDescr {
  int64_t rows, columns, ld;
  void* values;
  cudaDataType type;
  cusparseOrder_t order = CUSPARSE_ORDER_COL;
  int batches = 1;
  int64_t stride = 0;
};

/// A matrix of one column.
struct cusparseDnVecDescr : cusparseDnMatDescr {};

struct cusparseSpMatDescr {
  cusparseFormat_t format;
  /// These count elements in every format.
  int64_t rows, columns;
  /// The nonzeros, or in BSR the blocks.
  int64_t count;
  /// In COO, `offsets` holds the rows.
  void *offsets, *indices, *values;
  cusparseIndexType_t offsetType = CUSPARSE_INDEX_32I, indexType = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
  cudaDataType type = CUDA_R_32F;
  /// The size of a block. A slice has `blockRows` rows.
  int64_t blockRows = 1, blockColumns = 1;
  cusparseOrder_t blockOrder = CUSPARSE_ORDER_ROW;
  /// With the padding: the values of a row in Blocked ELL, and all the values in Sliced ELL.
  int64_t padded = 0;
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  int batches = 1;
  int64_t offsetStride = 0, indexStride = 0, valueStride = 0;
};

/// A matrix of one column, in kVectorFormat.
struct cusparseSpVecDescr : cusparseSpMatDescr {};

namespace heddle::libs::sparse {

using Dense = cusparseDnMatDescr;
using Sparse = cusparseSpMatDescr;
using Op = cusparseOperation_t;

constexpr auto kCsr = CUSPARSE_FORMAT_CSR, kCsc = CUSPARSE_FORMAT_CSC, kCoo = CUSPARSE_FORMAT_COO,
               kBsr = CUSPARSE_FORMAT_BSR, kBlockedEll = CUSPARSE_FORMAT_BLOCKED_ELL,
               kSlicedEll = CUSPARSE_FORMAT_SLICED_ELLPACK;
/// The rows of the nonzeros in `indices`, and no offsets.
constexpr auto kVectorFormat = cusparseFormat_t{};
constexpr Op kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE, kConjugated = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;

}  // namespace heddle::libs::sparse
