// Reductions by Householder reflectors, and the orthogonal matrices that those stand for.
#pragma once

#include <climits>

#include "api/libs/solver/job.h"

namespace heddle::libs::solver {

inline Fault adjoint(Handle call, Op op) {
  return unless(op == CUBLAS_OP_N || op == (isComplex(call.type) ? CUBLAS_OP_C : CUBLAS_OP_T),
                "the operation must be CUBLAS_OP_N, or _T for real values and _C for complex ones");
}

inline Status geqrf(Handle call, int m, int n, void* a, int lda, void* tau, void* work, int64_t length, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& tau) {
    return call.callWithWork("geqrf", m, n, a.data, lda, tau.data);
  };
  return Job(call, info)
      .check({size(m), size(n), kUnchecked, leading(lda, m)})
      .use(work, length)
      .run(body, call.matrix(a, m, n, lda), call.vector(tau, std::min(m, n)));
}

inline Status orgqr(Handle call, int m, int n, int k, void* a, int lda, const void* tau, void* work, int length,
                    int* info) {
  const auto body = [=](const Matrix& a, const Matrix& tau) {
    return call.callWithWork("orgqr/ungqr", m, n, k, a.data, lda, tau.data);
  };
  return Job(call, info)
      .check({size(m), between(n, 0, m), between(k, 0, n), kUnchecked, leading(lda, m)})
      .use(work, length)
      .run(body, call.matrix(a, m, n, lda), call.vector(tau, k));
}

inline Status ormqr(Handle call, Side side, Op op, int m, int n, int k, const void* a, int lda, const void* tau,
                    void* c, int ldc, void* work, int length, int* info) {
  const int order = side == CUBLAS_SIDE_LEFT ? m : n;
  const auto body = [=](const Matrix& a, const Matrix& tau, const Matrix& c) {
    // LAPACK changes the reflectors for a moment, and another stream may be reading them.
    const Scratch own(call.type, order, k);
    copy(a, own);
    return call.callWithWork("ormqr/unmqr", letter(side), letter(op), m, n, k, own.data, int(own.ld), tau.data, c.data,
                             ldc);
  };
  return Job(call, info)
      .check({option(side), adjoint(call, op), size(m), size(n), between(k, 0, order), kUnchecked, leading(lda, order),
              kUnchecked, kUnchecked, leading(ldc, m)})
      .use(work, length)
      .run(body, call.matrix(a, order, k, lda), call.vector(tau, k), call.matrix(c, m, n, ldc));
}

inline Status gebrd(Handle call, int m, int n, void* a, int lda, void* d, void* e, void* tauQ, void* tauP, void* work,
                    int length, int* info) {
  if (m >= 0 && m < n) return Job(call, info).reject(0, notSupported("a matrix with fewer rows than columns"));
  const auto body = [=](const Matrix& a, const Matrix& d, const Matrix& e, const Matrix& tauQ, const Matrix& tauP) {
    return call.callWithWork("gebrd", m, n, a.data, lda, d.data, e.data, tauQ.data, tauP.data);
  };
  return Job(call, info)
      .check({size(m), size(n), kUnchecked, leading(lda, m)})
      .use(work, length)
      .run(body, call.matrix(a, m, n, lda), call.reals(d, n), call.reals(e, n - 1), call.vector(tauQ, n),
           call.vector(tauP, n));
}

inline Status orgbr(Handle call, Side side, int m, int n, int k, void* a, int lda, const void* tau, void* work,
                    int length, int* info) {
  const bool isLeft = side == CUBLAS_SIDE_LEFT;
  const auto body = [=](const Matrix& a, const Matrix& tau) {
    return call.callWithWork("orgbr/ungbr", isLeft ? 'Q' : 'P', m, n, k, a.data, lda, tau.data);
  };
  const Fault columns = isLeft ? between(n, std::max(std::min(m, k), 0), m) : between(m, std::min(n, k), n);
  return Job(call, info)
      .check({option(side), size(m), columns, size(k), kUnchecked, leading(lda, m)})
      .use(work, length)
      .run(body, call.matrix(a, m, n, lda), call.vector(tau, std::min(isLeft ? m : n, k)));
}

inline Status sytrd(Handle call, Fill fill, int n, void* a, int lda, void* d, void* e, void* tau, void* work,
                    int length, int* info) {
  const auto body = [=](const Matrix& a, const Matrix& d, const Matrix& e, const Matrix& tau) {
    return call.callWithWork("sytrd/hetrd", letter(fill), n, a.data, lda, d.data, e.data, tau.data);
  };
  return Job(call, info)
      .check({option(fill), size(n), kUnchecked, leading(lda, n)})
      .use(work, length)
      .run(body, call.matrix(a, n, n, lda), call.reals(d, n), call.reals(e, n - 1), call.vector(tau, n - 1));
}

inline Status orgtr(Handle call, Fill fill, int n, void* a, int lda, const void* tau, void* work, int length,
                    int* info) {
  const auto body = [=](const Matrix& a, const Matrix& tau) {
    return call.callWithWork("orgtr/ungtr", letter(fill), n, a.data, lda, tau.data);
  };
  return Job(call, info)
      .check({option(fill), size(n), kUnchecked, leading(lda, n)})
      .use(work, length)
      .run(body, call.matrix(a, n, n, lda), call.vector(tau, n - 1));
}

inline Status ormtr(Handle call, Side side, Fill fill, Op op, int m, int n, const void* a, int lda, const void* tau,
                    void* c, int ldc, void* work, int length, int* info) {
  const int order = side == CUBLAS_SIDE_LEFT ? m : n;
  const auto body = [=](const Matrix& a, const Matrix& tau, const Matrix& c) {
    const Scratch own(call.type, order, order);
    copy(a, own);
    return call.callWithWork("ormtr/unmtr", letter(side), letter(fill), letter(op), m, n, own.data, int(own.ld),
                             tau.data, c.data, ldc);
  };
  return Job(call, info)
      .check({option(side), option(fill), adjoint(call, op), size(m), size(n), kUnchecked, leading(lda, order),
              kUnchecked, kUnchecked, leading(ldc, m)})
      .use(work, length)
      .run(body, call.matrix(a, order, order, lda), call.vector(tau, order - 1), call.matrix(c, m, n, ldc));
}

inline Status larft(Handle call, cusolverDirectMode_t direction, cusolverStorevMode_t storage, int n, int k,
                    const void* v, int ldv, const void* tau, void* t, int ldt) {
  if (storage != CUBLAS_STOREV_COLUMNWISE) return notSupported("a matrix of reflectors in rows");
  const auto body = [=](const Matrix& v, const Matrix& tau, const Matrix& t) {
    call.routine("larft").call(direction == CUBLAS_DIRECT_FORWARD ? 'F' : 'B', 'C', n, k, v.data, ldv, tau.data, t.data,
                               ldt);
    return 0;
  };
  return Job(call, nullptr)
      .check({option(direction), kUnchecked, size(n), between(k, 1, n), kUnchecked, leading(ldv, n), kUnchecked,
              kUnchecked, leading(ldt, k)})
      .run(body, call.matrix(v, n, k, ldv), call.vector(tau, k), call.matrix(t, k, k, ldt));
}

}  // namespace heddle::libs::solver
