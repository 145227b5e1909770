/* cuBLAS's routines, which cublas_api.h declares and the library defines from this table.
 *
 *   X(name, tag, wide, shape, parameters) is the function cublas<name><tag><wide>.
 *
 * `shape` names the code in src/api/libs/blas that checks and runs it. P is the letter of the element type T, R is
 * T's real type, and I is the type of sizes: int, or int64_t where W is _64. */
#ifndef HEDDLE_LIBS_BLAS_ROUTINES_H
#define HEDDLE_LIBS_BLAS_ROUTINES_H

/* clang-format off */
#define HEDDLE_BLAS_ANY(X, W, I, T, R, P, IP, RP) \
  X(IP##amax, _v2, W, findIndex, (cublasHandle_t handle, I n, const T* x, I incx, I* result)) \
  X(IP##amin, _v2, W, findIndex, (cublasHandle_t handle, I n, const T* x, I incx, I* result)) \
  X(RP##asum, _v2, W, norm, (cublasHandle_t handle, I n, const T* x, I incx, R* result)) \
  X(RP##nrm2, _v2, W, norm, (cublasHandle_t handle, I n, const T* x, I incx, R* result)) \
  X(P##axpy, _v2, W, axpy, (cublasHandle_t handle, I n, const T* alpha, const T* x, I incx, T* y, I incy)) \
  X(P##copy, _v2, W, pairwise, (cublasHandle_t handle, I n, const T* x, I incx, T* y, I incy)) \
  X(P##swap, _v2, W, pairwise, (cublasHandle_t handle, I n, T* x, I incx, T* y, I incy)) \
  X(P##scal, _v2, W, scal, (cublasHandle_t handle, I n, const T* alpha, T* x, I incx)) \
  X(P##rot, _v2, W, rot, (cublasHandle_t handle, I n, T* x, I incx, T* y, I incy, const R* c, const T* s)) \
  X(P##gemv, _v2, W, gemv, (cublasHandle_t handle, cublasOperation_t op, I m, I n, const T* alpha, const T* a, \
    I lda, const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##gbmv, _v2, W, gbmv, (cublasHandle_t handle, cublasOperation_t op, I m, I n, I kl, I ku, const T* alpha, \
    const T* a, I lda, const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##symv, _v2, W, symv, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* a, I lda, \
    const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##syr, _v2, W, syr, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    T* a, I lda)) \
  X(P##trmv, _v2, W, trmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, const T* a, I lda, T* x, I incx)) \
  X(P##trsv, _v2, W, trmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, const T* a, I lda, T* x, I incx)) \
  X(P##tbmv, _v2, W, tbmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, I k, const T* a, I lda, T* x, I incx)) \
  X(P##tbsv, _v2, W, tbmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, I k, const T* a, I lda, T* x, I incx)) \
  X(P##tpmv, _v2, W, tpmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, const T* a, T* x, I incx)) \
  X(P##tpsv, _v2, W, tpmv, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, I n, const T* a, T* x, I incx)) \
  X(P##gemm, _v2, W, gemm, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const T* alpha, const T* a, I lda, const T* b, I ldb, const T* beta, T* c, I ldc)) \
  X(P##symm, _v2, W, symm, (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, I m, I n, \
    const T* alpha, const T* a, I lda, const T* b, I ldb, const T* beta, T* c, I ldc)) \
  X(P##syrk, _v2, W, syrk, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, \
    const T* alpha, const T* a, I lda, const T* beta, T* c, I ldc)) \
  X(P##syr2k, _v2, W, syr2k, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, \
    const T* alpha, const T* a, I lda, const T* b, I ldb, const T* beta, T* c, I ldc)) \
  X(P##trsm, _v2, W, trsm, (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, \
    cublasOperation_t op, cublasDiagType_t diagonal, I m, I n, const T* alpha, const T* a, I lda, T* b, I ldb)) \
  X(P##trmm, _v2, W, trmm, (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, \
    cublasOperation_t op, cublasDiagType_t diagonal, I m, I n, const T* alpha, const T* a, I lda, const T* b, I ldb, \
    T* c, I ldc))

#define HEDDLE_BLAS_REAL(X, W, I, T, P) \
  X(P##dot, _v2, W, dot, (cublasHandle_t handle, I n, const T* x, I incx, const T* y, I incy, T* result)) \
  X(P##rotm, _v2, W, rotm, (cublasHandle_t handle, I n, T* x, I incx, T* y, I incy, const T* parameters)) \
  X(P##ger, _v2, W, ger, (cublasHandle_t handle, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, \
    T* a, I lda)) \
  X(P##sbmv, _v2, W, sbmv, (cublasHandle_t handle, cublasFillMode_t fill, I n, I k, const T* alpha, const T* a, \
    I lda, const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##spmv, _v2, W, spmv, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* a, \
    const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##spr, _v2, W, spr, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    T* a)) \
  X(P##spr2, _v2, W, spr2, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    const T* y, I incy, T* a)) \
  X(P##syr2, _v2, W, syr2, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    const T* y, I incy, T* a, I lda))

#define HEDDLE_BLAS_COMPLEX(X, W, I, T, R, P, PR) \
  X(P##dotu, _v2, W, dot, (cublasHandle_t handle, I n, const T* x, I incx, const T* y, I incy, T* result)) \
  X(P##dotc, _v2, W, dot, (cublasHandle_t handle, I n, const T* x, I incx, const T* y, I incy, T* result)) \
  X(PR##scal, _v2, W, scal, (cublasHandle_t handle, I n, const R* alpha, T* x, I incx)) \
  X(PR##rot, _v2, W, rot, (cublasHandle_t handle, I n, T* x, I incx, T* y, I incy, const R* c, const R* s)) \
  X(P##geru, _v2, W, ger, (cublasHandle_t handle, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, \
    T* a, I lda)) \
  X(P##gerc, _v2, W, ger, (cublasHandle_t handle, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, \
    T* a, I lda)) \
  X(P##hemv, _v2, W, symv, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* a, I lda, \
    const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##hbmv, _v2, W, sbmv, (cublasHandle_t handle, cublasFillMode_t fill, I n, I k, const T* alpha, const T* a, \
    I lda, const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##hpmv, _v2, W, spmv, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* a, \
    const T* x, I incx, const T* beta, T* y, I incy)) \
  X(P##her, _v2, W, syr, (cublasHandle_t handle, cublasFillMode_t fill, I n, const R* alpha, const T* x, I incx, \
    T* a, I lda)) \
  X(P##her2, _v2, W, syr2, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    const T* y, I incy, T* a, I lda)) \
  X(P##syr2, _v2, W, complexSyr2, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, \
    I incx, const T* y, I incy, T* a, I lda)) \
  X(P##hpr, _v2, W, spr, (cublasHandle_t handle, cublasFillMode_t fill, I n, const R* alpha, const T* x, I incx, \
    T* a)) \
  X(P##hpr2, _v2, W, spr2, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* alpha, const T* x, I incx, \
    const T* y, I incy, T* a)) \
  X(P##hemm, _v2, W, symm, (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, I m, I n, \
    const T* alpha, const T* a, I lda, const T* b, I ldb, const T* beta, T* c, I ldc)) \
  X(P##herk, _v2, W, syrk, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, \
    const R* alpha, const T* a, I lda, const R* beta, T* c, I ldc)) \
  X(P##her2k, _v2, W, syr2k, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, \
    const T* alpha, const T* a, I lda, const T* b, I ldb, const R* beta, T* c, I ldc))

#define HEDDLE_BLAS_ROTATIONS(X, T, R, P) \
  X(P##rotg, _v2, , rotg, (cublasHandle_t handle, T* a, T* b, R* c, T* s))
#define HEDDLE_BLAS_MODIFIED_ROTATIONS(X, T, P) \
  X(P##rotmg, _v2, , rotmg, (cublasHandle_t handle, T* d1, T* d2, T* x, const T* y, T* parameters))

#define HEDDLE_BLAS_STANDARD_SIZED(X, W, I) \
  HEDDLE_BLAS_ANY(X, W, I, float, float, S, Is, S) \
  HEDDLE_BLAS_ANY(X, W, I, double, double, D, Id, D) \
  HEDDLE_BLAS_ANY(X, W, I, cuComplex, float, C, Ic, Sc) \
  HEDDLE_BLAS_ANY(X, W, I, cuDoubleComplex, double, Z, Iz, Dz) \
  HEDDLE_BLAS_REAL(X, W, I, float, S) \
  HEDDLE_BLAS_REAL(X, W, I, double, D) \
  HEDDLE_BLAS_COMPLEX(X, W, I, cuComplex, float, C, Cs) \
  HEDDLE_BLAS_COMPLEX(X, W, I, cuDoubleComplex, double, Z, Zd)

/* The routines that every BLAS has. */
#define HEDDLE_BLAS_STANDARD(X) \
  HEDDLE_BLAS_STANDARD_SIZED(X, , int) \
  HEDDLE_BLAS_STANDARD_SIZED(X, _64, int64_t) \
  HEDDLE_BLAS_MODIFIED_ROTATIONS(X, float, S) \
  HEDDLE_BLAS_MODIFIED_ROTATIONS(X, double, D) \
  HEDDLE_BLAS_ROTATIONS(X, float, float, S) \
  HEDDLE_BLAS_ROTATIONS(X, double, double, D) \
  HEDDLE_BLAS_ROTATIONS(X, cuComplex, float, C) \
  HEDDLE_BLAS_ROTATIONS(X, cuDoubleComplex, double, Z)

#define HEDDLE_BLAS_PRODUCTS(X, W, I, T, NAME) \
  X(NAME##Batched, , W, gemmBatched, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, \
    I n, I k, const T* alpha, const T* const* a, I lda, const T* const* b, I ldb, const T* beta, T* const* c, I ldc, \
    I count)) \
  X(NAME##StridedBatched, , W, gemmStrided, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, \
    I m, I n, I k, const T* alpha, const T* a, I lda, long long strideA, const T* b, I ldb, long long strideB, \
    const T* beta, T* c, I ldc, long long strideC, I count))

/* F is the type of the factors, and Y that of the result. */
#define HEDDLE_BLAS_GEMV(X, W, I, F, T, Y, P) \
  X(P##gemvBatched, , W, gemvBatched, (cublasHandle_t handle, cublasOperation_t op, I m, I n, const F* alpha, \
    const T* const* a, I lda, const T* const* x, I incx, const F* beta, Y* const* y, I incy, I count)) \
  X(P##gemvStridedBatched, , W, gemvStrided, (cublasHandle_t handle, cublasOperation_t op, I m, I n, const F* alpha, \
    const T* a, I lda, long long strideA, const T* x, I incx, long long strideX, const F* beta, Y* y, I incy, \
    long long strideY, I count))

#define HEDDLE_BLAS_RANK_K(X, W, I, T, B, NAME) \
  X(NAME, , W, syrkx, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, const T* alpha, \
    const T* a, I lda, const T* b, I ldb, const B* beta, T* c, I ldc))

#define HEDDLE_BLAS_RANK_K_EX(X, W, I, F, NAME) \
  X(NAME, , W, csyrkEx, (cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, I n, I k, \
    const F* alpha, const void* a, cudaDataType typeA, I lda, const F* beta, void* c, cudaDataType typeC, I ldc))

#define HEDDLE_BLAS_GEMM_EX(X, W, I, F, NAME) \
  X(NAME, , W, singleGemmEx, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const F* alpha, const void* a, cudaDataType typeA, I lda, const void* b, cudaDataType typeB, I ldb, \
    const F* beta, void* c, cudaDataType typeC, I ldc))

#define HEDDLE_BLAS_GROUPS(X, W, I, T, P) \
  X(P##gemmGroupedBatched, , W, gemmGrouped, (cublasHandle_t handle, const cublasOperation_t* opA, \
    const cublasOperation_t* opB, const I* m, const I* n, const I* k, const T* alpha, const T* const* a, \
    const I* lda, const T* const* b, const I* ldb, const T* beta, T* const* c, const I* ldc, I groups, const I* sizes))

#define HEDDLE_BLAS_EXTRAS(X, W, I, T, P) \
  X(P##geam, , W, geam, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, \
    const T* alpha, const T* a, I lda, const T* beta, const T* b, I ldb, T* c, I ldc)) \
  X(P##dgmm, , W, dgmm, (cublasHandle_t handle, cublasSideMode_t side, I m, I n, const T* a, I lda, const T* x, \
    I incx, T* c, I ldc)) \
  HEDDLE_BLAS_GEMV(X, W, I, T, T, T, P) \
  HEDDLE_BLAS_RANK_K(X, W, I, T, T, P##syrkx) \
  X(P##trsmBatched, , W, trsmBatched, (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, \
    cublasOperation_t op, cublasDiagType_t diagonal, I m, I n, const T* alpha, const T* const* a, I lda, \
    T* const* b, I ldb, I count))

#define HEDDLE_BLAS_SOLVERS(X, I, T, P) \
  X(P##getrfBatched, , , getrfBatched, (cublasHandle_t handle, I n, T* const* a, I lda, int* pivots, int* info, \
    I count)) \
  X(P##getrsBatched, , , getrsBatched, (cublasHandle_t handle, cublasOperation_t op, I n, I k, const T* const* a, \
    I lda, const int* pivots, T* const* b, I ldb, int* info, I count)) \
  X(P##getriBatched, , , getriBatched, (cublasHandle_t handle, I n, const T* const* a, I lda, const int* pivots, \
    T* const* c, I ldc, int* info, I count)) \
  X(P##matinvBatched, , , matinvBatched, (cublasHandle_t handle, I n, const T* const* a, I lda, T* const* c, I ldc, \
    int* info, I count)) \
  X(P##gelsBatched, , , gelsBatched, (cublasHandle_t handle, cublasOperation_t op, I m, I n, I k, T* const* a, \
    I lda, T* const* c, I ldc, int* info, int* ranks, I count)) \
  X(P##tpttr, , , tpttr, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* triangle, T* a, I lda)) \
  X(P##trttp, , , trttp, (cublasHandle_t handle, cublasFillMode_t fill, I n, const T* a, I lda, T* triangle)) \
  X(P##geqrfBatched, , , geqrfBatched, (cublasHandle_t handle, I m, I n, T* const* a, I lda, T* const* tau, \
    int* info, I count))

#define HEDDLE_BLAS_MIXED(X, W, I) \
  X(Hgemm, , W, gemm, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const __half* alpha, const __half* a, I lda, const __half* b, I ldb, const __half* beta, __half* c, I ldc)) \
  X(Cgemm3m, , W, gemm, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const cuComplex* alpha, const cuComplex* a, I lda, const cuComplex* b, I ldb, const cuComplex* beta, \
    cuComplex* c, I ldc)) \
  X(Zgemm3m, , W, gemm, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const cuDoubleComplex* alpha, const cuDoubleComplex* a, I lda, const cuDoubleComplex* b, I ldb, \
    const cuDoubleComplex* beta, cuDoubleComplex* c, I ldc)) \
  HEDDLE_BLAS_PRODUCTS(X, W, I, __half, Hgemm) \
  HEDDLE_BLAS_PRODUCTS(X, W, I, cuComplex, Cgemm3m) \
  HEDDLE_BLAS_GEMV(X, W, I, float, __half, __half, HSH) \
  HEDDLE_BLAS_GEMV(X, W, I, float, __half, float, HSS) \
  HEDDLE_BLAS_GEMV(X, W, I, float, __nv_bfloat16, __nv_bfloat16, TST) \
  HEDDLE_BLAS_GEMV(X, W, I, float, __nv_bfloat16, float, TSS) \
  HEDDLE_BLAS_RANK_K(X, W, I, cuComplex, float, Cherkx) \
  HEDDLE_BLAS_RANK_K(X, W, I, cuDoubleComplex, double, Zherkx) \
  HEDDLE_BLAS_RANK_K_EX(X, W, I, cuComplex, CsyrkEx) \
  HEDDLE_BLAS_RANK_K_EX(X, W, I, cuComplex, Csyrk3mEx) \
  HEDDLE_BLAS_RANK_K_EX(X, W, I, float, CherkEx) \
  HEDDLE_BLAS_RANK_K_EX(X, W, I, float, Cherk3mEx) \
  HEDDLE_BLAS_GEMM_EX(X, W, I, float, SgemmEx) \
  HEDDLE_BLAS_GEMM_EX(X, W, I, cuComplex, CgemmEx) \
  HEDDLE_BLAS_GEMM_EX(X, W, I, cuComplex, Cgemm3mEx) \
  HEDDLE_BLAS_GROUPS(X, W, I, float, S) \
  HEDDLE_BLAS_GROUPS(X, W, I, double, D) \
  X(GemmGroupedBatchedEx, , W, gemmGroupedEx, (cublasHandle_t handle, const cublasOperation_t* opA, \
    const cublasOperation_t* opB, const I* m, const I* n, const I* k, const void* alpha, const void* const* a, \
    cudaDataType typeA, const I* lda, const void* const* b, cudaDataType typeB, const I* ldb, const void* beta, \
    void* const* c, cudaDataType typeC, const I* ldc, I groups, const I* sizes, cublasComputeType_t compute)) \
  X(GemmEx, , W, gemmEx, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, I n, I k, \
    const void* alpha, const void* a, cudaDataType typeA, I lda, const void* b, cudaDataType typeB, I ldb, \
    const void* beta, void* c, cudaDataType typeC, I ldc, cublasComputeType_t compute, cublasGemmAlgo_t algo)) \
  X(GemmBatchedEx, , W, gemmBatchedEx, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, I m, \
    I n, I k, const void* alpha, const void* const* a, cudaDataType typeA, I lda, const void* const* b, \
    cudaDataType typeB, I ldb, const void* beta, void* const* c, cudaDataType typeC, I ldc, I count, \
    cublasComputeType_t compute, cublasGemmAlgo_t algo)) \
  X(GemmStridedBatchedEx, , W, gemmStridedEx, (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, \
    I m, I n, I k, const void* alpha, const void* a, cudaDataType typeA, I lda, long long strideA, const void* b, \
    cudaDataType typeB, I ldb, long long strideB, const void* beta, void* c, cudaDataType typeC, I ldc, \
    long long strideC, I count, cublasComputeType_t compute, cublasGemmAlgo_t algo)) \
  X(AxpyEx, , W, axpyEx, (cublasHandle_t handle, I n, const void* alpha, cudaDataType typeAlpha, const void* x, \
    cudaDataType typeX, I incx, void* y, cudaDataType typeY, I incy, cudaDataType execution)) \
  X(ScalEx, , W, scalEx, (cublasHandle_t handle, I n, const void* alpha, cudaDataType typeAlpha, void* x, \
    cudaDataType typeX, I incx, cudaDataType execution)) \
  X(DotEx, , W, dotEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, const void* y, \
    cudaDataType typeY, I incy, void* result, cudaDataType typeResult, cudaDataType execution)) \
  X(DotcEx, , W, dotEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, const void* y, \
    cudaDataType typeY, I incy, void* result, cudaDataType typeResult, cudaDataType execution)) \
  X(CopyEx, , W, copyEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, void* y, \
    cudaDataType typeY, I incy)) \
  X(SwapEx, , W, swapEx, (cublasHandle_t handle, I n, void* x, cudaDataType typeX, I incx, void* y, \
    cudaDataType typeY, I incy)) \
  X(RotEx, , W, rotEx, (cublasHandle_t handle, I n, void* x, cudaDataType typeX, I incx, void* y, cudaDataType typeY, \
    I incy, const void* c, const void* s, cudaDataType typeCs, cudaDataType execution)) \
  X(IamaxEx, , W, findIndexEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, I* result)) \
  X(IaminEx, , W, findIndexEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, I* result)) \
  X(AsumEx, , W, normEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, void* result, \
    cudaDataType typeResult, cudaDataType execution)) \
  X(Nrm2Ex, , W, normEx, (cublasHandle_t handle, I n, const void* x, cudaDataType typeX, I incx, void* result, \
    cudaDataType typeResult, cudaDataType execution))

#define HEDDLE_BLAS_EXTENSIONS_TYPED(X, T, P) \
  HEDDLE_BLAS_PRODUCTS(X, , int, T, P##gemm) \
  HEDDLE_BLAS_PRODUCTS(X, _64, int64_t, T, P##gemm) \
  HEDDLE_BLAS_EXTRAS(X, , int, T, P) \
  HEDDLE_BLAS_EXTRAS(X, _64, int64_t, T, P) \
  HEDDLE_BLAS_SOLVERS(X, int, T, P)

/* The routines that cuBLAS adds. */
#define HEDDLE_BLAS_EXTENSIONS(X) \
  HEDDLE_BLAS_EXTENSIONS_TYPED(X, float, S) \
  HEDDLE_BLAS_EXTENSIONS_TYPED(X, double, D) \
  HEDDLE_BLAS_EXTENSIONS_TYPED(X, cuComplex, C) \
  HEDDLE_BLAS_EXTENSIONS_TYPED(X, cuDoubleComplex, Z) \
  HEDDLE_BLAS_MIXED(X, , int) \
  HEDDLE_BLAS_MIXED(X, _64, int64_t)

#define HEDDLE_BLAS_TRANSFERS_SIZED(X, W, I) \
  X(SetVector, , W, copyVector, (I n, I size, const void* x, I incx, void* y, I incy)) \
  X(GetVector, , W, copyVector, (I n, I size, const void* x, I incx, void* y, I incy)) \
  X(SetVectorAsync, , W, copyVectorAsync, (I n, I size, const void* x, I incx, void* y, I incy, \
    cudaStream_t stream)) \
  X(GetVectorAsync, , W, copyVectorAsync, (I n, I size, const void* x, I incx, void* y, I incy, \
    cudaStream_t stream)) \
  X(SetMatrix, , W, copyMatrix, (I rows, I columns, I size, const void* a, I lda, void* b, I ldb)) \
  X(GetMatrix, , W, copyMatrix, (I rows, I columns, I size, const void* a, I lda, void* b, I ldb)) \
  X(SetMatrixAsync, , W, copyMatrixAsync, (I rows, I columns, I size, const void* a, I lda, void* b, I ldb, \
    cudaStream_t stream)) \
  X(GetMatrixAsync, , W, copyMatrixAsync, (I rows, I columns, I size, const void* a, I lda, void* b, I ldb, \
    cudaStream_t stream))

/* Copies between the host and the device, which take no handle. */
#define HEDDLE_BLAS_TRANSFERS(X) HEDDLE_BLAS_TRANSFERS_SIZED(X, , int) HEDDLE_BLAS_TRANSFERS_SIZED(X, _64, int64_t)
/* clang-format on */

#endif
