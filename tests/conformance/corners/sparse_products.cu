// cuSPARSE's products and triangular solves, in each format, operation and type. A result is a digest, or a (status)
// link: -lcusparse
#include "sparse.h"

constexpr cusparseFormat_t kFormats[] = {kCsr, kCsc, kCoo, kBsr, kBlockedEll, kSlicedEll};
constexpr auto kFloat = CUDA_R_32F, kComplex = CUDA_C_64F;

struct Case {
  cusparseFormat_t format = kCsr;
  cudaDataType in = kFloat, out = in, compute = out;
  cusparseOperation_t opA = N, opB = N;
  cusparseOrder_t orderB = kColumns, orderC = orderB, blocks = kRows;
  cusparseIndexType_t index = kInt32;
  cusparseIndexBase_t base = kFromZero;
  int algorithm = 0, upper = 0, unit = 0, batches = 1, mismatch = 0;

  Sparse sparse(int rows, int columns, cudaDataType type) const {
    return {format, rows, columns, type, index, base, blocks};
  }
  Dense right(int rows, int columns) const {
    return {opB == N ? rows : columns, opB == N ? columns : rows, in, orderB, 0, batches};
  }
  Factor alpha() const { return {{2, 1}, compute}; }
  Factor beta() const { return {-1, compute}; }
  Sparse triangle() const {
    Sparse a = sparse(4, 4, in);
    int fill = upper, diagonal = unit;
    cusparseSpMatSetAttribute(a.matrix, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill);
    cusparseSpMatSetAttribute(a.matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal);
    return a;
  }
};

void spmv(const Case& c) {
  const Sparse a = c.opA == N ? c.sparse(4, 6, c.in) : c.sparse(6, 4, c.in);
  const Dense x(6 + c.mismatch, 1, c.in), y(4, 1, c.out, kColumns, 1);
  const auto call = [&](auto function, auto last) {
    return function(handle, c.opA, c.alpha(), a.matrix, x.vector, c.beta(), y.vector, c.compute,
                    cusparseSpMVAlg_t(c.algorithm), last);
  };
  size_t bytes = 0;
  const int status = call(cusparseSpMV_bufferSize, &bytes);
  y.showDigest(status != 0 ? status : call(cusparseSpMV, scratch(bytes)));
}

void spmm(const Case& c) {
  const Sparse a = c.opA == N ? c.sparse(4, 6, c.in) : c.sparse(6, 4, c.in);
  const Dense b = c.right(6 + c.mismatch, 2), result(4, 2, c.out, c.orderC, 1, c.batches);
  const auto call = [&](auto function, auto last) {
    return function(handle, c.opA, c.opB, c.alpha(), a.matrix, b.matrix, c.beta(), result.matrix, c.compute,
                    cusparseSpMMAlg_t(c.algorithm), last);
  };
  size_t bytes = 0;
  const int status = call(cusparseSpMM_bufferSize, &bytes);
  result.showDigest(status != 0 ? status : call(cusparseSpMM, scratch(bytes)));
}

void sddmm(const Case& c) {
  const Dense a(c.opA == N ? 4 : 2, c.opA == N ? 2 : 4, c.in, c.orderC, 1), b = c.right(2 + c.mismatch, 6);
  const Sparse result = c.sparse(4, 6, c.out);
  const auto call = [&](auto function, auto last) {
    return function(handle, c.opA, c.opB, c.alpha(), a.matrix, b.matrix, c.beta(), result.matrix, c.compute,
                    CUSPARSE_SDDMM_ALG_DEFAULT, last);
  };
  size_t bytes = 0;
  const int status = call(cusparseSDDMM_bufferSize, &bytes);
  result.showDigest(status != 0 ? status : call(cusparseSDDMM, scratch(bytes)));
}

void spsv(const Case& c) {
  const Sparse a = c.triangle();
  const Dense x(4 + c.mismatch, 1, c.in), y(4, 1, c.out, kColumns, 1);
  cusparseSpSVDescr_t plan;
  cusparseSpSV_createDescr(&plan);
  const auto call = [&](auto function, auto... last) {
    return function(handle, c.opA, c.alpha(), a.matrix, x.vector, y.vector, c.compute, CUSPARSE_SPSV_ALG_DEFAULT, plan,
                    last...);
  };
  size_t bytes = 0;
  int status = call(cusparseSpSV_bufferSize, &bytes);
  if (status == 0) status = call(cusparseSpSV_analysis, scratch(bytes));
  y.showDigest(status != 0 ? status : call(cusparseSpSV_solve));
  cusparseSpSV_destroyDescr(plan);
}

void spsm(const Case& c) {
  const Sparse a = c.triangle();
  const Dense b = c.right(4 + c.mismatch, 2), result(4, 2, c.out, c.orderC, 1);
  cusparseSpSMDescr_t plan;
  cusparseSpSM_createDescr(&plan);
  const auto call = [&](auto function, auto... last) {
    return function(handle, c.opA, c.opB, c.alpha(), a.matrix, b.matrix, result.matrix, c.compute,
                    CUSPARSE_SPSM_ALG_DEFAULT, plan, last...);
  };
  size_t bytes = 0;
  int status = call(cusparseSpSM_bufferSize, &bytes);
  if (status == 0) status = call(cusparseSpSM_analysis, scratch(bytes));
  result.showDigest(status != 0 ? status : call(cusparseSpSM_solve));
  cusparseSpSM_destroyDescr(plan);
}

void spgemm(const Case& c) {
  const Sparse a = c.sparse(4, 4, c.in), b = c.sparse(4 + c.mismatch, 4, c.in);
  void* offsets = scratch(64);
  cusparseSpMatDescr_t result;
  cusparseCreateCsr(&result, 4, 4, 0, offsets, nullptr, nullptr, c.index, c.index, c.base, c.out);
  cusparseSpGEMMDescr_t plan;
  cusparseSpGEMM_createDescr(&plan);
  const auto call = [&](auto function, auto... last) {
    return function(handle, c.opA, c.opB, c.alpha(), a.matrix, b.matrix, Factor(0, c.compute), result, c.compute,
                    CUSPARSE_SPGEMM_DEFAULT, plan, last...);
  };
  int status = 0;
  for (const auto phase : {cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute}) {
    size_t bytes = 0;
    if (status == 0) status = call(phase, &bytes, nullptr);
    if (status == 0) status = call(phase, &bytes, scratch(bytes));
  }
  void* values = scratch(256);
  if (status == 0) cusparseCsrSetPointers(result, offsets, scratch(256), values);
  showDigest(status != 0 ? status : call(cusparseSpGEMM_copy), values, c.out, 16);
  cusparseSpGEMM_destroyDescr(plan);
}

#define WITH(...)   \
  do {              \
    Case c = plain; \
    __VA_ARGS__;    \
    routine(c);     \
  } while (false)

void probe(const char* name, void (*routine)(const Case&), bool isSolve = false) {
  std::printf(
      "== %s: plain; A transposed; B transposed; rows; mixed orders; 64 bits; from one; complex; A, and B, "
      "conjugated\n",
      name);
  for (const auto format : kFormats) {
    const Case plain = {format};
    std::printf("format %d:", format);
    routine(plain);
    WITH(c.opA = T);
    WITH(c.opB = T);
    WITH(c.orderB = c.orderC = kRows);
    WITH(c.orderC = kRows);
    WITH(c.index = kInt64);
    WITH(c.base = kFromOne);
    WITH(c.in = c.out = c.compute = kComplex);
    WITH(c.in = c.out = c.compute = kComplex, c.opA = H);
    WITH(c.in = c.out = c.compute = kComplex, c.opB = H);
    if (format == kBsr) WITH(c.blocks = kColumns);
    if (isSolve) WITH(c.upper = 1);
    if (isSolve) WITH(c.upper = c.unit = 1, c.opA = T);
    std::printf("\n");
  }
  const Case plain;
  std::printf("sizes that differ, and a conjugate of reals:");
  WITH(c.mismatch = 2);
  WITH(c.opA = H);
  const cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_R_8I, CUDA_R_32I};
  for (const auto in : types) {
    std::printf("\ntype %d, computed in itself, in floats, to floats and to integers:", in);
    WITH(c.in = c.out = c.compute = in);
    WITH(c.in = c.out = in);
    WITH(c.in = in);
    WITH(c.in = in, c.out = c.compute = CUDA_R_32I);
  }
  std::printf("\n");
}

void algorithms(const char* name, void (*routine)(const Case&), std::initializer_list<int> numbers) {
  for (const auto format : {kCsr, kCsc, kCoo}) {
    const Case plain = {format};
    std::printf("%s of format %d, by algorithm and then in a batch:", name, format);
    for (const int number : numbers) WITH(c.algorithm = number);
    if (routine == spmm) WITH(c.batches = 2);
    std::printf("\n");
  }
}

int main() {
  const auto alone = [](const char* title, auto work) { apart(title, [&] { cusparseCreate(&handle), work(); }); };
  alone("products with a vector", [] { algorithms("SpMV", spmv, {1, 2, 3, 4, 5, 99}), probe("SpMV", spmv); });
  alone("products with a matrix", [] { algorithms("SpMM", spmm, {1, 2, 3, 4, 5, 6, 13, 99}), probe("SpMM", spmm); });
  alone("sampled products", [] { probe("SDDMM", sddmm); });
  alone("solves for a vector", [] { probe("SpSV", spsv, true); });
  alone("solves for a matrix", [] { probe("SpSM", spsm, true); });
  alone("products of sparse matrices", [] { probe("SpGEMM", spgemm); });
}
