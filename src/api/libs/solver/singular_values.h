// Singular values. LAPACK's gesvd finds them all, whatever the routine's method.
#pragma once

#include "api/libs/solver/eigenvalues.h"

namespace heddle::libs::solver {

/// The jobs are LAPACK's letters.
inline int decompose(const Lapack& lapack, char left, char right, const Matrix& a, const Matrix& s, const Matrix& u,
                     const Matrix& vt) {
  const Scratch realWork(lapack.realType(), s.rows, 5);
  return lapack.withWork([&](void* work, int length) {
    const auto call = [&](auto... more) {
      return lapack.call("gesvd", left, right, int(a.rows), int(a.columns), a.data, int(a.ld), s.data, u.data,
                         int(u.ld), vt.data, int(vt.ld), work, length, more...);
    };
    return isComplex(lapack.type) ? call(realWork.data) : call();
  });
}

inline Status gesvd(Handle call, char left, char right, int m, int n, void* a, int lda, void* s, void* u, int ldu,
                    void* vt, int ldvt, void* work, int64_t length, void* /*realWork*/, int* info) {
  if (m >= 0 && m < n)
    return Job(call, info).reject(0, invalidValue("the matrix has fewer rows than columns; decompose its transpose"));
  const auto job = [](char letter) {
    return unless(std::string_view("ASON").find(letter) != std::string_view::npos, "a job is not A, S, O or N");
  };
  const bool hasU = left == 'A' || left == 'S', hasV = right == 'A' || right == 'S';
  const auto body = [=](const Matrix& a, const Matrix& s, const Matrix& u, const Matrix& vt) {
    return decompose(call, left, right, a, s, u, vt);
  };
  return Job(call, info)
      .check({job(left), left == 'O' && right == 'O' ? "only one factor can overwrite the matrix" : job(right), size(m),
              size(n), kUnchecked, leading(lda, m), kUnchecked, kUnchecked, leading(ldu, hasU ? m : 1), kUnchecked,
              leading(ldvt, hasV ? n : 1)})
      .use(work, length)
      .run(body, call.matrix(a, m, n, lda), call.reals(s, n),
           hasU ? call.matrix(u, m, left == 'A' ? m : n, ldu) : call.nothing(),
           hasV ? call.matrix(vt, n, n, ldvt) : call.nothing());
}

/// Fills s, U and V, which is not transposed, as far as each reaches. The matrix stays as it is.
inline Status queueLeading(const Job& job, const Lapack& lapack, const Batch& a, const Batch& s, const Batch& u,
                           const Batch& v) {
  const auto body = [lapack](const Matrix& a, const Matrix& s, const Matrix& u, const Matrix& v) {
    const int64_t m = a.rows, n = a.columns, rank = std::min(m, n);
    const auto jobFor = [rank](const Matrix& factor) {
      return factor.rows == 0 ? 'N' : factor.columns > rank ? 'A' : 'S';
    };
    const Scratch own(lapack.type, m, n), values(lapack.realType(), rank, 1);
    const Scratch left(lapack.type, u.rows, std::max(u.columns, rank)),
        right(lapack.type, std::max(v.columns, rank), v.rows);
    copy(a, own);
    const int status = decompose(lapack, jobFor(u), jobFor(v), own, values, left, right);
    copy(values, s);
    copy(left, u);
    copy({right.after(CUBLAS_OP_C), right.data}, v);
    return status;
  };
  return job.run(body, a, s, u, v);
}

inline Status gesvdp(Handle call, Mode mode, int isThin, int m, int n, const void* a, int lda, void* s, void* u,
                     int ldu, void* v, int ldv, void* work, int64_t length, int* info) {
  const bool hasVectors = mode == CUSOLVER_EIG_MODE_VECTOR;
  const int rank = std::min(m, n);
  Job job(call, info);
  job.check({option(mode), kUnchecked, size(m), size(n), kUnchecked, leading(lda, m), kUnchecked, kUnchecked,
             leading(ldu, hasVectors ? m : 1), kUnchecked, leading(ldv, hasVectors ? n : 1)})
      .use(work, length);
  return queueLeading(job, call, call.matrix(a, m, n, lda), call.reals(s, rank),
                      hasVectors ? call.matrix(u, m, isThin != 0 ? rank : m, ldu) : call.nothing(),
                      hasVectors ? call.matrix(v, n, isThin != 0 ? rank : n, ldv) : call.nothing());
}

inline Status gesvdj(Handle call, Mode mode, int isThin, int m, int n, const void* a, int lda, void* s, void* u,
                     int ldu, void* v, int ldv, void* work, int length, int* info, JacobiState* state) {
  HEDDLE_TRY(noteUse(state, false));
  return gesvdp(call, mode, isThin, m, n, a, lda, s, u, ldu, v, ldv, work, length, info);
}

inline Status gesvdjBatched(Handle call, Mode mode, int m, int n, const void* a, int lda, void* s, void* u, int ldu,
                            void* v, int ldv, void* work, int length, int* info, JacobiState* state, int count) {
  HEDDLE_TRY(noteUse(state, true));
  const auto order = [](int value) { return unless(value >= 0 && value <= 32, "a size is not from 0 to 32"); };
  const bool hasVectors = mode == CUSOLVER_EIG_MODE_VECTOR;
  const auto square = [&](void* x, int rows, int ld) {
    return hasVectors ? call.matrix(x, rows, rows, ld, int64_t{ld} * rows, count) : call.nothing();
  };
  Job job(call, info, count);
  job.check({option(mode), order(m), order(n), kUnchecked, leading(lda, m), kUnchecked, kUnchecked,
             leading(ldu, hasVectors ? m : 1), kUnchecked, leading(ldv, hasVectors ? n : 1)})
      .use(work, length);
  return queueLeading(job, call, call.matrix(a, m, n, lda, int64_t{lda} * n, count),
                      call.reals(s, std::min(m, n), std::min(m, n), count), square(u, m, ldu), square(v, n, ldv));
}

/// The decomposition is no approximation here, so each residual is 0.
inline Status gesvda(Handle call, Mode mode, int rank, int m, int n, const void* a, int lda, int64_t strideA, void* s,
                     int64_t strideS, void* u, int ldu, int64_t strideU, void* v, int ldv, int64_t strideV, void* work,
                     int length, int* info, double* residuals, int count) {
  const bool hasVectors = mode == CUSOLVER_EIG_MODE_VECTOR;
  if (residuals != nullptr) std::fill_n(residuals, count, 0);
  Job job(call, info, count);
  job.check({option(mode), between(rank, 1, n), size(m), between(n, 0, m), kUnchecked, leading(lda, m), kUnchecked,
             kUnchecked, kUnchecked, kUnchecked, leading(ldu, hasVectors ? m : 1), kUnchecked, kUnchecked,
             leading(ldv, hasVectors ? n : 1)})
      .use(work, length);
  return queueLeading(job, call, call.matrix(a, m, n, lda, strideA, count), call.reals(s, rank, strideS, count),
                      hasVectors ? call.matrix(u, m, rank, ldu, strideU, count) : call.nothing(),
                      hasVectors ? call.matrix(v, n, rank, ldv, strideV, count) : call.nothing());
}

inline Status gesvdr(Handle call, char left, char right, int m, int n, int rank, const void* a, int lda, void* s,
                     void* u, int ldu, void* v, int ldv, int* info) {
  const auto thinJob = [](char letter) { return unless(letter == 'S' || letter == 'N', "a job is not S or N"); };
  Job job(call, info);
  job.check({thinJob(left), thinJob(right), size(m), size(n), between(rank, 1, std::min(m, n))});
  return queueLeading(job, call, call.matrix(a, m, n, lda), call.reals(s, rank),
                      left == 'S' ? call.matrix(u, m, rank, ldu) : call.nothing(),
                      right == 'S' ? call.matrix(v, n, rank, ldv) : call.nothing());
}

}  // namespace heddle::libs::solver
