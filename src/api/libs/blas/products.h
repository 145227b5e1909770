// General products: single, batched and of mixed types.
#pragma once

#include "api/libs/blas/mixed.h"

namespace heddle::libs::blas {

using Compute = cublasComputeType_t;
using Algorithm = cublasGemmAlgo_t;
using Stride = long long;

/// c[i] = alpha a[i] b[i] + beta c[i]
Status multiplyAll(Handle handle, Compute compute, const void* alpha, const Batch& a, const Batch& b, const void* beta,
                   const Batch& c);

Status gemmStridedEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* a, Type typeA,
                     int lda, Stride strideA, const void* b, Type typeB, int ldb, Stride strideB, const void* beta,
                     void* c, Type typeC, int ldc, Stride strideC, int count, Compute compute, Algorithm algorithm);
Status gemmBatchedEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* const* a,
                     Type typeA, int lda, const void* const* b, Type typeB, int ldb, const void* beta, void* const* c,
                     Type typeC, int ldc, int count, Compute compute, Algorithm algorithm);
Status gemmEx(Handle handle, Op opA, Op opB, int m, int n, int k, const void* alpha, const void* a, Type typeA, int lda,
              const void* b, Type typeB, int ldb, const void* beta, void* c, Type typeC, int ldc, Compute compute,
              Algorithm algorithm);

/// SgemmEx and CgemmEx.
template <class T>
Status singleGemmEx(Handle handle, Op opA, Op opB, int m, int n, int k, const T* alpha, const void* a, Type typeA,
                    int lda, const void* b, Type typeB, int ldb, const T* beta, void* c, Type typeC, int ldc) {
  if (isComplex(typeC) != kIsComplex<T>) return notSupported("this type of result");
  return gemmEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc, CUBLAS_COMPUTE_32F,
                CUBLAS_GEMM_DEFAULT);
}

/// Batches of different sizes. The arrays that describe them lie on the host.
template <class Int>
Status gemmGroupedEx(Handle handle, const Op* opA, const Op* opB, const Int* m, const Int* n, const Int* k,
                     const void* alpha, const void* const* a, Type typeA, const Int* lda, const void* const* b,
                     Type typeB, const Int* ldb, const void* beta, void* const* c, Type typeC, const Int* ldc,
                     int groups, const Int* sizes, Compute compute) {
  const Result<Type> factors = scaleType(compute, typeA, typeC);
  HEDDLE_TRY(factors);
  if (groups < 0) return invalidValue("the number of groups is negative");
  for (int64_t i = 0, first = 0; i < groups; first += sizes[i++]) {
    const auto factor = [&](const void* all) { return static_cast<const char*>(all) + i * sizeOf(*factors); };
    HEDDLE_TRY(checkArguments(&handle, {faultOf(opA[i]), faultOf(opB[i])}));
    HEDDLE_TRY(multiplyAll(handle, compute, factor(alpha),
                           Batch::listed(a + first, Shape::of(typeA, m[i], k[i], lda[i], opA[i]), sizes[i]),
                           Batch::listed(b + first, Shape::of(typeB, k[i], n[i], ldb[i], opB[i]), sizes[i]),
                           factor(beta), Batch::listed(c + first, Shape::of(typeC, m[i], n[i], ldc[i]), sizes[i])));
  }
  return {};
}

template <class T, class Int>
Status gemmGrouped(Handle handle, const Op* opA, const Op* opB, const Int* m, const Int* n, const Int* k,
                   const T* alpha, const T* const* a, const Int* lda, const T* const* b, const Int* ldb, const T* beta,
                   T* const* c, const Int* ldc, int groups, const Int* sizes) {
  constexpr Type kType = kTypeOf<T>;
  return gemmGroupedEx(handle, opA, opB, m, n, k, alpha, reinterpret_cast<const void* const*>(a), kType, lda,
                       reinterpret_cast<const void* const*>(b), kType, ldb, beta, reinterpret_cast<void* const*>(c),
                       kType, ldc, groups, sizes, heddleComputeType(kType));
}

template <class T>
Status gemmStrided(Handle handle, Op opA, Op opB, int m, int n, int k, const T* alpha, const T* a, int lda,
                   Stride strideA, const T* b, int ldb, Stride strideB, const T* beta, T* c, int ldc, Stride strideC,
                   int count) {
  constexpr Type kType = kTypeOf<T>;
  return gemmStridedEx(handle, opA, opB, m, n, k, alpha, a, kType, lda, strideA, b, kType, ldb, strideB, beta, c, kType,
                       ldc, strideC, count, heddleComputeType(kType), CUBLAS_GEMM_DEFAULT);
}

template <class T>
Status gemm(Handle handle, Op opA, Op opB, int m, int n, int k, const T* alpha, const T* a, int lda, const T* b,
            int ldb, const T* beta, T* c, int ldc) {
  return gemmStrided(handle, opA, opB, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

template <class T>
Status gemmBatched(Handle handle, Op opA, Op opB, int m, int n, int k, const T* alpha, const T* const* a, int lda,
                   const T* const* b, int ldb, const T* beta, T* const* c, int ldc, int count) {
  constexpr Type kType = kTypeOf<T>;
  return multiplyAll(handle, heddleComputeType(kType), alpha, Batch::listed(a, Shape::of(kType, m, k, lda, opA), count),
                     Batch::listed(b, Shape::of(kType, k, n, ldb, opB), count), beta,
                     Batch::listed(c, Shape::of(kType, m, n, ldc), count));
}

/// op(A) in a product with a vector. If one of its sizes is not positive, nothing is done.
inline Shape gemvShape(Type type, Op op, int m, int n, int lda) {
  Shape shape = Shape::of(type, std::max(m, 0), std::max(n, 0), lda);
  if (shape.bytes() == 0 && shape.fault() == nullptr) shape.rows = shape.columns = 0;
  return shape.after(op);
}

template <class Factor, class T, class Y>
Status gemvStrided(Handle handle, Op op, int m, int n, const Factor* alpha, const T* a, int lda, Stride strideA,
                   const T* x, int incx, Stride strideX, const Factor* beta, Y* y, int incy, Stride strideY,
                   int count) {
  const Shape shape = gemvShape(kTypeOf<T>, op, m, n, lda);
  return multiplyAll(handle, heddleComputeType(kTypeOf<Factor>), alpha, Batch::strided(a, shape, strideA, count),
                     Batch::strided(x, Shape::vector(shape.type, shape.columns, incx), strideX, count), beta,
                     Batch::strided(y, Shape::vector(kTypeOf<Y>, shape.rows, incy), strideY, count));
}

template <class Factor, class T, class Y>
Status gemvBatched(Handle handle, Op op, int m, int n, const Factor* alpha, const T* const* a, int lda,
                   const T* const* x, int incx, const Factor* beta, Y* const* y, int incy, int count) {
  const Shape shape = gemvShape(kTypeOf<T>, op, m, n, lda);
  return multiplyAll(handle, heddleComputeType(kTypeOf<Factor>), alpha, Batch::listed(a, shape, count),
                     Batch::listed(x, Shape::vector(shape.type, shape.columns, incx), count), beta,
                     Batch::listed(y, Shape::vector(kTypeOf<Y>, shape.rows, incy), count));
}

}  // namespace heddle::libs::blas
