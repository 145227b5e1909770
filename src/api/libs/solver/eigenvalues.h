// Eigenvalues. LAPACK's divide and conquer finds all those of a symmetric problem, whatever the routine's method.
#pragma once

#include <memory>
#include <optional>

#include "api/libs/solver/job.h"

namespace heddle::libs::solver {

/// The settings of Jacobi's method have no effect, since no sweep is made.
struct JacobiState {
  bool wasBatched = false;
};

}  // namespace heddle::libs::solver

struct syevjInfo : heddle::libs::solver::JacobiState {};
struct gesvdjInfo : heddle::libs::solver::JacobiState {};

namespace heddle::libs::solver {

inline Status noteUse(JacobiState* state, bool isBatched) {
  if (state == nullptr) return invalidValue("the parameters of Jacobi's method are null");
  state->wasBatched = isBatched;
  return {};
}

/// Those in (lower, upper], or numbers `first` to `last`, counted from 1.
struct Selection {
  cusolverEigRange_t range;
  double lower, upper;
  int first, last;
  int* found;
};

/// The B of a generalised problem.
struct Pencil {
  cusolverEigType_t kind;
  void* b;
  int ldb;
};

struct Eigenproblem {
  Mode mode;
  Fill fill;
  int n;
  void* a;
  int lda;
  void* values;
  std::optional<Pencil> pencil;
  std::optional<Selection> selection;
  int count = 1;
};

/// In the order of the parameters of the routine that has this problem's parts.
inline std::vector<Fault> faultsOf(const Eigenproblem& p) {
  std::vector<Fault> faults;
  const auto add = [&](std::initializer_list<Fault> more) { faults.insert(faults.end(), more); };
  if (p.pencil) add({between(p.pencil->kind, CUSOLVER_EIG_TYPE_1, CUSOLVER_EIG_TYPE_3)});
  add({option(p.mode)});
  if (p.selection) add({between(p.selection->range, CUSOLVER_EIG_RANGE_ALL, CUSOLVER_EIG_RANGE_V)});
  add({option(p.fill), size(p.n), kUnchecked, leading(p.lda, p.n)});
  if (p.pencil) add({kUnchecked, leading(p.pencil->ldb, p.n)});
  if (const auto& s = p.selection) {
    add({kUnchecked, unless(s->range != CUSOLVER_EIG_RANGE_V || s->lower < s->upper, "the interval is empty")});
    if (s->range == CUSOLVER_EIG_RANGE_I)
      add({between(s->first, 1, std::max(p.n, 1)), between(s->last, std::min(p.n, s->first), p.n)});
  }
  return faults;
}

inline int diagonalise(const Lapack& lapack, const Eigenproblem& p, const Matrix& a, const Matrix& b, const Matrix& w) {
  const int integers = 5 * p.n + 3;
  const int64_t reals = !isComplex(lapack.type) ? 0 : (2 * int64_t{p.n} + 5) * p.n + 1;
  std::vector<int> integerWork(integers);
  const Scratch realWork(lapack.realType(), reals, 1);
  const auto call = [&](auto... work) {
    if (!p.pencil)
      return lapack.call("syevd/heevd", letter(p.mode), letter(p.fill), p.n, a.data, p.lda, w.data, work...);
    return lapack.call("sygvd/hegvd", int(p.pencil->kind), letter(p.mode), letter(p.fill), p.n, a.data, p.lda, b.data,
                       p.pencil->ldb, w.data, work...);
  };
  return lapack.withWork([&](void* work, int length) {
    return isComplex(lapack.type) ? call(work, length, realWork.data, int(reals), integerWork.data(), integers)
                                  : call(work, length, integerWork.data(), integers);
  });
}

/// Moves the chosen values and their vectors to the front, and returns their number.
inline int keepChosen(const Selection& chosen, Mode mode, const Matrix& vectors, const Matrix& values) {
  const std::vector<double> all = values.load<double>();
  int64_t first = 0, end = values.rows;
  if (chosen.range == CUSOLVER_EIG_RANGE_I) first = chosen.first - 1, end = chosen.last;
  if (chosen.range == CUSOLVER_EIG_RANGE_V) {
    first = std::ranges::upper_bound(all, chosen.lower) - all.begin();
    end = std::ranges::upper_bound(all, chosen.upper) - all.begin();
  }
  storeElements(all.data() + first, end - first, values.data, values.type, 1);
  Matrix front = vectors;
  front.columns = end - first;
  if (mode == CUSOLVER_EIG_MODE_VECTOR) copy({front, vectors.column(first)}, front);
  return int(end - first);
}

inline Status solve(Handle call, const Eigenproblem& p, void* work, int64_t length, int* info) {
  const auto found = std::make_shared<int>();
  const auto body = [=](const Matrix& a, const Matrix& b, const Matrix& w) {
    const int status = diagonalise(call, p, a, b, w);
    if (p.selection && status == 0) *found = keepChosen(*p.selection, p.mode, a, w);
    return status;
  };
  HEDDLE_TRY(Job(call, info, p.count)
                 .check(faultsOf(p))
                 .use(work, length)
                 .run(body, call.matrix(p.a, p.n, p.n, p.lda, int64_t{p.lda} * p.n, p.count),
                      p.pencil ? call.matrix(p.pencil->b, p.n, p.n, p.pencil->ldb) : call.nothing(),
                      call.reals(p.values, p.n, p.n, p.count)));
  if (!p.selection) return {};
  HEDDLE_TRY(HEDDLE_DRIVER(cuStreamSynchronize, call.stream));
  return give(p.selection->found, *found);
}

inline Status syevd(Handle call, Mode mode, Fill fill, int n, void* a, int lda, void* w, void* work, int length,
                    int* info) {
  return solve(call, {mode, fill, n, a, lda, w}, work, length, info);
}

inline Status syevdx(Handle call, Mode mode, cusolverEigRange_t range, Fill fill, int n, void* a, int lda, double lower,
                     double upper, int first, int last, int* found, void* w, void* work, int64_t length, int* info) {
  return solve(call, {mode, fill, n, a, lda, w, {}, Selection{range, lower, upper, first, last, found}}, work, length,
               info);
}

inline Status sygvd(Handle call, cusolverEigType_t kind, Mode mode, Fill fill, int n, void* a, int lda, void* b,
                    int ldb, void* w, void* work, int length, int* info) {
  return solve(call, {mode, fill, n, a, lda, w, Pencil{kind, b, ldb}}, work, length, info);
}

inline Status sygvdx(Handle call, cusolverEigType_t kind, Mode mode, cusolverEigRange_t range, Fill fill, int n,
                     void* a, int lda, void* b, int ldb, double lower, double upper, int first, int last, int* found,
                     void* w, void* work, int length, int* info) {
  const Selection selection{range, lower, upper, first, last, found};
  return solve(call, {mode, fill, n, a, lda, w, Pencil{kind, b, ldb}, selection}, work, length, info);
}

inline Status syevj(Handle call, Mode mode, Fill fill, int n, void* a, int lda, void* w, void* work, int length,
                    int* info, JacobiState* state) {
  HEDDLE_TRY(noteUse(state, false));
  return syevd(call, mode, fill, n, a, lda, w, work, length, info);
}

inline Status syevjBatched(Handle call, Mode mode, Fill fill, int n, void* a, int lda, void* w, void* work, int length,
                           int* info, JacobiState* state, int count) {
  HEDDLE_TRY(noteUse(state, true));
  return solve(call, {mode, fill, n, a, lda, w, {}, {}, count}, work, length, info);
}

inline Status sygvj(Handle call, cusolverEigType_t kind, Mode mode, Fill fill, int n, void* a, int lda, void* b,
                    int ldb, void* w, void* work, int length, int* info, JacobiState* state) {
  HEDDLE_TRY(noteUse(state, false));
  return sygvd(call, kind, mode, fill, n, a, lda, b, ldb, w, work, length, info);
}

/// The values of a real matrix are complex numbers if `valueType` is, and else all real parts before all imaginary
/// ones.
inline Status geev(Handle call, Mode left, Mode right, int n, void* a, int lda, cudaDataType valueType, void* w,
                   void* vectors, int ldv, int* info) {
  if (left != CUSOLVER_EIG_MODE_NOVECTOR) return notSupported("a request for left eigenvectors");
  const bool hasVectors = right == CUSOLVER_EIG_MODE_VECTOR;
  const auto body = [=](const Matrix& a, const Matrix& w, const Matrix& v) {
    const Scratch parts(call.realType(), n, 2);
    const auto run = [&](auto... rest) { return call.call("geev", 'N', letter(right), n, a.data, lda, rest...); };
    const int status = call.withWork([&](void* work, int length) {
      return isComplex(call.type) ? run(w.data, parts.data, 1, v.data, int(v.ld), work, length, parts.data)
                                  : run(parts.data, parts.column(1), parts.data, 1, v.data, int(v.ld), work, length);
    });
    if (!isComplex(call.type)) copy(parts, w);
    return status;
  };
  const Shape values = isComplex(valueType) ? Shape::of(call.realType(), n, 2, 2, CUBLAS_OP_T)
                                            : Shape::of(call.realType(), n, 2, std::max(n, 1));
  return Job(call, info)
      .check({kUnchecked, option(right), size(n), kUnchecked, leading(lda, n), kUnchecked, kUnchecked, kUnchecked,
              kUnchecked, leading(ldv, hasVectors ? n : 1)})
      .run(body, call.matrix(a, n, n, lda), Batch::strided(w, values),
           hasVectors ? call.matrix(vectors, n, n, ldv) : call.nothing());
}

}  // namespace heddle::libs::solver
