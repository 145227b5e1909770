/* cuBLASXt: products of matrices that lie on the host or on any device. Each call waits for its result. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#ifdef HEDDLE_BUILDING_CUBLAS /* The library defines the names that cublas_v2.h takes over. */
#include "cublas_api.h"
#else
#include "cublas_v2.h"
#endif

typedef struct cublasXtContext* cublasXtHandle_t;

typedef enum {
  CUBLASXT_PINNING_DISABLED = 0,
  CUBLASXT_PINNING_ENABLED = 1,
} cublasXtPinnedMemMode_t;

typedef enum {
  CUBLASXT_FLOAT = 0,
  CUBLASXT_DOUBLE = 1,
  CUBLASXT_COMPLEX = 2,
  CUBLASXT_DOUBLECOMPLEX = 3,
} cublasXtOpType_t;

typedef enum {
  CUBLASXT_GEMM = 0,
  CUBLASXT_SYRK = 1,
  CUBLASXT_HERK = 2,
  CUBLASXT_SYMM = 3,
  CUBLASXT_HEMM = 4,
  CUBLASXT_TRSM = 5,
  CUBLASXT_SYR2K = 6,
  CUBLASXT_HER2K = 7,
  CUBLASXT_SPMM = 8,
  CUBLASXT_SYRKX = 9,
  CUBLASXT_HERKX = 10,
  CUBLASXT_TRMM = 11,
  CUBLASXT_ROUTINE_MAX = 12,
} cublasXtBlasOp_t;

/* X(name, shape, parameters) is the function cublasXt<name>. blas_routines.h explains the letters. */
/* clang-format off */
#define HEDDLE_XT_SELF_ADJOINT(X, T, R, P) \
  X(P##mm, symm, (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, size_t m, size_t n, \
    const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, const T* beta, T* c, size_t ldc)) \
  X(P##rk, syrk, (cublasXtHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, size_t n, size_t k, \
    const R* alpha, const T* a, size_t lda, const R* beta, T* c, size_t ldc)) \
  X(P##r2k, syr2k, (cublasXtHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, size_t n, size_t k, \
    const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, const R* beta, T* c, size_t ldc)) \
  X(P##rkx, syrkx, (cublasXtHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, size_t n, size_t k, \
    const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, const R* beta, T* c, size_t ldc))

#define HEDDLE_XT_ANY(X, T, P) \
  HEDDLE_XT_SELF_ADJOINT(X, T, T, P##sy) \
  X(P##gemm, gemm, (cublasXtHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, size_t m, size_t n, \
    size_t k, const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, const T* beta, T* c, size_t ldc)) \
  X(P##spmm, spmm, (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, size_t m, size_t n, \
    const T* alpha, const T* a, const T* b, size_t ldb, const T* beta, T* c, size_t ldc)) \
  X(P##trsm, trsm, (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, size_t m, size_t n, const T* alpha, const T* a, size_t lda, T* b, size_t ldb)) \
  X(P##trmm, trmm, (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op, \
    cublasDiagType_t diagonal, size_t m, size_t n, const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, \
    T* c, size_t ldc))

#define HEDDLE_XT_ROUTINES(X) \
  HEDDLE_XT_ANY(X, float, S) \
  HEDDLE_XT_ANY(X, double, D) \
  HEDDLE_XT_ANY(X, cuComplex, C) \
  HEDDLE_XT_ANY(X, cuDoubleComplex, Z) \
  HEDDLE_XT_SELF_ADJOINT(X, cuComplex, float, Che) \
  HEDDLE_XT_SELF_ADJOINT(X, cuDoubleComplex, double, Zhe)
/* clang-format on */

HEDDLE_BEGIN_API

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtMaxBoards(int* boards);
cublasStatus_t cublasXtGetNumBoards(int count, int* devices, int* boards);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int* devices);

/* How a GPU divides the work. The CPU device does it in one piece. */
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int size);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int* size);
cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode);
cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t* mode);
cublasStatus_t cublasXtSetCpuRoutine(cublasXtHandle_t handle, cublasXtBlasOp_t op, cublasXtOpType_t type,
                                     void* routine);
cublasStatus_t cublasXtSetCpuRatio(cublasXtHandle_t handle, cublasXtBlasOp_t op, cublasXtOpType_t type, float ratio);

#define HEDDLE_DECLARE(name, shape, parameters) cublasStatus_t cublasXt##name parameters;
HEDDLE_XT_ROUTINES(HEDDLE_DECLARE)
#undef HEDDLE_DECLARE

HEDDLE_END_API

#endif
