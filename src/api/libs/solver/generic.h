// The routines whose names have an X. They take element types as arguments, and sizes of 64 bits.
#pragma once

#include "api/libs/solver/reflectors.h"
#include "api/libs/solver/singular_values.h"
#include "api/libs/solver/systems.h"

struct cusolverDnParams {};

namespace heddle::libs::solver {

using Type = cudaDataType;
using Params = const cusolverDnParams*;

/// The call for matrices of this type. `same` must equal it, and `reals` its real type.
inline Result<Call> typed(Call call, Type type, std::initializer_list<Type> same,
                          std::initializer_list<Type> reals = {}) {
  call.type = type;
  const auto areAll = [](std::initializer_list<Type> types, Type wanted) {
    return std::ranges::count(types, wanted) == std::ssize(types);
  };
  if (call.realType() != CUDA_R_32F && call.realType() != CUDA_R_64F)
    return invalidValue("the elements must be real or complex floats or doubles");
  if (!areAll(same, type) || !areAll(reals, call.realType())) return invalidValue("the element types do not agree");
  return call;
}

inline Status xpotrf(Handle any, Params /*params*/, Fill fill, int n, Type type, void* a, int lda, Type compute,
                     void* work, int64_t bytes, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {compute}));
  return onTriangle("potrf")(call, fill, n, a, lda, work, bytes, info);
}

inline Status xpotrs(Handle any, Params /*params*/, Fill fill, int n, int k, Type type, const void* a, int lda,
                     Type typeB, void* b, int ldb, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeB}));
  return potrs(call, fill, n, k, a, lda, b, ldb, info);
}

inline Status xtrtri(Handle any, Fill fill, cublasDiagType_t diagonal, int n, Type type, void* a, int lda, void* work,
                     int64_t bytes, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {}));
  return trtri(call, fill, diagonal, n, a, lda, work, bytes, info);
}

inline Status xgetrf(Handle any, Params /*params*/, int m, int n, Type type, void* a, int lda, int64_t* pivots,
                     Type compute, void* work, int64_t /*bytes*/, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {compute}));
  return kGetrf(call, m, n, a, lda, work, pivots, info);
}

inline Status xgetrs(Handle any, Params /*params*/, Op op, int n, int k, Type type, const void* a, int lda,
                     const int64_t* pivots, Type typeB, void* b, int ldb, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeB}));
  return kGetrs(call, op, n, k, a, lda, pivots, b, ldb, info);
}

inline Status xsytrs(Handle any, Fill fill, int n, int k, Type type, const void* a, int lda, const int64_t* pivots,
                     Type typeB, void* b, int ldb, void* /*work*/, int64_t /*bytes*/, void* /*hostWork*/,
                     size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeB}));
  return sytrs(call, fill, n, k, a, lda, pivots, b, ldb, info);
}

inline Status xgeqrf(Handle any, Params /*params*/, int m, int n, Type type, void* a, int lda, Type typeTau, void* tau,
                     Type compute, void* work, int64_t bytes, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeTau, compute}));
  return geqrf(call, m, n, a, lda, tau, work, bytes, info);
}

inline Status xlarft(Handle any, Params /*params*/, cusolverDirectMode_t direction, cusolverStorevMode_t storage, int n,
                     int k, Type type, const void* v, int ldv, Type typeTau, const void* tau, Type typeT, void* t,
                     int ldt, Type compute, void* /*work*/, int64_t /*bytes*/, void* /*hostWork*/,
                     size_t /*hostBytes*/) {
  HEDDLE_LET(call, typed(any, type, {typeTau, typeT, compute}));
  return larft(call, direction, storage, n, k, v, ldv, tau, t, ldt);
}

inline Status xsyevBatched(Handle any, Params /*params*/, Mode mode, Fill fill, int n, Type type, void* a, int lda,
                           Type typeW, void* w, Type compute, void* work, int64_t bytes, void* /*hostWork*/,
                           size_t /*hostBytes*/, int* info, int count) {
  HEDDLE_LET(call, typed(any, type, {compute}, {typeW}));
  return solve(call, {mode, fill, n, a, lda, w, {}, {}, count}, work, bytes, info);
}

constexpr auto kXsyevd = [](auto... all) { return xsyevBatched(all..., 1); };

inline Status xsyevdx(Handle any, Params /*params*/, Mode mode, cusolverEigRange_t range, Fill fill, int n, Type type,
                      void* a, int lda, const void* lower, const void* upper, int first, int last, int64_t* found,
                      Type typeW, void* w, Type compute, void* work, int64_t bytes, void* /*hostWork*/,
                      size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {compute}, {typeW}));
  double low = 0, high = 0;
  if (range == CUSOLVER_EIG_RANGE_V) {
    if (lower == nullptr || upper == nullptr) return invalidValue("the pointer to a bound is null");
    loadElements(lower, typeW, 1, 1, &low);
    loadElements(upper, typeW, 1, 1, &high);
  }
  int count = 0;
  HEDDLE_TRY(syevdx(call, mode, range, fill, n, a, lda, low, high, first, last, &count, w, work, bytes, info));
  return give(found, count);
}

inline Status xgeev(Handle any, Params /*params*/, Mode left, Mode right, int n, Type type, void* a, int lda,
                    Type typeW, void* w, Type /*typeLeft*/, void* /*leftVectors*/, int /*ldLeft*/, Type typeV, void* v,
                    int ldv, Type compute, void* /*work*/, int64_t /*bytes*/, void* /*hostWork*/, size_t /*hostBytes*/,
                    int* info) {
  HEDDLE_LET(call, typed(any, type,
                         {compute, right == CUSOLVER_EIG_MODE_VECTOR ? typeV : type, isComplex(type) ? typeW : type},
                         {realTypeOf(typeW)}));
  return geev(call, left, right, n, a, lda, typeW, w, v, ldv, info);
}

inline Status xgesvd(Handle any, Params /*params*/, char left, char right, int m, int n, Type type, void* a, int lda,
                     Type typeS, void* s, Type typeU, void* u, int ldu, Type typeV, void* vt, int ldvt, Type compute,
                     void* work, int64_t bytes, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeU, typeV, compute}, {typeS}));
  return gesvd(call, left, right, m, n, a, lda, s, u, ldu, vt, ldvt, work, bytes, nullptr, info);
}

inline Status xgesvdp(Handle any, Params /*params*/, Mode mode, int isThin, int m, int n, Type type, void* a, int lda,
                      Type typeS, void* s, Type typeU, void* u, int ldu, Type typeV, void* v, int ldv, Type compute,
                      void* work, int64_t bytes, void* /*hostWork*/, size_t /*hostBytes*/, int* info,
                      double* perturbation) {
  HEDDLE_LET(call, typed(any, type, {typeU, typeV, compute}, {typeS}));
  HEDDLE_TRY(give(perturbation, 0));
  return gesvdp(call, mode, isThin, m, n, a, lda, s, u, ldu, v, ldv, work, bytes, info);
}

inline Status xgesvdr(Handle any, Params /*params*/, char left, char right, int m, int n, int rank,
                      int /*oversampling*/, int /*iterations*/, Type type, void* a, int lda, Type typeS, void* s,
                      Type typeU, void* u, int ldu, Type typeV, void* v, int ldv, Type compute, void* /*work*/,
                      int64_t /*bytes*/, void* /*hostWork*/, size_t /*hostBytes*/, int* info) {
  HEDDLE_LET(call, typed(any, type, {typeU, typeV, compute}, {typeS}));
  return gesvdr(call, left, right, m, n, rank, a, lda, s, u, ldu, v, ldv, info);
}

}  // namespace heddle::libs::solver
