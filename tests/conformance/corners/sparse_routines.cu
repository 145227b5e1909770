// cuSPARSE: descriptors, vectors, conversions, sorts, incomplete factors, bands, and the phases of solves and SpGEMM
// link: -lcusparse
#include "sparse.h"

constexpr auto kFloat = CUDA_R_32F;
constexpr auto kPolicy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
const float kOne = 1, kTwo = 2, kZero = 0;
cusparseMatDescr_t general;
void* buffer;

int* ints(const Indices& indices) { return static_cast<int*>(storedIndices(indices)); }
float* floats(const Numbers& numbers) { return static_cast<float*>(stored(numbers, kFloat)); }

/// A matrix of floats in the CSR format, as the older routines take it.
struct Csr : Sparse {
  explicit Csr(int rows = 4, int columns = 4) : Sparse(kCsr, rows, columns, kFloat) {}
  int *starts = static_cast<int*>(offsets), *columns = static_cast<int*>(indices), nnz = int(count);
  float* numbers = static_cast<float*>(values);
};

void showCsr(const char* title, const int* starts, int lines, const int* columns, const float* values,
             int perEntry = 1) {
  std::printf("%s\n", title);
  showValues("  offsets", starts, lines + 1);
  showValues("  indices", columns, starts[lines] - starts[0]);
  showValues("  values", values, (starts[lines] - starts[0]) * perEntry);
}

void descriptors() {
  const Csr a;
  cusparseSpMatDescr_t sparse;
  cusparseDnMatDescr_t dense;
  cusparseSpVecDescr_t vector;
  const auto create = [&](int rows, int nnz, void* offsets, void* values, cusparseIndexType_t first = kInt32,
                          cusparseIndexType_t second = kInt32) {
    return cusparseCreateCsr(&sparse, rows, 4, nnz, offsets, a.indices, values, first, second, kFromZero, kFloat);
  };
  SHOW(create(-1, 4, a.offsets, a.values));
  SHOW(create(4, 17, a.offsets, a.values));
  SHOW(create(4, 4, nullptr, a.values));
  SHOW(create(4, 4, a.offsets, nullptr));
  SHOW(create(4, 0, nullptr, nullptr));
  SHOW(create(0, 0, a.offsets, a.values));
  SHOW(create(4, 4, a.offsets, a.values, kInt64, kInt32));
  SHOW(create(4, 4, a.offsets, a.values, kInt32, kInt64));
  SHOW(create(4, 4, a.offsets, a.values, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_16U));
  SHOW(create(4, 4, a.offsets, static_cast<char*>(a.values) + 1));
  SHOW(cusparseCreateDnMat(&dense, 4, 6, 3, a.values, kFloat, kColumns));
  SHOW(cusparseCreateDnMat(&dense, 4, 6, 4, a.values, kFloat, kRows));
  SHOW(cusparseCreateDnMat(&dense, 4, 6, 4, nullptr, kFloat, kColumns));
  SHOW(cusparseCreateDnMat(&dense, 4, 6, 4, a.values, kFloat, kColumns));
  SHOW(cusparseDnMatSetStridedBatch(dense, 2, 4));
  SHOW(cusparseDnMatSetStridedBatch(dense, 2, 0));
  SHOW(cusparseDnMatSetStridedBatch(dense, 0, 24));
  SHOW(cusparseCreateSpVec(&vector, 2, 3, a.indices, a.values, kInt32, kFromZero, kFloat));
  SHOW(cusparseCreateBlockedEll(&sparse, 5, 4, 2, 2, a.indices, a.values, kInt32, kFromZero, kFloat));
  SHOW(cusparseCooSetPointers(a.matrix, a.offsets, a.indices, a.values));
  SHOW(cusparseDestroySpMat(nullptr));
  SHOW(cusparseSetStream(nullptr, nullptr));
  int64_t sizes[3];
  cusparseSpMatGetSize(Sparse(kBsr, 4, 6, kFloat).matrix, sizes, sizes + 1, sizes + 2);
  showValues("the sizes of blocks", sizes, 3);
  for (int status = 0; status < 13; ++status)
    std::printf("%s: %s\n", cusparseGetErrorName(cusparseStatus_t(status)),
                cusparseGetErrorString(cusparseStatus_t(status)));
}

void vectors() {
  for (const auto type : {kFloat, CUDA_C_64F}) {
    const Dense y(6, 1, type);
    void* values = stored(ramp(3, 2), type);
    cusparseSpVecDescr_t x;
    cusparseCreateSpVec(&x, 6, 3, storedIndices({0, 3, 4}, kInt64, 1), values, kInt64, kFromOne, type);
    Factor dot(0, type);
    SHOW(cusparseSpVV(handle, type == kFloat ? N : H, x, y.vector, dot.bytes, type, buffer));
    showNumbers("dot", dot.bytes, type, 1);
    SHOW(cusparseAxpby(handle, Factor({2, 1}, type), x, Factor(3, type), y.vector));
    showNumbers("y", y.values, type, 6);
    SHOW(cusparseRot(handle, Factor(2, type), Factor({3, 1}, type), x, y.vector));
    showNumbers("x", values, type, 3);
    showNumbers("y", y.values, type, 6);
    SHOW(cusparseScatter(handle, x, y.vector));
    showNumbers("y", y.values, type, 6);
    SHOW(cusparseGather(handle, Dense(6, 1, type, kColumns, 1).vector, x));
    showNumbers("x", values, type, 3);
    SHOW(cusparseGather(handle, Dense(8, 1, type).vector, x));
  }
}

void denseConversions() {
  for (const auto format : {kCsr, kCsc, kCoo, kBsr, kBlockedEll}) {
    const Dense dense(4, 6, kFloat, format == kCsc ? kColumns : kRows);
    std::printf("format %d to dense:", format);
    dense.showDigest(cusparseSparseToDense(handle, Sparse(format, 4, 6, kFloat).matrix, dense.matrix,
                                           CUSPARSE_SPARSETODENSE_ALG_DEFAULT, buffer));
    std::printf("\n");
    if (format == kBsr || format == kBlockedEll) continue;
    int *offsets = ints(Indices(32)), *indices = ints(Indices(32));
    float* values = floats(Numbers(32));
    cusparseSpMatDescr_t sparse;
    if (format == kCoo)
      cusparseCreateCoo(&sparse, 4, 6, 0, nullptr, nullptr, nullptr, kInt32, kFromOne, kFloat);
    else
      (format == kCsr ? cusparseCreateCsr : cusparseCreateCsc)(&sparse, 4, 6, 0, offsets, nullptr, nullptr, kInt32,
                                                               kInt32, kFromOne, kFloat);
    SHOW(cusparseDenseToSparse_analysis(handle, dense.matrix, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
    int64_t rows, columns, nnz;
    cusparseSpMatGetSize(sparse, &rows, &columns, &nnz);
    showValues("  after the analysis", offsets, 7);
    (format == kCsr   ? cusparseCsrSetPointers
     : format == kCsc ? cusparseCscSetPointers
                      : cusparseCooSetPointers)(sparse, offsets, indices, values);
    SHOW(cusparseDenseToSparse_convert(handle, dense.matrix, sparse, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
    showValues("  offsets", offsets, format == kCoo ? nnz : 7);
    showValues("  indices", indices, nnz);
    showValues("  values", values, nnz);
  }
}

void conversions() {
  const Csr a(4, 6);
  int *offsets = ints(Indices(64)), *indices = ints(Indices(64)), total = 0;
  float* values = floats(Numbers(64));
  SHOW(cusparseCsr2cscEx2(handle, 4, 6, a.nnz, a.values, a.starts, a.columns, values, offsets, indices, kFloat,
                          CUSPARSE_ACTION_NUMERIC, kFromZero, CUSPARSE_CSR2CSC_ALG1, buffer));
  showCsr("by columns", offsets, 6, indices, values);
  cusparseXcsr2coo(handle, a.starts, a.nnz, 4, indices, kFromZero);
  showValues("rows", indices, a.nnz);
  cusparseXcoo2csr(handle, ints({1, 1, 4}), 3, 5, offsets, kFromOne);
  showValues("offsets", offsets, 6);
  for (const auto direction : {CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN}) {
    cusparseSnnz(handle, direction, 3, 4, general, floats(ramp(16)), 4, offsets, &total);
    showValues("nonzeros of each line", offsets, 3 + direction);
    cusparseXcsr2bsrNnz(handle, direction, 4, 6, general, a.starts, a.columns, 3, general, offsets, &total);
    cusparseScsr2bsr(handle, direction, 4, 6, general, a.numbers, a.starts, a.columns, 3, general, values, offsets,
                     indices);
    showCsr("in blocks", offsets, 2, indices, values, 9);
    float* y = floats(ramp(6, 1));
    cusparseSbsrmv(handle, direction, N, 2, 2, total, &kTwo, general, values, offsets, indices, 3, floats(ramp(6)),
                   &kOne, y);
    showValues("times a vector", y, 6);
    const Csr back(10, 10);
    cusparseSbsr2csr(handle, direction, 2, 2, general, values, offsets, indices, 3, general, back.numbers, back.starts,
                     back.columns);
    showCsr("and back", back.starts, 6, back.columns, back.numbers);
  }
  const Csr b(4, 4);
  cusparseXcsrgeam2Nnz(handle, 4, 6, general, a.nnz, a.starts, a.columns, general, b.nnz, b.starts, b.columns, general,
                       offsets, &total, buffer);
  cusparseScsrgeam2(handle, 4, 6, &kTwo, general, a.nnz, a.numbers, a.starts, a.columns, &kOne, general, b.nnz,
                    b.numbers, b.starts, b.columns, general, values, offsets, indices, buffer);
  showCsr("a sum", offsets, 4, indices, values);
}

void sorts() {
  for (const auto sort : {cusparseXcoosortByRow, cusparseXcoosortByColumn}) {
    int *rows = ints({2, 0, 2, 1, 0}), *columns = ints({3, 3, 1, 0, 2}), *order = ints({10, 11, 12, 13, 14});
    sort(handle, 3, 4, 5, rows, columns, order, buffer);
    showValues("rows", rows, 5);
    showValues("columns", columns, 5);
    showValues("order", order, 5);
  }
  int *columns = ints({3, 0, 2, 1, 0}), *order = ints(Indices(5));
  cusparseCreateIdentityPermutation(handle, 5, order);
  cusparseXcsrsort(handle, 2, 4, 5, general, ints({0, 3, 5}), columns, order, buffer);
  showValues("columns", columns, 5);
  showValues("order", order, 5);
}

void factors(const Indices& starts, const Indices& columns, const Numbers& numbers) {
  const int n = int(starts.size()) - 1, nnz = int(columns.size());
  int *offsets = ints(starts), *indices = ints(columns), pivot = 0;
  float* values = floats(numbers);
  csrilu02Info_t lu;
  cusparseCreateCsrilu02Info(&lu);
  cusparseScsrilu02_analysis(handle, n, nnz, general, values, offsets, indices, lu, kPolicy, buffer);
  int status = cusparseXcsrilu02_zeroPivot(handle, lu, &pivot);
  std::printf("ILU: analysis %d at %d", status, pivot);
  if (status == 0) cusparseScsrilu02(handle, n, nnz, general, values, offsets, indices, lu, kPolicy, buffer);
  status = cusparseXcsrilu02_zeroPivot(handle, lu, &pivot);
  std::printf(", factors %d at %d", status, pivot);
  showValues("", values, status == 0 ? nnz : 0);
  values = floats(numbers);
  csric02Info_t cholesky;
  cusparseCreateCsric02Info(&cholesky);
  cusparseScsric02_analysis(handle, n, nnz, general, values, offsets, indices, cholesky, kPolicy, buffer);
  status = cusparseXcsric02_zeroPivot(handle, cholesky, &pivot);
  std::printf("IC: analysis %d at %d", status, pivot);
  if (status == 0) cusparseScsric02(handle, n, nnz, general, values, offsets, indices, cholesky, kPolicy, buffer);
  status = cusparseXcsric02_zeroPivot(handle, cholesky, &pivot);
  std::printf(", factors %d at %d", status, pivot);
  showValues("", values, status == 0 ? nnz : 0);
}

void bands() {
  const Numbers below = {0, 1, 2, 1}, diagonal = {4, 5, 6, 7}, above = {1, 2, 1, 0};
  float* x = floats(ramp(10));
  SHOW(cusparseSgtsv2(handle, 4, 2, floats(below), floats(diagonal), floats(above), x, 5, buffer));
  showValues("x", x, 10);
  SHOW(cusparseSgtsv2(handle, 2, 1, floats(below), floats(diagonal), floats(above), x, 5, buffer));
  x = floats(ramp(8));
  cusparseSgtsv2StridedBatch(handle, 4, floats({0, 1, 2, 1, 0, 2, 2, 2}), floats({4, 5, 6, 7, 8, 8, 8, 8}),
                             floats({1, 2, 1, 0, 1, 1, 1, 0}), x, 2, 4, buffer);
  showValues("strided", x, 8);
  const Numbers low = {0, 0, 1, 2, 2, 1, 1, 1}, middle = {4, 8, 5, 8, 6, 8, 7, 8}, high = {1, 1, 2, 1, 1, 1, 0, 0};
  x = floats(ramp(8));
  cusparseSgtsvInterleavedBatch(handle, 1, 4, floats(low), floats(middle), floats(high), x, 2, buffer);
  showValues("interleaved", x, 8);
  x = floats(ramp(8));
  cusparseSgpsvInterleavedBatch(handle, 0, 4, floats({0, 0, 0, 0, 1, 2, 1, 2}), floats(low), floats(middle),
                                floats(high), floats({1, 2, 1, 2, 0, 0, 0, 0}), x, 2, buffer);
  showValues("five diagonals", x, 8);
}

void solvePhases() {
  const Csr a;
  const Dense x(4, 1, kFloat), y(4, 1, kFloat);
  cusparseSpSVDescr_t plan;
  cusparseSpSV_createDescr(&plan);
  const auto call = [&](auto function, auto... last) {
    return function(handle, N, &kOne, a.matrix, x.vector, y.vector, kFloat, CUSPARSE_SPSV_ALG_DEFAULT, plan, last...);
  };
  size_t bytes;
  SHOW(call(cusparseSpSV_solve));
  SHOW(call(cusparseSpSV_bufferSize, &bytes));
  SHOW(call(cusparseSpSV_analysis, nullptr));
  SHOW(call(cusparseSpSV_analysis, buffer));
  cudaDeviceSynchronize();
  for (int i = 0; i < a.nnz; ++i) a.numbers[i] *= 2;
  call(cusparseSpSV_solve);
  showNumbers("with values that changed after the analysis", y.values, kFloat, 4);
  cusparseSpSV_updateMatrix(handle, plan, a.values, CUSPARSE_SPSV_UPDATE_GENERAL);
  call(cusparseSpSV_solve);
  showNumbers("after an update", y.values, kFloat, 4);
  cusparseSpSV_updateMatrix(handle, plan, floats({1, 1, 1, 1}), CUSPARSE_SPSV_UPDATE_DIAGONAL);
  call(cusparseSpSV_solve);
  showNumbers("with a new diagonal", y.values, kFloat, 4);
}

void productPhases() {
  const Csr a(4, 6), b(6, 4), c(10, 10);
  cusparseSpMatDescr_t result;
  cusparseCreateCsr(&result, 4, 4, 0, c.offsets, nullptr, nullptr, kInt32, kInt32, kFromZero, kFloat);
  cusparseSpGEMMDescr_t plan;
  cusparseSpGEMM_createDescr(&plan);
  const auto call = [&](auto function, const float* beta, auto... last) {
    return function(handle, N, N, &kTwo, a.matrix, b.matrix, beta, result, kFloat, CUSPARSE_SPGEMM_DEFAULT, plan,
                    last...);
  };
  size_t bytes = 0;
  SHOW(call(cusparseSpGEMM_copy, &kZero));
  for (const auto phase : {cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute}) {
    SHOW(call(phase, &kOne, &bytes, nullptr));
    SHOW(call(phase, &kOne, &bytes, scratch(bytes)));
  }
  int64_t sizes[4];
  cusparseSpMatGetSize(result, sizes, sizes + 1, sizes + 2);
  cusparseSpGEMM_getNumProducts(plan, sizes + 3);
  showValues("sizes, and products", sizes, 4);
  showValues("offsets before the copy", c.starts, 5);
  cusparseCsrSetPointers(result, c.offsets, c.indices, c.values);
  SHOW(call(cusparseSpGEMM_copy, &kOne));
  showCsr("added to what was there", c.starts, 4, c.columns, c.numbers);
}

void reusedProduct() {
  const Csr a(4, 6), b(6, 4), c(10, 10);
  cusparseSpMatDescr_t result;
  cusparseCreateCsr(&result, 4, 4, 0, c.offsets, nullptr, nullptr, kInt32, kInt32, kFromZero, kFloat);
  cusparseSpGEMMDescr_t plan;
  cusparseSpGEMM_createDescr(&plan);
  const auto call = [&](auto function, auto... last) {
    return function(handle, N, N, a.matrix, b.matrix, result, CUSPARSE_SPGEMM_DEFAULT, plan, last...);
  };
  size_t bytes[3];
  call(cusparseSpGEMMreuse_workEstimation, bytes, nullptr);
  call(cusparseSpGEMMreuse_workEstimation, bytes, scratch(bytes[0]));
  call(cusparseSpGEMMreuse_nnz, bytes, nullptr, bytes + 1, nullptr, bytes + 2, nullptr);
  call(cusparseSpGEMMreuse_nnz, bytes, scratch(bytes[0]), bytes + 1, scratch(bytes[1]), bytes + 2, scratch(bytes[2]));
  cusparseCsrSetPointers(result, c.offsets, c.indices, c.values);
  call(cusparseSpGEMMreuse_copy, bytes, nullptr);
  SHOW(call(cusparseSpGEMMreuse_copy, bytes, scratch(bytes[0])));
  for (const float* beta : {&kZero, &kOne}) {
    cusparseSpGEMMreuse_compute(handle, N, N, &kTwo, a.matrix, b.matrix, beta, result, kFloat, CUSPARSE_SPGEMM_DEFAULT,
                                plan);
    showCsr("the product", c.starts, 4, c.columns, c.numbers);
  }
}

void mixedAndCaptured() {
  std::printf("floats times doubles and complex numbers:");
  for (const auto type : {CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}) {
    const Dense x(4, 1, type), y(4, 1, type);
    y.showDigest(cusparseSpMV(handle, N, Factor(2, type), Csr().matrix, x.vector, Factor(1, type), y.vector, type,
                              CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  }
  std::printf("\nbatches that share A, and B:");
  for (const int shared : {0, 1}) {
    const Csr a;
    const Dense b(4, 2, kFloat, kColumns, 0, 2 - shared), c(4, 2, kFloat, kColumns, 1, 2);
    cusparseCsrSetStridedBatch(a.matrix, 2, 0, 0);
    c.showDigest(cusparseSpMM(handle, N, N, &kTwo, a.matrix, b.matrix, &kOne, c.matrix, kFloat,
                              CUSPARSE_SPMM_ALG_DEFAULT, buffer));
  }
  std::printf("\n");

  const Csr a;
  const Dense x(4, 1, kFloat), y(4, 1, kFloat);
  float* factors = floats({1, 1});
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cusparseSetStream(handle, stream);
  cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cusparseSpMV(handle, N, factors, a.matrix, x.vector, factors + 1, y.vector, kFloat, CUSPARSE_SPMV_ALG_DEFAULT,
               buffer);
  SHOW(cudaStreamEndCapture(stream, &graph));
  cudaGraphInstantiate(&executable, graph);
  for (; factors[0] < 3; ++factors[0]) {
    showNumbers("before a launch", y.values, kFloat, 4);
    cudaGraphLaunch(executable, stream);
    showNumbers("after it", y.values, kFloat, 4);
  }
}

void buffers() {
  const Csr a;
  const Dense x(4, 1, kFloat), y(4, 1, kFloat);
  size_t bytes = 0;
  cusparseSpMV_bufferSize(handle, N, &kOne, a.matrix, x.vector, &kOne, y.vector, kFloat, CUSPARSE_SPMV_ALG_DEFAULT,
                          &bytes);
  std::printf("SpMV needs a buffer: %d\n", bytes > 0);
  SHOW(cusparseSpMV(handle, N, &kOne, a.matrix, x.vector, &kOne, y.vector, kFloat, CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
  SHOW(
      cusparseSpMV(handle, N, nullptr, a.matrix, x.vector, &kOne, y.vector, kFloat, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  SHOW(cudaDeviceSynchronize());
}

int main() {
  for (const auto work : {descriptors, vectors, denseConversions, conversions, sorts, bands, solvePhases, productPhases,
                          reusedProduct, mixedAndCaptured, buffers, +[] {
                            const Indices starts = {0, 3, 5, 7}, columns = {0, 1, 2, 0, 1, 0, 2};
                            factors(starts, columns, {4, 2, 2, 2, 5, 2, 10});
                            factors(starts, columns, {4, 2, 2, 2, 1, 2, 10});
                            factors({0, 2, 3, 4}, {0, 1, 0, 2}, {4, 2, 2, 1});
                          }}) {
    apart("the next routines", [&] {
      cusparseCreate(&handle);
      cusparseCreateMatDescr(&general);
      buffer = device<char>(1 << 20);
      work();
    });
  }
}
