// Vectors with vectors.
#pragma once

#include "api/libs/blas/context.h"

namespace heddle::libs::blas {

template <class T, class Index>
Status findIndex(Handle handle, int n, const T* x, int incx, Index* result) {
  const auto body = [=, routine = handle.routine()](const T* x) { return routine.call<int>(n, x, incx); };
  return reduce(handle, result, body, elements(x, incx > 0 ? n : 0, incx));
}

template <class T, class Real>
Status norm(Handle handle, int n, const T* x, int incx, Real* result) {
  const int length = incx > 0 ? n : 0;
  const auto body = [=, routine = handle.routine()](const T* x) { return routine.call<Real>(length, x, incx); };
  return reduce(handle, result, body, elements(x, length, incx));
}

template <class T>
Status dot(Handle handle, int n, const T* x, int incx, const T* y, int incy, T* result) {
  const auto body = [=, routine = handle.routine()](const T* x, const T* y) {
    return routine.call<T>(n, x, incx, y, incy);
  };
  return reduce(handle, result, body, elements(x, n, incx), elements(y, n, incy));
}

template <class T>
Status axpy(Handle handle, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  return delegate(handle, n, Scalar(handle, alpha), elements(x, n, incx), incx, elements(y, n, incy), incy);
}

/// copy and swap.
template <class X, class T>
Status pairwise(Handle handle, int n, X* x, int incx, T* y, int incy) {
  return delegate(handle, n, elements(x, n, incx), incx, elements(y, n, incy), incy);
}

template <class Factor, class T>
Status scal(Handle handle, int n, const Factor* alpha, T* x, int incx) {
  return delegate(handle, n, Scalar(handle, alpha), elements(x, incx > 0 ? n : 0, incx), incx);
}

template <class T, class Real, class Sine>
Status rot(Handle handle, int n, T* x, int incx, T* y, int incy, const Real* c, const Sine* s) {
  return delegate(handle, n, elements(x, n, incx), incx, elements(y, n, incy), incy, Scalar(handle, c),
                  Scalar(handle, s));
}

template <class T>
Status rotm(Handle handle, int n, T* x, int incx, T* y, int incy, const T* parameters) {
  return delegate(handle, n, elements(x, n, incx), incx, elements(y, n, incy), incy, Values(handle, parameters, 5));
}

template <class T, class Real>
Status rotg(Handle handle, T* a, T* b, Real* c, T* s) {
  if (handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) {
    return delegate(handle, Array(a, 1), Array(b, 1), Array(c, 1), Array(s, 1));
  }
  if (a == nullptr || b == nullptr || c == nullptr || s == nullptr) return invalidValue("a pointer is null");
  handle.routine().call(a, b, c, s);
  return {};
}

}  // namespace heddle::libs::blas
