#include "api/libs/matrix/matrix.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "api/libs/matrix/tensor_cores.h"

namespace heddle::libs {
namespace {

template <class T>
std::span<float> floatsOf(std::vector<T>& elements) {
  return {reinterpret_cast<float*>(elements.data()), elements.size() * sizeof(T) / sizeof(float)};
}

/// A matrix as gemm takes it: in place if it can be, and otherwise a copy.
template <class T>
struct Factor {
  Factor(const Matrix& matrix, Precision precision) {
    const bool isRounded = precision == Precision::Tf32;
    if (matrix.type == kTypeOf<T> && matrix.ld > 0 && (matrix.transposed || !matrix.conjugated) && !isRounded) {
      data = matrix.as<T>();
      ld = static_cast<int>(matrix.ld);
      op = !matrix.transposed ? 'N' : matrix.conjugated ? 'C' : 'T';
    } else {
      copy = matrix.load<T>();
      if (isRounded) roundToTf32(floatsOf(copy));
      data = copy.data();
      ld = static_cast<int>(std::max<int64_t>(matrix.rows, 1));
    }
  }

  std::vector<T> copy;
  const T* data;
  int ld;
  char op = 'N';
};

template <class T>
void multiplyAs(T alpha, const Matrix& a, const Matrix& b, T beta, const Matrix& c, Precision precision) {
  static const Routine gemm = Routine::of<T>("gemm");
  const Factor<T> left(a, precision), right(b, precision);
  const auto run = [&](T* result, int64_t ld) {
    gemm.call(left.op, right.op, int(c.rows), int(c.columns), int(a.columns), alpha, left.data, left.ld, right.data,
              right.ld, beta, result, int(ld));
  };
  if (c.type == kTypeOf<T> && !c.transposed) return run(c.as<T>(), c.ld);
  std::vector<T> result = beta == T{} ? std::vector<T>(c.rows * c.columns) : c.load<T>();
  run(result.data(), c.rows);
  c.store(result);
}

}  // namespace

Shape Shape::of(cudaDataType type, int64_t rows, int64_t columns, int64_t ld, cublasOperation_t op) {
  return {type, rows, columns, std::max<int64_t>(ld, 0), op != CUBLAS_OP_N, op == CUBLAS_OP_C};
}

Shape Shape::vector(cudaDataType type, int64_t length, int64_t step) {
  return {type, length, 1, step, true, false, true};
}

Shape Shape::after(cublasOperation_t op) const {
  if (op == CUBLAS_OP_N) return *this;
  return {type, columns, rows, ld, !transposed, conjugated != (op == CUBLAS_OP_C)};
}

size_t Shape::bytes() const {
  if (rows <= 0 || columns <= 0) return 0;
  return static_cast<size_t>((rows - 1) * std::abs(rowStep()) + (columns - 1) * columnStep() + 1) * sizeOf(type);
}

const char* Shape::fault() const {
  if (sizeOf(type) == 0) return "a matrix has an element type that is not supported";
  if (rows < 0 || columns < 0) return "a size is negative";
  if (std::max({rows, columns, std::abs(ld)}) > INT_MAX) return "a size is over 2^31 - 1, the limit of OpenBLAS";
  if (!isVector && ld < std::max<int64_t>(transposed ? columns : rows, 1))
    return "a leading dimension is less than the number of rows that the matrix is stored with";
  return nullptr;
}

Batch::Batch(HeddleRange start, const Shape& shape, int64_t stride, int64_t count)
    : Operand{start, shape.fault()}, shape_(shape), strideBytes_(stride * sizeOf(shape.type)), count_(count) {
  if (count < 0) fault = "the batch count is negative";
  if (fault != nullptr || count == 0 || shape.bytes() == 0) return;
  int64_t span = 0;
  if (__builtin_mul_overflow(strideBytes_, count - 1, &span)) fault = "the batch is larger than the address space";
  range.address += std::min<int64_t>(span, 0);
  range.bytes = std::abs(span) + shape.bytes();
}

Batch Batch::resolve(void* memory) const {
  Batch resolved = *this;
  resolved.memory_ = memory;
  return resolved;
}

Matrix Batch::operator[](int64_t index) const {
  if (range.bytes == 0) return {shape_, nullptr};
  if (isListed_) return {shape_, hostAddress(static_cast<void**>(memory_)[index], shape_.bytes())};
  const int64_t lowest = strideBytes_ < 0 ? count_ - 1 : 0;
  return {shape_, static_cast<char*>(memory_) + (index - lowest) * strideBytes_};
}

void multiply(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Matrix& c,
              Precision precision) {
  if (c.bytes() == 0) return;
  if (alpha == 0.0) return addScaled(beta, c, 0, c, c);
  // No product with a vector goes to the tensor cores.
  if (std::min({c.rows, c.columns, a.columns}) <= 1) {
    precision = Precision::Full;
  } else if (isNarrowFloat(a.type)) {
    std::vector<float> sums = sumAsTensorCores(a, b, precision == Precision::HalfSums);
    return addScaled(alpha, {Shape::of(CUDA_R_32F, c.rows, c.columns, c.rows), sums.data()}, beta, c, c);
  }
  withWorkingType(c.type, [&]<class T>(T) { multiplyAs(narrow<T>(alpha), a, b, narrow<T>(beta), c, precision); });
}

void scale(ComplexDouble alpha, const Matrix& x) {
  withWorkingType(x.type, [&]<class T>(T) {
    std::vector<T> elements = x.load<T>();
    for (T& element : elements) element *= narrow<T>(alpha);
    x.store(elements);
  });
}

int64_t findExtreme(const Matrix& x, bool largest) {
  int64_t place = std::min<int64_t>(x.rows, 1);
  withWorkingType(x.type, [&]<class T>(T) {
    const std::vector<T> elements = x.load<T>();
    double best = largest ? 0 : INFINITY;
    for (int64_t i = 0; i < x.rows; ++i) {
      const double size = std::abs(std::real(elements[i])) + std::abs(std::imag(elements[i]));
      if (largest ? size > best : size < best) best = size, place = i + 1;
    }
  });
  return place;
}

int factorInOrder(const Matrix& a) {
  int zeroPivot = 0;
  withWorkingType(a.type, [&]<class T>(T) {
    const auto at = [&](int64_t i, int64_t j) -> T& { return a.as<T>()[i + j * a.ld]; };
    for (int k = 0; k < std::min(a.rows, a.columns); ++k) {
      if (at(k, k) == T{}) return void(zeroPivot = k + 1);
      for (int64_t i = k + 1; i < a.rows; ++i) at(i, k) /= at(k, k);
      for (int64_t j = k + 1; j < a.columns; ++j) {
        for (int64_t i = k + 1; i < a.rows; ++i) at(i, j) -= at(i, k) * at(k, j);
      }
    }
  });
  return zeroPivot;
}

void addScaled(ComplexDouble alpha, const Matrix& a, ComplexDouble beta, const Matrix& b, const Matrix& c) {
  withWorkingType(c.type, [&]<class T>(T) {
    const T first = narrow<T>(alpha), second = narrow<T>(beta);
    std::vector<T> sum = first == T{} ? std::vector<T>(c.rows * c.columns) : a.load<T>();
    if (first != T{1}) {
      for (T& element : sum) element *= first;
    }
    if (second != T{}) {
      const std::vector<T> term = b.load<T>();
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += second * term[i];
    }
    c.store(sum);
  });
}

}  // namespace heddle::libs
