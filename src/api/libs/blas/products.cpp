#include "api/libs/blas/products.h"

#include "api/libs/matrix/arithmetic.h"

namespace heddle::libs::blas {
namespace {

/// A GPU reads 8-bit factors four at a time.
bool isInWords(const Batch& a, const Batch& b, const Shape& c) {
  const Shape &left = a.shape(), &right = b.shape();
  const int64_t sizes = left.transposed && right.transposed ? c.rows | c.columns | left.columns | c.ld : 0;
  return (left.ld | right.ld | a.range.address | b.range.address | sizes) % 4 == 0;
}

Result<Type> checkProductTypes(Compute compute, const Batch& a, const Batch& b, const Shape& c) {
  const Type factors = a.shape().type;
  if (isFp8(factors) || isFp8(c.type)) return invalidValue("only cuBLASLt multiplies 8-bit floats");
  if (b.shape().type != factors) return notSupported("a product of matrices of different types");
  if (c.type == CUDA_R_8I) return notSupported("an 8-bit result outside cuBLASLt");
  if (c.type == CUDA_R_32I && !isInWords(a, b, c))
    return notSupported("an 8-bit product whose addresses or leading dimensions are not multiples of 4");
  return scaleType(compute, factors, c.type);
}

}  // namespace

Status multiplyAll(Handle handle, Compute compute, const void* alpha, const Batch& a, const Batch& b, const void* beta,
                   const Batch& c) {
  const Result<Type> scale = checkProductTypes(compute, a, b, c.shape());
  HEDDLE_TRY(scale);
  const Precision precision = precisionOf(compute, a.shape().type, handle.mathMode);
  const auto body = [=](ComplexDouble alpha, const Batch& a, const Batch& b, ComplexDouble beta, const Batch& c) {
    for (int64_t i = 0; i < c.count(); ++i) multiply(alpha, a[i], b[i], beta, c[i], precision);
  };
  const AnyScalar factor = scalar(handle, alpha, *scale);
  describeProduct(a.shape(), c.shape(), c.count());
  return launch(handle.stream, body, factor, factor.isKnownZero() ? a.unused() : a,
                factor.isKnownZero() ? b.unused() : b, scalar(handle, beta, *scale), c);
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

}  // namespace heddle::libs::blas
