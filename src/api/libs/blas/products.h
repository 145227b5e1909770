// General products: single, batched and of mixed types.
#pragma once

#include "api/libs/blas/context.h"

namespace heddle::libs::blas {

using Type = cudaDataType;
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
Status sgemmEx(Handle handle, Op opA, Op opB, int m, int n, int k, const float* alpha, const void* a, Type typeA,
               int lda, const void* b, Type typeB, int ldb, const float* beta, void* c, Type typeC, int ldc);

Status axpyEx(Handle handle, int n, const void* alpha, Type typeAlpha, const void* x, Type typeX, int incx, void* y,
              Type typeY, int incy, Type execution);
Status scalEx(Handle handle, int n, const void* alpha, Type typeAlpha, void* x, Type typeX, int incx, Type execution);
Status dotEx(Handle handle, int n, const void* x, Type typeX, int incx, const void* y, Type typeY, int incy,
             void* result, Type typeResult, Type execution);
Status nrm2Ex(Handle handle, int n, const void* x, Type typeX, int incx, void* result, Type typeResult, Type execution);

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

template <class T>
Status gemvStrided(Handle handle, Op op, int m, int n, const T* alpha, const T* a, int lda, Stride strideA, const T* x,
                   int incx, Stride strideX, const T* beta, T* y, int incy, Stride strideY, int count) {
  const Shape shape = shapeOf(a, m, n, lda).after(op);
  return multiplyAll(handle, heddleComputeType(shape.type), alpha, Batch::strided(a, shape, strideA, count),
                     Batch::strided(x, Shape::vector(shape.type, shape.columns, incx), strideX, count), beta,
                     Batch::strided(y, Shape::vector(shape.type, shape.rows, incy), strideY, count));
}

template <class T>
Status gemvBatched(Handle handle, Op op, int m, int n, const T* alpha, const T* const* a, int lda, const T* const* x,
                   int incx, const T* beta, T* const* y, int incy, int count) {
  const Shape shape = shapeOf(alpha, m, n, lda).after(op);
  return multiplyAll(handle, heddleComputeType(shape.type), alpha, Batch::listed(a, shape, count),
                     Batch::listed(x, Shape::vector(shape.type, shape.columns, incx), count), beta,
                     Batch::listed(y, Shape::vector(shape.type, shape.rows, incy), count));
}

}  // namespace heddle::libs::blas
