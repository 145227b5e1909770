/* cuBLAS's first interface, which has no handles. Options are letters, and cublasGetError tells of a failure. */
#ifndef CUBLAS_H_
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names to different functions; include only one"
#endif

#include "cublas_api.h"
#include "cuda_runtime.h"

#define cublasStatus cublasStatus_t

/* X(result, name, parameters) is the function cublas<name>. blas_routines.h explains the letters. */
/* clang-format off */
#define HEDDLE_LEGACY_ANY(X, T, R, P, IP, RP) \
  X(int, IP##amax, (int n, const T* x, int incx)) \
  X(int, IP##amin, (int n, const T* x, int incx)) \
  X(R, RP##asum, (int n, const T* x, int incx)) \
  X(R, RP##nrm2, (int n, const T* x, int incx)) \
  X(void, P##axpy, (int n, T alpha, const T* x, int incx, T* y, int incy)) \
  X(void, P##copy, (int n, const T* x, int incx, T* y, int incy)) \
  X(void, P##swap, (int n, T* x, int incx, T* y, int incy)) \
  X(void, P##scal, (int n, T alpha, T* x, int incx)) \
  X(void, P##rot, (int n, T* x, int incx, T* y, int incy, R c, T s)) \
  X(void, P##gemv, (char op, int m, int n, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, \
    int incy)) \
  X(void, P##gbmv, (char op, int m, int n, int kl, int ku, T alpha, const T* a, int lda, const T* x, int incx, T beta, \
    T* y, int incy)) \
  X(void, P##trmv, (char fill, char op, char diagonal, int n, const T* a, int lda, T* x, int incx)) \
  X(void, P##tbmv, (char fill, char op, char diagonal, int n, int k, const T* a, int lda, T* x, int incx)) \
  X(void, P##tpmv, (char fill, char op, char diagonal, int n, const T* a, T* x, int incx)) \
  X(void, P##trsv, (char fill, char op, char diagonal, int n, const T* a, int lda, T* x, int incx)) \
  X(void, P##tbsv, (char fill, char op, char diagonal, int n, int k, const T* a, int lda, T* x, int incx)) \
  X(void, P##tpsv, (char fill, char op, char diagonal, int n, const T* a, T* x, int incx)) \
  X(void, P##gemm, (char opA, char opB, int m, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, \
    T beta, T* c, int ldc)) \
  X(void, P##symm, (char side, char fill, int m, int n, T alpha, const T* a, int lda, const T* b, int ldb, T beta, \
    T* c, int ldc)) \
  X(void, P##syrk, (char fill, char op, int n, int k, T alpha, const T* a, int lda, T beta, T* c, int ldc)) \
  X(void, P##syr2k, (char fill, char op, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, T beta, \
    T* c, int ldc)) \
  X(void, P##trsm, (char side, char fill, char op, char diagonal, int m, int n, T alpha, const T* a, int lda, T* b, \
    int ldb)) \
  X(void, P##trmm, (char side, char fill, char op, char diagonal, int m, int n, T alpha, const T* a, int lda, T* b, \
    int ldb))

/* Symmetric or Hermitian matrices. */
#define HEDDLE_LEGACY_SELF_ADJOINT(X, T, R, P, FULL) \
  X(void, FULL##mv, (char fill, int n, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, int incy)) \
  X(void, P##bmv, (char fill, int n, int k, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, \
    int incy)) \
  X(void, P##pmv, (char fill, int n, T alpha, const T* a, const T* x, int incx, T beta, T* y, int incy)) \
  X(void, FULL##r, (char fill, int n, R alpha, const T* x, int incx, T* a, int lda)) \
  X(void, P##pr, (char fill, int n, R alpha, const T* x, int incx, T* a)) \
  X(void, FULL##r2, (char fill, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda)) \
  X(void, P##pr2, (char fill, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a))

#define HEDDLE_LEGACY_REAL(X, T, P) \
  X(T, P##dot, (int n, const T* x, int incx, const T* y, int incy)) \
  X(void, P##ger, (int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda)) \
  X(void, P##rotg, (T* a, T* b, T* c, T* s)) \
  X(void, P##rotm, (int n, T* x, int incx, T* y, int incy, const T* parameters)) \
  X(void, P##rotmg, (T* d1, T* d2, T* x, const T* y, T* parameters))

#define HEDDLE_LEGACY_COMPLEX(X, T, R, P, PR) \
  X(T, P##dotu, (int n, const T* x, int incx, const T* y, int incy)) \
  X(T, P##dotc, (int n, const T* x, int incx, const T* y, int incy)) \
  X(void, P##geru, (int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda)) \
  X(void, P##gerc, (int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda)) \
  X(void, P##rotg, (T* a, T b, R* c, T* s)) \
  X(void, PR##scal, (int n, R alpha, T* x, int incx)) \
  X(void, PR##rot, (int n, T* x, int incx, T* y, int incy, R c, R s)) \
  X(void, P##hemm, (char side, char fill, int m, int n, T alpha, const T* a, int lda, const T* b, int ldb, T beta, \
    T* c, int ldc)) \
  X(void, P##herk, (char fill, char op, int n, int k, R alpha, const T* a, int lda, R beta, T* c, int ldc)) \
  X(void, P##her2k, (char fill, char op, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, R beta, \
    T* c, int ldc))

#define HEDDLE_LEGACY_ROUTINES(X) \
  HEDDLE_LEGACY_ANY(X, float, float, S, Is, S) \
  HEDDLE_LEGACY_ANY(X, double, double, D, Id, D) \
  HEDDLE_LEGACY_ANY(X, cuComplex, float, C, Ic, Sc) \
  HEDDLE_LEGACY_ANY(X, cuDoubleComplex, double, Z, Iz, Dz) \
  HEDDLE_LEGACY_SELF_ADJOINT(X, float, float, Ss, Ssy) \
  HEDDLE_LEGACY_SELF_ADJOINT(X, double, double, Ds, Dsy) \
  HEDDLE_LEGACY_SELF_ADJOINT(X, cuComplex, float, Ch, Che) \
  HEDDLE_LEGACY_SELF_ADJOINT(X, cuDoubleComplex, double, Zh, Zhe) \
  HEDDLE_LEGACY_REAL(X, float, S) \
  HEDDLE_LEGACY_REAL(X, double, D) \
  HEDDLE_LEGACY_COMPLEX(X, cuComplex, float, C, Cs) \
  HEDDLE_LEGACY_COMPLEX(X, cuDoubleComplex, double, Z, Zd)
/* clang-format on */

HEDDLE_BEGIN_API

cublasStatus_t cublasInit(void);
cublasStatus_t cublasShutdown(void);
/* The status of the last routine, which it then forgets. */
cublasStatus_t cublasGetError(void);
cublasStatus_t cublasGetVersion(int* version);
cublasStatus_t cublasAlloc(int count, int size, void** memory);
cublasStatus_t cublasFree(void* memory);
cublasStatus_t cublasSetKernelStream(cudaStream_t stream);

#define HEDDLE_DECLARE(result, name, parameters) result cublas##name parameters;
HEDDLE_LEGACY_ROUTINES(HEDDLE_DECLARE)
#undef HEDDLE_DECLARE

HEDDLE_END_API

#endif
