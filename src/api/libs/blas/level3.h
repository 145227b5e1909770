// Products with a symmetric or triangular matrix, and matrix sums. General products are in products.h.
#pragma once

#include "api/libs/blas/context.h"

namespace heddle::libs::blas {

/// The order of the square matrix on one side of an m by n one.
inline int orderOn(Side side, int m, int n) { return side == CUBLAS_SIDE_LEFT ? m : n; }

/// A complex rank-k update takes one kind of transpose: the conjugate one if it is Hermitian, as a real beta shows.
template <class T, class Beta>
Status checkUpdate(Op op) {
  const Op wrong = kIsComplex<Beta> ? CUBLAS_OP_C : CUBLAS_OP_T;
  if (kIsComplex<T> && op == wrong) return invalidValue("this routine does not take that kind of transpose");
  return {};
}

template <class T>
Status symm(Handle handle, Side side, Fill fill, int m, int n, const T* alpha, const T* a, int lda, const T* b, int ldb,
            const T* beta, T* c, int ldc) {
  const int order = orderOn(side, m, n);
  return delegate(handle, side, fill, m, n, Scalar(handle, alpha), matrix(a, order, order, lda), lda,
                  matrix(b, m, n, ldb), ldb, Scalar(handle, beta), matrix(c, m, n, ldc), ldc);
}

template <class T, class Factor>
Status syrk(Handle handle, Fill fill, Op op, int n, int k, const Factor* alpha, const T* a, int lda, const Factor* beta,
            T* c, int ldc) {
  HEDDLE_TRY(checkUpdate<T, Factor>(op));
  return delegate(handle, fill, op, n, k, Scalar(handle, alpha), matrix(a, n, k, lda, op), lda, Scalar(handle, beta),
                  matrix(c, n, n, ldc), ldc);
}

template <class T, class Beta>
Status syr2k(Handle handle, Fill fill, Op op, int n, int k, const T* alpha, const T* a, int lda, const T* b, int ldb,
             const Beta* beta, T* c, int ldc) {
  HEDDLE_TRY(checkUpdate<T, Beta>(op));
  return delegate(handle, fill, op, n, k, Scalar(handle, alpha), matrix(a, n, k, lda, op), lda,
                  matrix(b, n, k, ldb, op), ldb, Scalar(handle, beta), matrix(c, n, n, ldc), ldc);
}

template <class T>
void solveTriangle(Side side, Fill fill, Op op, Diagonal diagonal, T alpha, const Matrix& a, const Matrix& b) {
  static const Routine solve = Routine::of<T>("trsm");
  if (alpha == T{}) scale(0, b);
  solve.call(letter(side), letter(fill), letter(op), letter(diagonal), int(b.rows), int(b.columns),
             alpha == T{} ? T{1} : alpha, a.data, int(a.ld), b.data, int(b.ld));
}

template <class T>
Status trsm(Handle handle, Side side, Fill fill, Op op, Diagonal diagonal, int m, int n, const T* alpha, const T* a,
            int lda, T* b, int ldb) {
  const auto body = [=](T alpha, const Batch& a, const Batch& b) {
    solveTriangle(side, fill, op, diagonal, alpha, a[0], b[0]);
  };
  const int order = orderOn(side, m, n);
  return launch(handle.stream, body, Scalar(handle, alpha), Batch::strided(a, shapeOf(a, order, order, lda)),
                Batch::strided(b, shapeOf(b, m, n, ldb)));
}

/// BLAS's trmm works in place, and cuBLAS's has an output.
template <class T>
Status trmm(Handle handle, Side side, Fill fill, Op op, Diagonal diagonal, int m, int n, const T* alpha, const T* a,
            int lda, const T* b, int ldb, T* c, int ldc) {
  const auto body = [=, routine = handle.routine()](T alpha, const T* a, const Batch& b, const Batch& c) {
    if (c.shape().bytes() == 0) return;
    c[0].store(b[0].load<T>());
    routine.call(letter(side), letter(fill), letter(op), letter(diagonal), m, n, alpha, a, lda, c[0].data, ldc);
  };
  const int order = orderOn(side, m, n);
  return launch(handle.stream, body, Scalar(handle, alpha), matrix(a, order, order, lda),
                Batch::strided(b, shapeOf(b, m, n, ldb)), Batch::strided(c, shapeOf(c, m, n, ldc)));
}

template <class T>
Status geam(Handle handle, Op opA, Op opB, int m, int n, const T* alpha, const T* a, int lda, const T* beta, const T* b,
            int ldb, T* c, int ldc) {
  if (c != nullptr &&
      ((a == c && (opA != CUBLAS_OP_N || lda != ldc)) || (b == c && (opB != CUBLAS_OP_N || ldb != ldc))))
    return invalidValue("a term that is also the result must not be transposed or have another leading dimension");
  // A term whose factor is 0 need not exist.
  const auto term = [&](const T* first, int ld, Op op) {
    return Batch::strided(first, shapeOf(first, m, n, ld, op), 0, first == nullptr ? 0 : 1);
  };
  const Scalar first(handle, alpha), second(handle, beta);
  const auto body = [](T alpha, const Batch& a, T beta, const Batch& b, const Batch& c) {
    addScaled(a.count() == 0 ? T{} : alpha, a[0], b.count() == 0 ? T{} : beta, b[0], c[0]);
  };
  return launch(handle.stream, body, first, term(first.isKnownZero() ? nullptr : a, lda, opA), second,
                term(second.isKnownZero() ? nullptr : b, ldb, opB), Batch::strided(c, shapeOf(c, m, n, ldc)));
}

/// Scales the rows or the columns of A by the elements of x.
template <class T>
Status dgmm(Handle handle, Side side, int m, int n, const T* a, int lda, const T* x, int incx, T* c, int ldc) {
  const int length = orderOn(side, m, n);
  const auto body = [=](const T* a, const T* x, T* c) {
    const int64_t first = incx < 0 ? int64_t{1 - length} * incx : 0;
    for (int64_t j = 0; j < n; ++j) {
      for (int64_t i = 0; i < m; ++i)
        c[i + j * ldc] = a[i + j * lda] * x[first + (side == CUBLAS_SIDE_LEFT ? i : j) * incx];
    }
  };
  return launch(handle.stream, body, matrix(a, m, n, lda), elements(x, length, incx), matrix(c, m, n, ldc));
}

}  // namespace heddle::libs::blas
