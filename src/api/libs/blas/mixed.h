// Vectors whose element type is an argument.
#pragma once

#include <string_view>

#include "api/libs/blas/context.h"

namespace heddle::libs::blas {

using Type = cudaDataType;

template <class T>
Batch anyVector(T* x, Type type, int n, int increment) {
  return Batch::strided(x, Shape::vector(type, std::max(n, 0), increment));
}

template <class Index>
Status findIndexEx(Handle handle, int n, const void* x, Type type, int incx, Index* result) {
  const bool largest = std::string_view(handle.name).find("max") != std::string_view::npos;
  const auto body = [=](const Batch& x) { return static_cast<Index>(findExtreme(x[0], largest)); };
  return reduce(handle, result, body, anyVector(x, type, incx > 0 ? n : 0, incx));
}

Status axpyEx(Handle handle, int n, const void* alpha, Type typeAlpha, const void* x, Type typeX, int incx, void* y,
              Type typeY, int incy, Type execution);
Status scalEx(Handle handle, int n, const void* alpha, Type typeAlpha, void* x, Type typeX, int incx, Type execution);
/// Also DotcEx.
Status dotEx(Handle handle, int n, const void* x, Type typeX, int incx, const void* y, Type typeY, int incy,
             void* result, Type typeResult, Type execution);
/// Nrm2Ex and AsumEx.
Status normEx(Handle handle, int n, const void* x, Type typeX, int incx, void* result, Type typeResult, Type execution);
Status copyEx(Handle handle, int n, const void* x, Type typeX, int incx, void* y, Type typeY, int incy);
Status swapEx(Handle handle, int n, void* x, Type typeX, int incx, void* y, Type typeY, int incy);
Status rotEx(Handle handle, int n, void* x, Type typeX, int incx, void* y, Type typeY, int incy, const void* c,
             const void* s, Type typeCs, Type execution);

}  // namespace heddle::libs::blas
