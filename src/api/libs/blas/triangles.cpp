#include "api/libs/blas/triangles.h"

namespace heddle::libs::blas {

Status updateTriangle(Handle handle, Fill fill, bool isHermitian, const AnyScalar& alpha, const Batch& a,
                      const Batch& b, const AnyScalar& beta, const Batch& c) {
  const auto body = [=](ComplexDouble alpha, const Batch& a, const Batch& b, ComplexDouble beta, const Batch& c) {
    const int64_t n = c.shape().rows, k = b.shape().columns;
    withWorkingType(c.shape().type, [&]<class T>(T) {
      std::vector<T> right = b[0].load<T>(), sum = c[0].load<T>();
      const Shape transposed = Shape::of(kTypeOf<T>, k, n, n, isHermitian ? CUBLAS_OP_C : CUBLAS_OP_T);
      multiply(alpha, a[0], {transposed, right.data()}, beta, {Shape::of(kTypeOf<T>, n, n, n), sum.data()});
      for (int64_t j = 0; j < n; ++j) {
        T* const column = &sum[j * n];
        if (isHermitian) column[j] = std::real(column[j]);
        const int64_t first = fill == CUBLAS_FILL_MODE_LOWER ? j : 0, end = fill == CUBLAS_FILL_MODE_LOWER ? n : j + 1;
        std::copy(column + first, column + end, static_cast<T*>(c[0].column(j)) + first);
      }
    });
  };
  return launch(handle.stream, body, alpha, a, b, beta, c);
}

}  // namespace heddle::libs::blas
