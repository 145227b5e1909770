// Products of a sparse and a dense matrix, and sampled products. They refuse what an H100 refuses.
#pragma once

#include "api/libs/sparse/creation.h"

namespace heddle::libs::sparse {

inline bool hasProductTypes(cudaDataType in, cudaDataType out, cudaDataType compute) {
  if (isNarrowFloat(in)) return compute == CUDA_R_32F && (out == in || out == compute);
  if (in == CUDA_R_8I) return out == compute && isAmong(compute, {CUDA_R_32F, CUDA_R_32I});
  return isBlasType(in) && out == in && compute == in;
}

inline Status checkAlgorithm(bool fits) {
  if (fits) return {};
  return invalidValue("the algorithm is not one of those for the matrix's format");
}

inline Status checkProduct(int64_t rows, int64_t depth, const Shape& b, int64_t resultRows, int64_t resultColumns) {
  HEDDLE_TRY(checkSize("the number of columns of op(A)", depth, "the number of rows that it multiplies", b.rows));
  HEDDLE_TRY(checkSize("the number of rows of op(A)", rows, "that of the result", resultRows));
  return checkSize("the number of columns of op(B)", b.columns, "that of the result", resultColumns);
}

inline Status queueProduct(Handle call, Op op, const void* alpha, const Sparse& a, const Batch& b, const void* beta,
                           const Dense& c, cudaDataType compute) {
  if (op != kPlain && isAmong(a.format, {kBsr, kBlockedEll}))
    return notSupported("the transpose of a matrix of blocks");
  HEDDLE_TRY(checkOp(op, compute));
  const bool isPlain = op == kPlain;
  HEDDLE_TRY(checkProduct(isPlain ? a.rows : a.columns, isPlain ? a.columns : a.rows, b.shape(), c.rows, c.columns));
  const auto body = [op](ComplexDouble alpha, const Sparse& a, const Batch& b, ComplexDouble beta, const Batch& c) {
    for (int64_t i = 0; i < c.count(); ++i) multiplyByDense(alpha, op, memberOf(a, i), b[i], beta, c[i]);
  };
  return queue(call, body, call.scalar(alpha, compute), Used{a}, b, call.scalar(beta, compute), dense<void>(c));
}

inline Status spmv(Handle call, Op op, const void* alpha, const Sparse* a, const Dense* x, const void* beta,
                   const Dense* y, cudaDataType compute, cusparseSpMVAlg_t algorithm, const void* buffer) {
  HEDDLE_TRY(checkPresent(a, x, y));
  if (a->format == kBlockedEll) return badFormat();
  HEDDLE_TRY(checkAlgorithm(
      algorithm == CUSPARSE_SPMV_ALG_DEFAULT ||
      (isAmong(a->format, {kCsr, kCsc}) && isAmong(algorithm, {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2})) ||
      (a->format == kCoo && isAmong(algorithm, {CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2})) ||
      (a->format == kSlicedEll && algorithm == CUSPARSE_SPMV_SELL_ALG1) ||
      (a->format == kBsr && algorithm == CUSPARSE_SPMV_BSR_ALG1)));
  const bool widens = a->type == realTypeOf(x->type) || (a->type == CUDA_R_32F && x->type == CUDA_R_64F);
  if ((a->type != x->type && !widens) || !hasProductTypes(x->type, y->type, compute)) return badTypes();
  if (buffer == nullptr && a->format == kCsr && op == kPlain && a->count > 0)
    return invalidValue("the buffer is null; cusparseSpMV_bufferSize gives its size");
  return queueProduct(call, op, alpha, *a, dense(*x), beta, *y, compute);
}

inline Status spmm(Handle call, Op opA, Op opB, const void* alpha, const Sparse* a, const Dense* b, const void* beta,
                   const Dense* c, cudaDataType compute, cusparseSpMMAlg_t algorithm, void* /*buffer*/) {
  HEDDLE_TRY(checkPresent(a, b, c));
  HEDDLE_TRY(checkOp(opB, CUDA_C_32F));
  if (a->format == kSlicedEll) return badFormat();
  if (a->blockOrder != CUSPARSE_ORDER_ROW) return notSupported("a matrix whose blocks are stored by columns");
  HEDDLE_TRY(
      checkAlgorithm(algorithm == CUSPARSE_SPMM_ALG_DEFAULT ||
                     (isAmong(a->format, {kCsr, kCsc}) &&
                      isAmong(algorithm, {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3})) ||
                     (a->format == kCoo && isAmong(algorithm, {CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG2,
                                                               CUSPARSE_SPMM_COO_ALG3, CUSPARSE_SPMM_COO_ALG4})) ||
                     (a->format == kBlockedEll && algorithm == CUSPARSE_SPMM_BLOCKED_ELL_ALG1) ||
                     (a->format == kBsr && algorithm == CUSPARSE_SPMM_BSR_ALG1)));
  if (a->format == kBlockedEll && (a->indexType != CUSPARSE_INDEX_32I || isComplex(a->type)))
    return notSupported("Blocked ELL with 64-bit indices or complex values");
  const bool isAllHalves =
      a->format == kBlockedEll && a->type == CUDA_R_16F && c->type == a->type && compute == a->type;
  if (a->type != b->type || !(isAllHalves || hasProductTypes(a->type, c->type, compute))) return badTypes();
  HEDDLE_TRY(checkSize("the batch count of A", a->batches, "that of C", c->batches));
  HEDDLE_TRY(checkSize("the batch count of B", b->batches, "that of C", c->batches));
  return queueProduct(call, opA, alpha, *a, dense(*b, opB), beta, *c, compute);
}

inline Status sddmm(Handle call, Op opA, Op opB, const void* alpha, const Dense* a, const Dense* b, const void* beta,
                    const Sparse* c, cudaDataType compute, cusparseSDDMMAlg_t algorithm, void* /*buffer*/) {
  HEDDLE_TRY(checkPresent(a, b, c));
  if (!isAmong(c->format, {kCsr, kBsr})) return badFormat();
  HEDDLE_TRY(checkAlgorithm(algorithm == CUSPARSE_SDDMM_ALG_DEFAULT));
  const bool isRefused = a->type == CUDA_R_8I || (a->type == CUDA_R_16BF && c->format == kCsr);
  if (a->type != b->type || isRefused || !hasProductTypes(a->type, c->type, compute)) return badTypes();
  HEDDLE_TRY(checkOp(opA, compute));
  HEDDLE_TRY(checkOp(opB, compute));
  // A GPU takes the call, and computes something other than that product.
  if (opA == kConjugated || opB == kConjugated) return notSupported("a conjugated factor");
  const Batch left = dense(*a, opA), right = dense(*b, opB);
  HEDDLE_TRY(checkProduct(left.shape().rows, left.shape().columns, right.shape(), c->rows, c->columns));
  for (const int batches : {a->batches, b->batches}) {
    if (batches != 1) HEDDLE_TRY(checkSize("the batch count of a factor", batches, "that of C", c->batches));
  }
  const auto body = [](ComplexDouble alpha, const Batch& a, const Batch& b, ComplexDouble beta, const Sparse& c) {
    for (int i = 0; i < c.batches; ++i)
      multiplySampled(alpha, a[i % a.count()], b[i % b.count()], beta, memberOf(c, i));
  };
  return queue(call, body, call.scalar(alpha, compute), left, right, call.scalar(beta, compute),
               Used{*c, kWriteValues});
}

inline Status bsrmv(Handle call, cusparseDirection_t direction, Op op, int rows, int columns, int count,
                    const void* alpha, const cusparseMatDescr* about, const void* values, const int* offsets,
                    const int* indices, int block, const void* x, const void* beta, void* y) {
  HEDDLE_LET(pattern, fromArrays(call, about, rows, columns, count, values, offsets, indices));
  HEDDLE_LET(a, ofBlocks(pattern, block, direction));
  return queueProduct(call, op, alpha, a, dense({a.columns, 1, a.columns, const_cast<void*>(x), call.type}), beta,
                      {a.rows, 1, a.rows, y, call.type}, call.type);
}

}  // namespace heddle::libs::sparse
