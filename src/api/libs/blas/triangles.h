// The routines on one triangle of a matrix that BLAS lacks.
#pragma once

#include "api/libs/blas/level3.h"

namespace heddle::libs::blas {

/// One triangle of c = alpha a b' + beta c, where b' is the transpose of b or, if c is Hermitian, its conjugate.
Status updateTriangle(Handle handle, Fill fill, bool isHermitian, const AnyScalar& alpha, const Batch& a,
                      const Batch& b, const AnyScalar& beta, const Batch& c);

/// Also herkx, whose beta is real.
template <class T, class Beta>
Status syrkx(Handle handle, Fill fill, Op op, int n, int k, const T* alpha, const T* a, int lda, const T* b, int ldb,
             const Beta* beta, T* c, int ldc) {
  HEDDLE_TRY(checkUpdate<T, Beta>(op));
  return updateTriangle(handle, fill, !kIsComplex<Beta>, Scalar(handle, alpha),
                        Batch::strided(a, shapeOf(a, n, k, lda, op)), Batch::strided(b, shapeOf(b, n, k, ldb, op)),
                        Scalar(handle, beta), Batch::strided(c, shapeOf(c, n, n, ldc)));
}

/// Also CherkEx, whose factors are real.
template <class Factor>
Status csyrkEx(Handle handle, Fill fill, Op op, int n, int k, const Factor* alpha, const void* a, cudaDataType typeA,
               int lda, const Factor* beta, void* c, cudaDataType typeC, int ldc) {
  if (typeA != CUDA_C_32F || typeC != CUDA_C_32F) return notSupported("an element type other than CUDA_C_32F");
  return syrk(Call{handle, kIsComplex<Factor> ? "csyrk" : "cherk"}, fill, op, n, k, alpha,
              static_cast<const ComplexFloat*>(a), lda, beta, static_cast<ComplexFloat*>(c), ldc);
}

template <class T>
Status complexSyr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a,
                   int lda) {
  if (incx == 0 || incy == 0) return invalidValue("an increment is 0");
  const Batch first = Batch::strided(x, Shape::vector(kTypeOf<T>, n, incx));
  const Batch second = Batch::strided(y, Shape::vector(kTypeOf<T>, n, incy));
  const Batch sum = Batch::strided(a, shapeOf(a, n, n, lda));
  HEDDLE_TRY(updateTriangle(handle, fill, false, Scalar(handle, alpha), first, second, AnyScalar(1), sum));
  return updateTriangle(handle, fill, false, Scalar(handle, alpha), second, first, AnyScalar(1), sum);
}

template <class T>
Status tpttr(Handle handle, Fill fill, int n, const T* triangle, T* a, int lda) {
  const auto body = [=, routine = handle.routine()](const T* triangle, T* a) {
    int status = 0;
    routine.call(letter(fill), n, triangle, a, lda, &status);
  };
  return launch(handle.stream, body, packed(triangle, n), matrix(a, n, n, lda));
}

template <class T>
Status trttp(Handle handle, Fill fill, int n, const T* a, int lda, T* triangle) {
  const auto body = [=, routine = handle.routine()](const T* a, T* triangle) {
    int status = 0;
    routine.call(letter(fill), n, a, lda, triangle, &status);
  };
  return launch(handle.stream, body, matrix(a, n, n, lda), packed(triangle, n));
}

}  // namespace heddle::libs::blas
