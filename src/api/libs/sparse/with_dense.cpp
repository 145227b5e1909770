// Products that have dense operands. Iterative solvers repeat them, so they walk the sparse matrix where it lies.
#include <utility>

#include "api/libs/sparse/arithmetic.h"

namespace heddle::libs::sparse {
namespace {

template <class T>
std::vector<T> loadRows(const Matrix& a) {
  if (a.columns == 1) return a.load<T>();
  return Matrix{a.after(CUBLAS_OP_T), a.data}.load<T>();
}

template <class T>
void multiplyByDenseAs(ComplexDouble alpha, Op op, const Sparse& a, const Matrix& b, ComplexDouble beta,
                       const Matrix& c) {
  Matrix stored = valuesOf(a);
  stored.conjugated = op == kConjugated;
  const std::vector<T> values = stored.load<T>(), right = loadRows<T>(b);
  const int64_t width = c.columns;
  std::vector<T> sums(c.rows * width);
  forEachEntry(a, [&](int64_t row, int64_t column, int64_t place) {
    if (op != kPlain) std::swap(row, column);
    const T value = values[place];
    for (int64_t j = 0; j < width; ++j) sums[row * width + j] += value * right[column * width + j];
  });
  addScaled(alpha, {Shape::of(kTypeOf<T>, c.rows, width, width, CUBLAS_OP_T), sums.data()}, beta, c, c);
}

template <class T>
void multiplySampledAs(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Sparse& c) {
  const std::vector<T> left = loadRows<T>(a), right = b.load<T>();
  const int64_t depth = a.columns;
  const Matrix values = valuesOf(c);
  std::vector<T> sums(values.rows);
  for (const Entry& entry : entriesOf(c)) {
    T sum{};
    for (int64_t k = 0; k < depth; ++k) sum += left[entry.row * depth + k] * right[entry.column * depth + k];
    sums[entry.place] = sum;
  }
  addScaled(alpha, {Shape::of(kTypeOf<T>, values.rows, 1, values.rows), sums.data()}, beta, values, values);
}

}  // namespace

void multiplyByDense(ComplexDouble alpha, Op op, const Sparse& a, const Matrix& b, ComplexDouble beta,
                     const Matrix& c) {
  if (c.bytes() == 0) return;
  (isComplex(c.type) ? multiplyByDenseAs<ComplexDouble> : multiplyByDenseAs<double>)(alpha, op, a, b, beta, c);
}

void multiplySampled(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Sparse& c) {
  (isComplex(c.type) ? multiplySampledAs<ComplexDouble> : multiplySampledAs<double>)(alpha, a, b, beta, c);
}

}  // namespace heddle::libs::sparse
