// Vectors with vectors.
#pragma once

#include "api/libs/blas/mixed.h"

namespace heddle::libs::blas {

template <class T, class Index>
Status findIndex(Handle handle, int n, const T* x, int incx, Index* result) {
  return findIndexEx(handle, n, x, kTypeOf<T>, incx, result);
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
  if (n <= 0 || incx <= 0) return {};
  const auto body = [=, routine = handle.routine()](Factor alpha, T* x) {
    alpha == Factor{} ? scale(0, {Shape::vector(kTypeOf<T>, n, incx), x}) : routine.call(n, alpha, x, incx);
  };
  return launch(handle.stream, body, Scalar(handle, alpha), elements(x, n, incx));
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

/// Makes a rotation from a few numbers. If they lie on the host, it does so at once.
template <class... T>
Status makeRotation(Handle handle, const Array<T>&... numbers) {
  if (handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) return delegate(handle, numbers...);
  if (((numbers.range.address == 0) || ...)) return invalidValue("a pointer is null");
  handle.routine().call(reinterpret_cast<T*>(numbers.range.address)...);
  return {};
}

template <class T, class Real>
Status rotg(Handle handle, T* a, T* b, Real* c, T* s) {
  return makeRotation(handle, Array(a, 1), Array(b, 1), Array(c, 1), Array(s, 1));
}

template <class T>
Status rotmg(Handle handle, T* d1, T* d2, T* x, const T* y, T* parameters) {
  return makeRotation(handle, Array(d1, 1), Array(d2, 1), Array(x, 1), Array(y, 1), Array(parameters, 5));
}

}  // namespace heddle::libs::blas
