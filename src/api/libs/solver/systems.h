// Cholesky, LU and LDL factors, and the systems and inverses that they solve.
#pragma once

#include <climits>
#include <numeric>
#include <stdexcept>

#include "api/libs/solver/job.h"

namespace heddle::libs::solver {

/// The code of a routine that works on one triangle in place: potrf, potri or lauum.
inline auto onTriangle(const char* stem) {
  return [stem](Handle call, Fill fill, int n, void* a, int lda, void* work, int64_t length, int* info) {
    return Job(call, info)
        .check({option(fill), size(n), kUnchecked, leading(lda, n)})
        .use(work, length)
        .run([=](const Matrix& a) { return call.call(stem, letter(fill), n, a.data, lda); }, call.matrix(a, n, n, lda));
  };
}

inline Status potrs(Handle call, Fill fill, int n, int k, const void* a, int lda, void* b, int ldb, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& b) {
    return call.call("potrs", letter(fill), n, k, a.data, lda, b.data, ldb);
  };
  return Job(call, info)
      .check({option(fill), size(n), size(k), kUnchecked, leading(lda, n), kUnchecked, leading(ldb, n)})
      .run(body, call.matrix(a, n, n, lda), call.matrix(b, n, k, ldb));
}

inline Batch listed(Handle call, const void* pointers, int rows, int columns, int ld, int count) {
  return Batch::listed(static_cast<void* const*>(pointers), Shape::of(call.type, rows, columns, ld), count);
}

inline Status potrfBatched(Handle call, Fill fill, int n, const void* a, int lda, int* info, int count) {
  return Job(call, info, count)
      .check({option(fill), size(n), kUnchecked, leading(lda, n)})
      .run([=](const Matrix& a) { return call.call("potrf", letter(fill), n, a.data, lda); },
           listed(call, a, n, n, lda, count));
}

/// It has one `info` for the whole batch.
inline Status potrsBatched(Handle call, Fill fill, int n, int k, const void* a, int lda, const void* b, int ldb,
                           int* info, int count) {
  if (k != 1) return Job(call, info).reject(3, invalidValue("each system must have one right-hand side"));
  HEDDLE_TRY(Job(call, info)
                 .check({option(fill), size(n), kUnchecked, kUnchecked, leading(lda, n), kUnchecked, leading(ldb, n)})
                 .run([](const Matrix& /*nothing*/) { return 0; }, call.nothing()));
  const auto body = [=](const Matrix& a, const Matrix& b) {
    return call.call("potrs", letter(fill), n, k, a.data, lda, b.data, ldb);
  };
  return Job(call, nullptr, count).run(body, listed(call, a, n, n, lda, count), listed(call, b, n, k, ldb, count));
}

inline Status trtri(Handle call, Fill fill, cublasDiagType_t diagonal, int n, void* a, int lda, void* work,
                    int64_t length, int* info) {
  const char kind = diagonal == CUBLAS_DIAG_UNIT ? 'U' : 'N';
  return Job(call, info)
      .check({option(fill), option(diagonal), size(n), kUnchecked, leading(lda, n)})
      .use(work, length)
      .run([=](const Matrix& a) { return call.call("trtri", letter(fill), kind, n, a.data, lda); },
           call.matrix(a, n, n, lda));
}

/// Pivots of 32 or 64 bits, as a matrix with a column of one or two words for each. It is empty for a null pointer.
template <class Int>
Batch pivotsAt(Int* pivots, int n) {
  constexpr int kWords = sizeof(Int) == sizeof(int64_t) ? 2 : 1;
  return Batch::strided(pivots, Shape::of(CUDA_R_32I, kWords, pivots == nullptr ? 0 : std::max(n, 0), kWords));
}

inline void storePivots(const std::vector<int>& rows, const Matrix& pivots) {
  if (pivots.rows == 1) {
    std::copy_n(rows.begin(), pivots.columns, pivots.as<int32_t>());
  } else {
    std::copy_n(rows.begin(), pivots.columns, pivots.as<int64_t>());
  }
}

/// Those of LDL are negative in pairs. Without an array, no rows were exchanged.
inline std::vector<int> loadPivots(const Matrix& pivots, int n, bool hasPairs = false) {
  std::vector<int> rows(n);
  std::iota(rows.begin(), rows.end(), 1);
  bool isInPair = false, isValid = true;
  for (int64_t i = 0; i < pivots.columns; ++i) {
    const int64_t row = pivots.rows == 1 ? pivots.as<int32_t>()[i] : pivots.as<int64_t>()[i];
    isValid = isValid && row != 0 && row >= (hasPairs ? -n : 1) && row <= n && (row < 0 || !isInPair);
    isInPair = row < 0 && !isInPair;
    rows[i] = int(row);
  }
  if (!isValid || isInPair) throw std::out_of_range("the pivots are not those that the factorisation wrote");
  return rows;
}

constexpr auto kGetrf = [](Handle call, int m, int n, void* a, int lda, void* work, auto* pivots, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& pivots) {
    if (pivots.columns == 0) return factorInOrder(a);
    std::vector<int> rows(pivots.columns);
    const int status = call.call("getrf", m, n, a.data, lda, rows.data());
    storePivots(rows, pivots);
    return status;
  };
  return Job(call, info)
      .check({size(m), size(n), kUnchecked, leading(lda, m)})
      .use(work, work == nullptr ? 0 : 1)
      .run(body, call.matrix(a, m, n, lda), pivotsAt(pivots, std::min(m, n)));
};

constexpr auto kGetrs = [](Handle call, Op op, int n, int k, const void* a, int lda, const auto* pivots, void* b,
                           int ldb, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& pivots, const Matrix& b) {
    return call.call("getrs", letter(op), n, k, a.data, lda, loadPivots(pivots, n).data(), b.data, ldb);
  };
  return Job(call, info)
      .check({option(op, CUBLAS_OP_C), size(n), size(k), kUnchecked, leading(lda, n), kUnchecked, kUnchecked,
              leading(ldb, n)})
      .run(body, call.matrix(a, n, n, lda), pivotsAt(pivots, n), call.matrix(b, n, k, ldb));
};

/// The routine is not told the number of rows, so the pivots say how far the matrix reaches.
inline Status laswp(Handle call, int n, void* a, int lda, int first, int last, const int* pivots, int step) {
  if (std::abs(step) != 1) return notSupported("an increment other than 1 or -1");
  const auto body = [=](const Matrix& /*a*/, const Matrix& pivots) {
    if (n == 0 || last < first) return 0;
    const auto [lowest, highest] = std::minmax_element(pivots.as<int>() + first - 1, pivots.as<int>() + last);
    if (*lowest < 1 || *highest > lda) throw std::out_of_range("a pivot is not a row of the matrix");
    void* const whole = hostAddress(a, Shape::of(call.type, std::max(*highest, last), n, lda).bytes());
    call.routine("laswp").call(n, whole, lda, first, last, pivots.data, step);
    return 0;
  };
  return Job(call, nullptr)
      .check({size(n), kUnchecked, leading(lda, last), between(first, 1, INT_MAX), size(last),
              unless(pivots != nullptr, "the pivots are null")})
      .run(body, call.matrix(a, last, n, lda), pivotsAt(pivots, last));
}

inline Status sytrf(Handle call, Fill fill, int n, void* a, int lda, int* pivots, void* work, int length, int* info) {
  if (pivots == nullptr && n > 0) return notSupported("a factorisation without pivots");
  const auto body = [=](const Matrix& a, const Matrix& pivots) {
    return call.callWithWork("sytrf", letter(fill), n, a.data, lda, pivots.data);
  };
  return Job(call, info)
      .check({option(fill), size(n), kUnchecked, leading(lda, n)})
      .use(work, length)
      .run(body, call.matrix(a, n, n, lda), pivotsAt(pivots, n));
}

inline Status sytrs(Handle call, Fill fill, int n, int k, const void* a, int lda, const int64_t* pivots, void* b,
                    int ldb, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& pivots, const Matrix& b) {
    return call.call("sytrs", letter(fill), n, k, a.data, lda, loadPivots(pivots, n, true).data(), b.data, ldb);
  };
  return Job(call, info)
      .check({option(fill), size(n), size(k), kUnchecked, leading(lda, n), kUnchecked, kUnchecked, leading(ldb, n)})
      .run(body, call.matrix(a, n, n, lda), pivotsAt(pivots, n), call.matrix(b, n, k, ldb));
}

inline Status sytri(Handle call, Fill fill, int n, void* a, int lda, const int* pivots, void* work, int length,
                    int* info) {
  const auto body = [=](const Matrix& a, const Matrix& pivots) {
    return call.call("sytri", letter(fill), n, a.data, lda, loadPivots(pivots, n, true).data(),
                     Scratch(call.type, n, 2).data);
  };
  return Job(call, info)
      .check({option(fill), size(n), kUnchecked, leading(lda, n)})
      .use(work, length)
      .run(body, call.matrix(a, n, n, lda), pivotsAt(pivots, n));
}

/// The solvers of mixed precision factor a copy in the full precision, which needs no refinement.
inline Status gesv(Handle call, int n, int k, const void* a, int lda, int* pivots, const void* b, int ldb, void* x,
                   int ldx, void* work, size_t bytes, int* refinements, int* info) {
  HEDDLE_TRY(give(refinements, 0));
  const auto body = [=](const Matrix& a, const Matrix& pivots, const Matrix& b, const Matrix& x) {
    const Scratch factors(call.type, n, n);
    std::vector<int> rows(n);
    copy(a, factors);
    copy(b, x);
    const int status = call.call("gesv", n, k, factors.data, int(factors.ld), rows.data(), x.data, ldx);
    storePivots(rows, pivots);
    return status;
  };
  return Job(call, info)
      .check({size(n), size(k), kUnchecked, leading(lda, n), kUnchecked, kUnchecked, leading(ldb, n), kUnchecked,
              leading(ldx, n)})
      .use(work, int64_t(bytes))
      .run(body, call.matrix(a, n, n, lda), pivotsAt(pivots, n), call.matrix(b, n, k, ldb), call.matrix(x, n, k, ldx));
}

inline Status gels(Handle call, int m, int n, int k, const void* a, int lda, const void* b, int ldb, void* x, int ldx,
                   void* work, size_t bytes, int* refinements, int* info) {
  HEDDLE_TRY(give(refinements, 0));
  if (m >= 0 && m < n) return notSupported("a system with fewer rows than columns");
  const auto body = [=](const Matrix& a, const Matrix& b, const Matrix& x) {
    const Scratch factors(call.type, m, n), solution(call.type, m, k);
    copy(a, factors);
    copy(b, solution);
    const int status =
        call.callWithWork("gels", 'N', m, n, k, factors.data, int(factors.ld), solution.data, int(solution.ld));
    copy(solution, x);
    return status;
  };
  return Job(call, info)
      .check({size(m), size(n), size(k), kUnchecked, leading(lda, m), kUnchecked, leading(ldb, m), kUnchecked,
              leading(ldx, n)})
      .use(work, int64_t(bytes))
      .run(body, call.matrix(a, m, n, lda), call.matrix(b, m, k, ldb), call.matrix(x, n, k, ldx));
}

}  // namespace heddle::libs::solver
