/* cuBLAS on host memory and several GPUs. Programs that use it build, and the CPU device refuses each call. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#include "cublas_v2.h"

typedef struct cublasXtContext* cublasXtHandle_t;

typedef enum { CUBLASXT_PINNING_DISABLED, CUBLASXT_PINNING_ENABLED } cublasXtPinnedMemMode_t;
typedef enum { CUBLASXT_FLOAT, CUBLASXT_DOUBLE, CUBLASXT_COMPLEX, CUBLASXT_DOUBLECOMPLEX } cublasXtOpType_t;
typedef enum {
  CUBLASXT_GEMM,
  CUBLASXT_SYRK,
  CUBLASXT_HERK,
  CUBLASXT_SYMM,
  CUBLASXT_HEMM,
  CUBLASXT_TRSM,
  CUBLASXT_SYR2K,
  CUBLASXT_HER2K,
  CUBLASXT_SPMM,
  CUBLASXT_SYRKX,
  CUBLASXT_HERKX,
  CUBLASXT_TRMM,
  CUBLASXT_ROUTINE_MAX,
} cublasXtBlasOp_t;

HEDDLE_BEGIN_API

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtGetNumBoards(int count, int* devices, int* boards);
cublasStatus_t cublasXtMaxBoards(int* boards);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int* devices);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int side);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int* side);
cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode);
cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t* mode);
cublasStatus_t cublasXtSetCpuRoutine(cublasXtHandle_t handle, cublasXtBlasOp_t routine, cublasXtOpType_t type,
                                     void* code);
cublasStatus_t cublasXtSetCpuRatio(cublasXtHandle_t handle, cublasXtBlasOp_t routine, cublasXtOpType_t type,
                                   float ratio);

/* clang-format off */
#define HEDDLE_XT(name, ...) cublasStatus_t cublasXt##name(cublasXtHandle_t handle, __VA_ARGS__);
#define HEDDLE_XT_INPUTS(T) const T* alpha, const T* a, size_t lda, const T* b, size_t ldb
#define HEDDLE_XT_SQUARE cublasFillMode_t fill, cublasOperation_t op, size_t n, size_t k
#define HEDDLE_XT_SIDED cublasSideMode_t side, cublasFillMode_t fill
/* For symmetric matrices, and for Hermitian ones, where some scalars are of the real type S. */
#define HEDDLE_XT_SYMMETRIC(P, T, S) \
  HEDDLE_XT(P##mm, HEDDLE_XT_SIDED, size_t m, size_t n, HEDDLE_XT_INPUTS(T), const T* beta, T* c, size_t ldc) \
  HEDDLE_XT(P##rk, HEDDLE_XT_SQUARE, const S* alpha, const T* a, size_t lda, const S* beta, T* c, size_t ldc) \
  HEDDLE_XT(P##r2k, HEDDLE_XT_SQUARE, HEDDLE_XT_INPUTS(T), const S* beta, T* c, size_t ldc) \
  HEDDLE_XT(P##rkx, HEDDLE_XT_SQUARE, HEDDLE_XT_INPUTS(T), const S* beta, T* c, size_t ldc)
#define HEDDLE_XT_ANY(P, T) \
  HEDDLE_XT_SYMMETRIC(P##sy, T, T) \
  HEDDLE_XT(P##gemm, cublasOperation_t opA, cublasOperation_t opB, size_t m, size_t n, size_t k, HEDDLE_XT_INPUTS(T), \
    const T* beta, T* c, size_t ldc) \
  HEDDLE_XT(P##spmm, HEDDLE_XT_SIDED, size_t m, size_t n, const T* alpha, const T* packed, const T* b, size_t ldb, \
    const T* beta, T* c, size_t ldc) \
  HEDDLE_XT(P##trsm, HEDDLE_XT_SIDED, cublasOperation_t op, cublasDiagType_t diagonal, size_t m, size_t n, \
    const T* alpha, const T* a, size_t lda, T* b, size_t ldb) \
  HEDDLE_XT(P##trmm, HEDDLE_XT_SIDED, cublasOperation_t op, cublasDiagType_t diagonal, size_t m, size_t n, \
    HEDDLE_XT_INPUTS(T), T* c, size_t ldc)
/* clang-format on */
HEDDLE_XT_ANY(S, float)
HEDDLE_XT_ANY(D, double)
HEDDLE_XT_ANY(C, cuComplex)
HEDDLE_XT_ANY(Z, cuDoubleComplex)
HEDDLE_XT_SYMMETRIC(Che, cuComplex, float)
HEDDLE_XT_SYMMETRIC(Zhe, cuDoubleComplex, double)
#undef HEDDLE_XT_ANY
#undef HEDDLE_XT_SYMMETRIC
#undef HEDDLE_XT_SIDED
#undef HEDDLE_XT_SQUARE
#undef HEDDLE_XT_INPUTS
#undef HEDDLE_XT

HEDDLE_END_API

#endif
