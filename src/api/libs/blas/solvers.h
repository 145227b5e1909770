// Batches of small linear systems, over LAPACK. Pivots and the `info` of a factorisation lie in device memory.
#pragma once

#include <numeric>
#include <stdexcept>

#include "api/libs/blas/level3.h"

namespace heddle::libs::blas {

template <class T>
Batch listed(T* const* pointers, int rows, int columns, int ld, int count) {
  return Batch::listed(pointers, Shape::of(kTypeOf<std::remove_const_t<T>>, rows, columns, ld), count);
}

struct SizeArgument {
  int position, value, least;
};

/// Sets `info`, which lies on the host, to minus the position of the first size that is too small, or to 0.
inline Status checkSizes(int* info, std::initializer_list<SizeArgument> sizes) {
  HEDDLE_TRY(give(info, 0));
  for (const SizeArgument& size : sizes) {
    if (size.value >= size.least) continue;
    *info = -size.position;
    return invalidValue("a size or a leading dimension is too small");
  }
  return {};
}

/// `n` pivots for each matrix, or none if the pointer is null.
template <class Int>
Array<Int> pivotArray(Int* pivots, int n, int count) {
  return {pivots, pivots == nullptr || n < 0 || count < 0 ? 0 : size_t(n) * size_t(count)};
}

/// The pivots of matrix `index`. Without an array, no rows were exchanged.
inline std::vector<int> pivotsOf(const int* pivots, int n, int64_t index) {
  if (pivots != nullptr) {
    std::vector<int> rows(pivots + index * n, pivots + (index + 1) * n);
    if (std::ranges::all_of(rows, [n](int row) { return row >= 1 && row <= n; })) return rows;
    throw std::out_of_range("a pivot is not a row of the matrix; use those that getrfBatched wrote");
  }
  std::vector<int> rows(n);
  std::iota(rows.begin(), rows.end(), 1);
  return rows;
}

template <class T>
Status getrfBatched(Handle handle, int n, T* const* a, int lda, int* pivots, int* info, int count) {
  const auto body = [=, pivoting = pivots != nullptr, getrf = Routine::of<T>("getrf")](const Batch& a, int* pivots,
                                                                                       int* info) {
    for (int64_t i = 0; i < count; ++i) {
      int status = 0;
      if (pivoting) {
        getrf.call(n, n, a[i].data, lda, pivots + i * n, &status);
      } else {
        status = factorInOrder(a[i]);
      }
      if (info != nullptr) info[i] = status;
    }
  };
  return launch(handle.stream, body, listed(a, n, n, lda, count), pivotArray(pivots, n, count),
                pivotArray(info, 1, count));
}

template <class T>
Status getrsBatched(Handle handle, Op op, int n, int k, const T* const* a, int lda, const int* pivots, T* const* b,
                    int ldb, int* info, int count) {
  HEDDLE_TRY(checkSizes(info, {{2, n, 0}, {3, k, 0}, {5, lda, n}, {8, ldb, n}}));
  const auto body = [=, getrs = Routine::of<T>("getrs")](const Batch& a, const int* pivots, const Batch& b) {
    int status = 0;
    for (int i = 0; i < count; ++i)
      getrs.call(letter(op), n, k, a[i].data, lda, pivotsOf(pivots, n, i).data(), b[i].data, ldb, &status);
  };
  return launch(handle.stream, body, listed(a, n, n, lda, count), pivotArray(pivots, n, count),
                listed(b, n, k, ldb, count));
}

/// Stores the inverse of the matrix whose LU factors are `factors`, and returns LAPACK's `info`.
template <class T>
int invertFactors(std::vector<T> factors, const std::vector<int>& pivots, const Matrix& inverse) {
  static const Routine getri = Routine::of<T>("getri");
  const int n = static_cast<int>(pivots.size()), ld = std::max(n, 1);
  int status = 0;
  std::vector<T> work(ld);
  getri.call(n, factors.data(), ld, pivots.data(), work.data(), ld, &status);
  inverse.store(factors);
  return status;
}

template <class T>
Status getriBatched(Handle handle, int n, const T* const* a, int lda, const int* pivots, T* const* c, int ldc,
                    int* info, int count) {
  const auto body = [=](const Batch& a, const int* pivots, const Batch& c, int* info) {
    for (int i = 0; i < count; ++i) info[i] = invertFactors(a[i].load<T>(), pivotsOf(pivots, n, i), c[i]);
  };
  return launch(handle.stream, body, listed(a, n, n, lda, count), pivotArray(pivots, n, count),
                listed(c, n, n, ldc, count), elements(info, count, 1));
}

template <class T>
Status matinvBatched(Handle handle, int n, const T* const* a, int lda, T* const* c, int ldc, int* info, int count) {
  if (n > 32) return invalidValue("the order is over 32; use getrfBatched and getriBatched");
  const auto body = [=, getrf = Routine::of<T>("getrf")](const Batch& a, const Batch& c, int* info) {
    std::vector<int> pivots(n);
    for (int i = 0; i < count; ++i) {
      std::vector<T> factors = a[i].load<T>();
      getrf.call(n, n, factors.data(), std::max(n, 1), pivots.data(), info + i);
      if (info[i] == 0) info[i] = invertFactors(std::move(factors), pivots, c[i]);
    }
  };
  return launch(handle.stream, body, listed(a, n, n, lda, count), listed(c, n, n, ldc, count),
                elements(info, count, 1));
}

template <class T>
Status geqrfBatched(Handle handle, int m, int n, T* const* a, int lda, T* const* tau, int* info, int count) {
  HEDDLE_TRY(checkSizes(info, {{1, m, 0}, {2, n, 0}, {4, lda, m}}));
  const auto body = [=, geqr2 = Routine::of<T>("geqr2")](const Batch& a, const Batch& tau) {
    std::vector<T> work(n);
    int status = 0;
    for (int i = 0; i < count; ++i) geqr2.call(m, n, a[i].data, lda, tau[i].data, work.data(), &status);
  };
  return launch(handle.stream, body, listed(a, m, n, lda, count), listed(tau, 1, std::min(m, n), 1, count));
}

/// Least squares. `ranks` receives the place of a zero on the diagonal of R, or 0.
template <class T>
Status gelsBatched(Handle handle, Op op, int m, int n, int k, T* const* a, int lda, T* const* c, int ldc, int* info,
                   int* ranks, int count) {
  HEDDLE_TRY(checkSizes(info, {{1, m, 0}, {2, n, 0}, {3, k, 0}, {5, lda, m}, {7, ldc, m}}));
  if (op != CUBLAS_OP_N || m < n) return notSupported("a system that is transposed or has fewer rows than columns");
  const auto body = [=, gels = Routine::of<T>("gels")](const Batch& a, const Batch& c, int* ranks) {
    std::vector<T> work(n + std::max({n, k, 1}));
    for (int i = 0; i < count; ++i) {
      int status = 0;
      gels.call('N', m, n, k, a[i].data, lda, c[i].data, ldc, work.data(), int(work.size()), &status);
      if (ranks != nullptr) ranks[i] = status;
    }
  };
  return launch(handle.stream, body, listed(a, m, n, lda, count), listed(c, m, k, ldc, count),
                pivotArray(ranks, 1, count));
}

template <class T>
Status trsmBatched(Handle handle, Side side, Fill fill, Op op, Diagonal diagonal, int m, int n, const T* alpha,
                   const T* const* a, int lda, T* const* b, int ldb, int count) {
  const auto body = [=](T alpha, const Batch& a, const Batch& b) {
    for (int i = 0; i < count; ++i) solveTriangle(side, fill, op, diagonal, alpha, a[i], b[i]);
  };
  const int order = orderOn(side, m, n);
  return launch(handle.stream, body, Scalar(handle, alpha), listed(a, order, order, lda, count),
                listed(b, m, n, ldb, count));
}

}  // namespace heddle::libs::blas
