/* cuBLAS's first interface, in terms of the second: one handle for the process, scalars by value, options as letters.
 */
#ifndef CUBLAS_H_
#define CUBLAS_H_

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names to different functions; include only one of them"
#endif

#include "cublas_api.h"
#include "cuda_runtime.h"

#define cublasStatus cublasStatus_t

/* Weak, so that all files of a program share them. */
#pragma GCC visibility push(default)
__attribute__((weak)) cublasHandle_t heddleBlasHandle;
__attribute__((weak)) __thread cublasStatus_t heddleBlasError;
#pragma GCC visibility pop

#define HEDDLE_INLINE static __inline__ __attribute__((unused))

HEDDLE_INLINE cublasStatus_t cublasInit(void) {
  return heddleBlasHandle ? CUBLAS_STATUS_SUCCESS : cublasCreate_v2(&heddleBlasHandle);
}
HEDDLE_INLINE cublasHandle_t heddleBlas(void) { return cublasInit(), heddleBlasHandle; }
HEDDLE_INLINE cublasStatus_t cublasShutdown(void) {
  const cublasHandle_t handle = heddleBlasHandle;
  heddleBlasHandle = 0;
  return handle ? cublasDestroy_v2(handle) : CUBLAS_STATUS_NOT_INITIALIZED;
}
HEDDLE_INLINE cublasStatus_t cublasGetError(void) {
  const cublasStatus_t error = heddleBlasError;
  heddleBlasError = CUBLAS_STATUS_SUCCESS;
  return error;
}
HEDDLE_INLINE cublasStatus_t cublasGetVersion(int* version) { return cublasGetVersion_v2(heddleBlas(), version); }
HEDDLE_INLINE cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
  return cublasSetStream_v2(heddleBlas(), stream);
}
HEDDLE_INLINE cublasStatus_t cublasAlloc(int count, int elementBytes, void** pointer) {
  if (count <= 0 || elementBytes <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  return cudaMalloc(pointer, (size_t)count * elementBytes) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                                          : CUBLAS_STATUS_ALLOC_FAILED;
}
HEDDLE_INLINE cublasStatus_t cublasFree(void* pointer) {
  return cudaFree(pointer) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR;
}

/* The place of the letter, in either case, among `letters`. Any other gives a value that the routine refuses. */
HEDDLE_INLINE int heddleBlasOption(char letter, const char* letters) {
  int place = 0;
  while (letters[place] != 0 && letters[place] != (letter | ' ')) ++place;
  return place;
}
#define HEDDLE_OP(letter) (cublasOperation_t) heddleBlasOption(letter, "ntc")
#define HEDDLE_FILL (cublasFillMode_t) heddleBlasOption(fill, "lu")
#define HEDDLE_SIDE (cublasSideMode_t) heddleBlasOption(side, "lr")
#define HEDDLE_TRIANGLE HEDDLE_FILL, HEDDLE_OP(op), (cublasDiagType_t)heddleBlasOption(diagonal, "nu")

/* clang-format off */
#define HEDDLE_DOES(name, parameters, ...) \
  HEDDLE_INLINE void cublas##name parameters { heddleBlasError = cublas##name##_v2(heddleBlas(), __VA_ARGS__); }
#define HEDDLE_GIVES(Result, name, parameters, ...) \
  HEDDLE_INLINE Result cublas##name parameters { \
    Result result; \
    __builtin_memset(&result, 0, sizeof result); \
    heddleBlasError = cublas##name##_v2(heddleBlas(), __VA_ARGS__, &result); \
    return result; \
  }

/* T is the type of the elements and R its real type. P and its kin are the letters that open the names. */
#define HEDDLE_ANY(T, R, P, IP, RP) \
  HEDDLE_GIVES(int, IP##amax, (int n, const T* x, int incx), n, x, incx) \
  HEDDLE_GIVES(int, IP##amin, (int n, const T* x, int incx), n, x, incx) \
  HEDDLE_GIVES(R, RP##asum, (int n, const T* x, int incx), n, x, incx) \
  HEDDLE_GIVES(R, RP##nrm2, (int n, const T* x, int incx), n, x, incx) \
  HEDDLE_DOES(P##axpy, (int n, T alpha, const T* x, int incx, T* y, int incy), n, &alpha, x, incx, y, incy) \
  HEDDLE_DOES(P##copy, (int n, const T* x, int incx, T* y, int incy), n, x, incx, y, incy) \
  HEDDLE_DOES(P##swap, (int n, T* x, int incx, T* y, int incy), n, x, incx, y, incy) \
  HEDDLE_DOES(P##scal, (int n, T alpha, T* x, int incx), n, &alpha, x, incx) \
  HEDDLE_DOES(P##rot, (int n, T* x, int incx, T* y, int incy, R c, T s), n, x, incx, y, incy, &c, &s) \
  HEDDLE_DOES(P##gemv, (char op, int m, int n, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, \
    int incy), HEDDLE_OP(op), m, n, &alpha, a, lda, x, incx, &beta, y, incy) \
  HEDDLE_DOES(P##gbmv, (char op, int m, int n, int kl, int ku, T alpha, const T* a, int lda, const T* x, int incx, \
    T beta, T* y, int incy), HEDDLE_OP(op), m, n, kl, ku, &alpha, a, lda, x, incx, &beta, y, incy) \
  HEDDLE_TRIANGULAR(T, P, mv) \
  HEDDLE_TRIANGULAR(T, P, sv) \
  HEDDLE_DOES(P##gemm, (char opA, char opB, int m, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, \
    T beta, T* c, int ldc), HEDDLE_OP(opA), HEDDLE_OP(opB), m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc) \
  HEDDLE_DOES(P##trsm, (char side, char fill, char op, char diagonal, int m, int n, T alpha, const T* a, int lda, \
    T* b, int ldb), HEDDLE_SIDE, HEDDLE_TRIANGLE, m, n, &alpha, a, lda, b, ldb) \
  HEDDLE_DOES(P##trmm, (char side, char fill, char op, char diagonal, int m, int n, T alpha, const T* a, int lda, \
    T* b, int ldb), HEDDLE_SIDE, HEDDLE_TRIANGLE, m, n, &alpha, a, lda, b, ldb, b, ldb) \
  HEDDLE_SYMMETRIC_MATRICES(T, T, P##sy)

#define HEDDLE_TRIANGULAR(T, P, action) \
  HEDDLE_DOES(P##tr##action, (char fill, char op, char diagonal, int n, const T* a, int lda, T* x, int incx), \
    HEDDLE_TRIANGLE, n, a, lda, x, incx) \
  HEDDLE_DOES(P##tb##action, (char fill, char op, char diagonal, int n, int k, const T* a, int lda, T* x, int incx), \
    HEDDLE_TRIANGLE, n, k, a, lda, x, incx) \
  HEDDLE_DOES(P##tp##action, (char fill, char op, char diagonal, int n, const T* a, T* x, int incx), \
    HEDDLE_TRIANGLE, n, a, x, incx)

/* These two serve Hermitian matrices too, where some scalars are of the real type S. */
#define HEDDLE_SYMMETRIC_MATRICES(T, S, full) \
  HEDDLE_DOES(full##mm, (char side, char fill, int m, int n, T alpha, const T* a, int lda, const T* b, int ldb, \
    T beta, T* c, int ldc), HEDDLE_SIDE, HEDDLE_FILL, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc) \
  HEDDLE_DOES(full##rk, (char fill, char op, int n, int k, S alpha, const T* a, int lda, S beta, T* c, int ldc), \
    HEDDLE_FILL, HEDDLE_OP(op), n, k, &alpha, a, lda, &beta, c, ldc) \
  HEDDLE_DOES(full##r2k, (char fill, char op, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, \
    S beta, T* c, int ldc), HEDDLE_FILL, HEDDLE_OP(op), n, k, &alpha, a, lda, b, ldb, &beta, c, ldc)
#define HEDDLE_SYMMETRIC_VECTORS(T, S, full, banded, packed) \
  HEDDLE_DOES(full##mv, (char fill, int n, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, \
    int incy), HEDDLE_FILL, n, &alpha, a, lda, x, incx, &beta, y, incy) \
  HEDDLE_DOES(banded##mv, (char fill, int n, int k, T alpha, const T* a, int lda, const T* x, int incx, T beta, T* y, \
    int incy), HEDDLE_FILL, n, k, &alpha, a, lda, x, incx, &beta, y, incy) \
  HEDDLE_DOES(packed##mv, (char fill, int n, T alpha, const T* a, const T* x, int incx, T beta, T* y, int incy), \
    HEDDLE_FILL, n, &alpha, a, x, incx, &beta, y, incy) \
  HEDDLE_DOES(full##r, (char fill, int n, S alpha, const T* x, int incx, T* a, int lda), \
    HEDDLE_FILL, n, &alpha, x, incx, a, lda) \
  HEDDLE_DOES(packed##r, (char fill, int n, S alpha, const T* x, int incx, T* a), HEDDLE_FILL, n, &alpha, x, incx, a) \
  HEDDLE_DOES(full##r2, (char fill, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda), \
    HEDDLE_FILL, n, &alpha, x, incx, y, incy, a, lda) \
  HEDDLE_DOES(packed##r2, (char fill, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a), \
    HEDDLE_FILL, n, &alpha, x, incx, y, incy, a)

#define HEDDLE_PRODUCTS(T, P, suffix) \
  HEDDLE_GIVES(T, P##dot##suffix, (int n, const T* x, int incx, const T* y, int incy), n, x, incx, y, incy) \
  HEDDLE_DOES(P##ger##suffix, (int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda), \
    m, n, &alpha, x, incx, y, incy, a, lda)

#define HEDDLE_REAL(T, P, IP) \
  HEDDLE_ANY(T, T, P, IP, P) \
  HEDDLE_PRODUCTS(T, P, ) \
  HEDDLE_SYMMETRIC_VECTORS(T, T, P##sy, P##sb, P##sp) \
  HEDDLE_DOES(P##rotg, (T* a, T* b, T* c, T* s), a, b, c, s) \
  HEDDLE_DOES(P##rotm, (int n, T* x, int incx, T* y, int incy, const T* values), n, x, incx, y, incy, values) \
  HEDDLE_DOES(P##rotmg, (T* d1, T* d2, T* x, const T* y, T* values), d1, d2, x, y, values)
#define HEDDLE_COMPLEX(T, R, P, IP, RP, PR) \
  HEDDLE_ANY(T, R, P, IP, RP) \
  HEDDLE_PRODUCTS(T, P, u) \
  HEDDLE_PRODUCTS(T, P, c) \
  HEDDLE_SYMMETRIC_VECTORS(T, R, P##he, P##hb, P##hp) \
  HEDDLE_SYMMETRIC_MATRICES(T, R, P##he) \
  HEDDLE_DOES(P##rotg, (T* a, T b, R* c, T* s), a, &b, c, s) \
  HEDDLE_DOES(PR##scal, (int n, R alpha, T* x, int incx), n, &alpha, x, incx) \
  HEDDLE_DOES(PR##rot, (int n, T* x, int incx, T* y, int incy, R c, R s), n, x, incx, y, incy, &c, &s)

HEDDLE_REAL(float, S, Is)
HEDDLE_REAL(double, D, Id)
HEDDLE_COMPLEX(cuComplex, float, C, Ic, Sc, Cs)
HEDDLE_COMPLEX(cuDoubleComplex, double, Z, Iz, Dz, Zd)
/* clang-format on */

#undef HEDDLE_COMPLEX
#undef HEDDLE_REAL
#undef HEDDLE_PRODUCTS
#undef HEDDLE_SYMMETRIC_VECTORS
#undef HEDDLE_SYMMETRIC_MATRICES
#undef HEDDLE_TRIANGULAR
#undef HEDDLE_ANY
#undef HEDDLE_GIVES
#undef HEDDLE_DOES
#undef HEDDLE_TRIANGLE
#undef HEDDLE_SIDE
#undef HEDDLE_FILL
#undef HEDDLE_OP
#undef HEDDLE_INLINE

#endif
