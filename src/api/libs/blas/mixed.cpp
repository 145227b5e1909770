#include "api/libs/blas/mixed.h"

#include <cmath>

namespace heddle::libs::blas {
namespace {

using Elements = std::vector<ComplexDouble>;

/// The type that computes on such elements.
Type executionType(Type type) { return isNarrowFloat(type) ? CUDA_R_32F : type; }

Status checkTypes(Type elements, bool othersFit) {
  const Type real = realTypeOf(executionType(elements));
  if (othersFit && (real == CUDA_R_32F || real == CUDA_R_64F)) return {};
  return notSupported("this combination of types");
}

/// Stores what `body(vectors...)` returns as an element of type `type`.
template <class Body, class... Vectors>
Status reduceAs(Handle handle, void* result, Type type, Body body, const Vectors&... vectors) {
  const Values place(handle, static_cast<char*>(result), sizeOf(type));
  const auto store = [=](char* memory, const Vectors&... resolved) {
    const ComplexDouble value = body(resolved[0].template load<ComplexDouble>()...);
    storeElements(&value, 1, memory, type, 1);
  };
  HEDDLE_TRY(launch(handle.stream, store, place, vectors...));
  return place.finish(handle);
}

}  // namespace

Status axpyEx(Handle handle, int n, const void* alpha, Type typeAlpha, const void* x, Type typeX, int incx, void* y,
              Type typeY, int incy, Type execution) {
  HEDDLE_TRY(checkTypes(typeX, typeY == typeX && execution == executionType(typeX) && typeAlpha == execution));
  const auto body = [](ComplexDouble alpha, const Batch& x, const Batch& y) { addScaled(alpha, x[0], 1, y[0], y[0]); };
  return launch(handle.stream, body, scalar(handle, alpha, typeAlpha), anyVector(x, typeX, n, incx),
                anyVector(y, typeY, n, incy));
}

Status scalEx(Handle handle, int n, const void* alpha, Type typeAlpha, void* x, Type typeX, int incx, Type execution) {
  HEDDLE_TRY(checkTypes(typeX, execution == executionType(typeX) && typeAlpha == execution));
  const auto body = [](ComplexDouble alpha, const Batch& x) { scale(alpha, x[0]); };
  return launch(handle.stream, body, scalar(handle, alpha, typeAlpha), anyVector(x, typeX, incx > 0 ? n : 0, incx));
}

Status dotEx(Handle handle, int n, const void* x, Type typeX, int incx, const void* y, Type typeY, int incy,
             void* result, Type typeResult, Type execution) {
  HEDDLE_TRY(checkTypes(typeX, typeY == typeX && typeResult == typeX && execution == executionType(typeX)));
  const Routine routine(std::string_view(handle.name) == "DotcEx" ? "zdotc" : "zdotu");
  const auto body = [routine](const Elements& x, const Elements& y) {
    return routine.call<ComplexDouble>(int(x.size()), x.data(), 1, y.data(), 1);
  };
  return reduceAs(handle, result, typeResult, body, anyVector(x, typeX, n, incx), anyVector(y, typeY, n, incy));
}

Status normEx(Handle handle, int n, const void* x, Type typeX, int incx, void* result, Type typeResult,
              Type execution) {
  const bool isSum = std::string_view(handle.name) == "AsumEx";
  const bool fits = (isSum ? realTypeOf(execution) : execution) == realTypeOf(executionType(typeX));
  HEDDLE_TRY(checkTypes(typeX, fits && typeResult == realTypeOf(typeX)));
  const auto body = [routine = Routine(isSum ? "dzasum" : "dznrm2")](const Elements& x) {
    return routine.call<double>(int(x.size()), x.data(), 1);
  };
  return reduceAs(handle, result, typeResult, body, anyVector(x, typeX, incx > 0 ? n : 0, incx));
}

Status copyEx(Handle handle, int n, const void* x, Type typeX, int incx, void* y, Type typeY, int incy) {
  HEDDLE_TRY(checkTypes(typeX, typeY == typeX));
  const auto body = [](const Batch& x, const Batch& y) { addScaled(1, x[0], 0, x[0], y[0]); };
  return launch(handle.stream, body, anyVector(x, typeX, n, incx), anyVector(y, typeY, n, incy));
}

Status swapEx(Handle handle, int n, void* x, Type typeX, int incx, void* y, Type typeY, int incy) {
  HEDDLE_TRY(checkTypes(typeX, typeY == typeX));
  const auto body = [](const Batch& x, const Batch& y) {
    const Elements first = x[0].load<ComplexDouble>();
    x[0].store(y[0].load<ComplexDouble>());
    y[0].store(first);
  };
  return launch(handle.stream, body, anyVector(x, typeX, n, incx), anyVector(y, typeY, n, incy));
}

Status rotEx(Handle handle, int n, void* x, Type typeX, int incx, void* y, Type typeY, int incy, const void* c,
             const void* s, Type typeCs, Type execution) {
  const bool fits = execution == executionType(typeX) && (typeCs == typeX || typeCs == realTypeOf(typeX));
  HEDDLE_TRY(checkTypes(typeX, fits && typeY == typeX));
  const auto body = [rot = Routine("zrot")](const Batch& x, const Batch& y, ComplexDouble c, ComplexDouble s) {
    Elements first = x[0].load<ComplexDouble>(), second = y[0].load<ComplexDouble>();
    rot.call(int(first.size()), first.data(), 1, second.data(), 1, c.real(), s);
    x[0].store(first);
    y[0].store(second);
  };
  return launch(handle.stream, body, anyVector(x, typeX, n, incx), anyVector(y, typeY, n, incy),
                scalar(handle, c, realTypeOf(typeCs)), scalar(handle, s, typeCs));
}

}  // namespace heddle::libs::blas
