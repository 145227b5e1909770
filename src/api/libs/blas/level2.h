// Matrices with vectors. Each shape also serves the Hermitian routine, or the solver, with the same parameters.
#pragma once

#include "api/libs/blas/products.h"

namespace heddle::libs::blas {

template <class T>
Status gemv(Handle handle, Op op, int m, int n, const T* alpha, const T* a, int lda, const T* x, int incx,
            const T* beta, T* y, int incy) {
  const bool plain = op == CUBLAS_OP_N;
  // Unlike BLAS, NVIDIA's library takes an increment of 0, and a negative size as none.
  if (m <= 0 || n <= 0 || incx == 0 || incy == 0)
    return gemvStrided(handle, op, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);
  return delegate(handle, op, m, n, Scalar(handle, alpha), matrix(a, m, n, lda), lda, vector(x, plain ? n : m, incx),
                  incx, Scalar(handle, beta), vector(y, plain ? m : n, incy), incy);
}

template <class T>
Status gbmv(Handle handle, Op op, int m, int n, int below, int above, const T* alpha, const T* a, int lda, const T* x,
            int incx, const T* beta, T* y, int incy) {
  const bool plain = op == CUBLAS_OP_N;
  return delegate(handle, op, m, n, below, above, Scalar(handle, alpha), band(a, n, below, above, lda), lda,
                  vector(x, plain ? n : m, incx), incx, Scalar(handle, beta), vector(y, plain ? m : n, incy), incy);
}

template <class T>
Status symv(Handle handle, Fill fill, int n, const T* alpha, const T* a, int lda, const T* x, int incx, const T* beta,
            T* y, int incy) {
  return delegate(handle, fill, n, Scalar(handle, alpha), matrix(a, n, n, lda), lda, vector(x, n, incx), incx,
                  Scalar(handle, beta), vector(y, n, incy), incy);
}

template <class T>
Status sbmv(Handle handle, Fill fill, int n, int k, const T* alpha, const T* a, int lda, const T* x, int incx,
            const T* beta, T* y, int incy) {
  return delegate(handle, fill, n, k, Scalar(handle, alpha), band(a, n, k, 0, lda), lda, vector(x, n, incx), incx,
                  Scalar(handle, beta), vector(y, n, incy), incy);
}

template <class T>
Status spmv(Handle handle, Fill fill, int n, const T* alpha, const T* a, const T* x, int incx, const T* beta, T* y,
            int incy) {
  return delegate(handle, fill, n, Scalar(handle, alpha), packed(a, n), vector(x, n, incx), incx, Scalar(handle, beta),
                  vector(y, n, incy), incy);
}

template <class T>
Status trmv(Handle handle, Fill fill, Op op, Diagonal diagonal, int n, const T* a, int lda, T* x, int incx) {
  return delegate(handle, fill, op, diagonal, n, matrix(a, n, n, lda), lda, vector(x, n, incx), incx);
}

template <class T>
Status tbmv(Handle handle, Fill fill, Op op, Diagonal diagonal, int n, int k, const T* a, int lda, T* x, int incx) {
  return delegate(handle, fill, op, diagonal, n, k, band(a, n, k, 0, lda), lda, vector(x, n, incx), incx);
}

template <class T>
Status tpmv(Handle handle, Fill fill, Op op, Diagonal diagonal, int n, const T* a, T* x, int incx) {
  return delegate(handle, fill, op, diagonal, n, packed(a, n), vector(x, n, incx), incx);
}

template <class T>
Status ger(Handle handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda) {
  return delegate(handle, m, n, Scalar(handle, alpha), vector(x, m, incx), incx, vector(y, n, incy), incy,
                  matrix(a, m, n, lda), lda);
}

template <class Factor, class T>
Status syr(Handle handle, Fill fill, int n, const Factor* alpha, const T* x, int incx, T* a, int lda) {
  return delegate(handle, fill, n, Scalar(handle, alpha), vector(x, n, incx), incx, matrix(a, n, n, lda), lda);
}

template <class Factor, class T>
Status spr(Handle handle, Fill fill, int n, const Factor* alpha, const T* x, int incx, T* a) {
  return delegate(handle, fill, n, Scalar(handle, alpha), vector(x, n, incx), incx, packed(a, n));
}

template <class T>
Status syr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a,
            int lda) {
  return delegate(handle, fill, n, Scalar(handle, alpha), vector(x, n, incx), incx, vector(y, n, incy), incy,
                  matrix(a, n, n, lda), lda);
}

template <class T>
Status spr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a) {
  return delegate(handle, fill, n, Scalar(handle, alpha), vector(x, n, incx), incx, vector(y, n, incy), incy,
                  packed(a, n));
}

}  // namespace heddle::libs::blas
