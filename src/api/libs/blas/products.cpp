#include "api/libs/blas/products.h"

namespace heddle::libs::blas {
namespace {

template <class T>
Batch anyVector(T* x, Type type, int n, int increment) {
  return Batch::strided(x, Shape::vector(type, std::max(n, 0), increment));
}

/// Stores what `body(vectors...)` returns as an element of type `type`.
template <class Body, class... Vectors>
Status reduceAs(Handle handle, void* result, Type type, Body body, const Vectors&... vectors) {
  if (sizeOf(type) == 0) return notSupported("this type of result");
  const Values place(handle, static_cast<char*>(result), sizeOf(type));
  const auto store = [=](char* memory, const Vectors&... resolved) {
    const ComplexDouble value = body(resolved[0].template load<ComplexDouble>()...);
    storeElements(&value, 1, memory, type, 1);
  };
  HEDDLE_TRY(launch(handle.stream, store, place, vectors...));
  return place.finish(handle);
}

}  // namespace

Status multiplyAll(Handle handle, Compute compute, const void* alpha, const Batch& a, const Batch& b, const void* beta,
                   const Batch& c) {
  const Result<Type> scale = scaleType(compute, a.shape().type, b.shape().type, c.shape().type);
  HEDDLE_TRY(scale);
  const auto body = [](ComplexDouble alpha, const Batch& a, const Batch& b, ComplexDouble beta, const Batch& c) {
    for (int64_t i = 0; i < c.count(); ++i) multiply(alpha, a[i], b[i], beta, c[i]);
  };
  return launch(handle.stream, body, scalar(handle, alpha, *scale), a, b, scalar(handle, beta, *scale), c);
}

Status gemmStridedEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* a, Type typeA,
                     int lda, Stride strideA, const void* b, Type typeB, int ldb, Stride strideB, const void* beta,
                     void* c, Type typeC, int ldc, Stride strideC, int count, Compute compute,
                     Algorithm /*algorithm*/) {
  return multiplyAll(handle, compute, alpha, Batch::strided(a, Shape::of(typeA, m, k, lda, opA), strideA, count),
                     Batch::strided(b, Shape::of(typeB, k, n, ldb, opB), strideB, count), beta,
                     Batch::strided(c, Shape::of(typeC, m, n, ldc), strideC, count));
}

Status gemmBatchedEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* const* a,
                     Type typeA, int lda, const void* const* b, Type typeB, int ldb, const void* beta, void* const* c,
                     Type typeC, int ldc, int count, Compute compute, Algorithm /*algorithm*/) {
  return multiplyAll(handle, compute, alpha, Batch::listed(a, Shape::of(typeA, m, k, lda, opA), count),
                     Batch::listed(b, Shape::of(typeB, k, n, ldb, opB), count), beta,
                     Batch::listed(c, Shape::of(typeC, m, n, ldc), count));
}

Status gemmEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* a, Type typeA, int lda,
              const void* b, Type typeB, int ldb, const void* beta, void* c, Type typeC, int ldc, Compute compute,
              Algorithm algorithm) {
  return gemmStridedEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta, c, typeC, ldc, 0, 1,
                       compute, algorithm);
}

Status sgemmEx(Handle handle, Op opA, Op opB, int m, int n, int k, const float* alpha, const void* a, Type typeA,
               int lda, const void* b, Type typeB, int ldb, const float* beta, void* c, Type typeC, int ldc) {
  return gemmEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc, CUBLAS_COMPUTE_32F,
                CUBLAS_GEMM_DEFAULT);
}

Status axpyEx(Handle handle, int n, const void* alpha, Type typeAlpha, const void* x, Type typeX, int incx, void* y,
              Type typeY, int incy, Type /*execution*/) {
  if (typeX != typeY) return notSupported("a sum of vectors of different types");
  const auto body = [](ComplexDouble alpha, const Batch& x, const Batch& y) { addScaled(alpha, x[0], 1, y[0], y[0]); };
  return launch(handle.stream, body, scalar(handle, alpha, typeAlpha), anyVector(x, typeX, n, incx),
                anyVector(y, typeY, n, incy));
}

Status scalEx(Handle handle, int n, const void* alpha, Type typeAlpha, void* x, Type typeX, int incx,
              Type /*execution*/) {
  if (incx <= 0) return {};
  const auto body = [](ComplexDouble alpha, const Batch& x) { addScaled(alpha, x[0], 0, x[0], x[0]); };
  return launch(handle.stream, body, scalar(handle, alpha, typeAlpha), anyVector(x, typeX, n, incx));
}

Status dotEx(Handle handle, int n, const void* x, Type typeX, int incx, const void* y, Type typeY, int incy,
             void* result, Type typeResult, Type /*execution*/) {
  const auto body = [](const auto& x, const auto& y) {
    ComplexDouble sum;
    for (size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
    return sum;
  };
  return reduceAs(handle, result, typeResult, body, anyVector(x, typeX, n, incx), anyVector(y, typeY, n, incy));
}

Status nrm2Ex(Handle handle, int n, const void* x, Type typeX, int incx, void* result, Type typeResult,
              Type /*execution*/) {
  const auto body = [routine = Routine("dznrm2")](const auto& x) {
    return routine.call<double>(int(x.size()), x.data(), 1);
  };
  return reduceAs(handle, result, typeResult, body, anyVector(x, typeX, incx > 0 ? n : 0, std::max(incx, 1)));
}

}  // namespace heddle::libs::blas
