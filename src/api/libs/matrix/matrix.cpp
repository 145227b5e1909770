#include "api/libs/matrix/matrix.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace heddle::libs {
namespace {

/// A matrix as gemm takes it: in place if it can be, and otherwise a copy.
template <class T>
struct Factor {
  explicit Factor(const Matrix& matrix) {
    if (matrix.type == kTypeOf<T> && matrix.ld > 0 && (matrix.transposed || !matrix.conjugated)) {
      data = matrix.as<T>();
      ld = static_cast<int>(matrix.ld);
      op = !matrix.transposed ? 'N' : matrix.conjugated ? 'C' : 'T';
    } else {
      copy = matrix.load<T>();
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
void multiplyAs(T alpha, const Matrix& a, const Matrix& b, T beta, const Matrix& c) {
  static const Routine gemm = Routine::of<T>("gemm");
  const Factor<T> left(a), right(b);
  const auto run = [&](T* result, int64_t ld) {
    gemm.call(left.op, right.op, int(c.rows), int(c.columns), int(a.columns), alpha, left.data, left.ld, right.data,
              right.ld, beta, result, int(ld));
  };
  if (c.type == kTypeOf<T> && !c.transposed) return run(c.as<T>(), c.ld);
  std::vector<T> result = beta == T{} ? std::vector<T>(c.rows * c.columns) : c.load<T>();
  run(result.data(), c.rows);
  c.store(result);
}

bool isNarrowFloat(cudaDataType type) { return type == CUDA_R_16F || type == CUDA_R_16BF; }
bool isFp8(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

bool multipliesInFp32(cudaDataType a, cudaDataType b, cudaDataType result) {
  if (isFp8(a) && isFp8(b)) return result == CUDA_R_32F || isNarrowFloat(result) || isFp8(result);
  if (a != b) return false;
  if (result == CUDA_R_32F) return a == CUDA_R_32F || a == CUDA_R_8I || isNarrowFloat(a);
  return a == result && (isNarrowFloat(a) || a == CUDA_C_32F);
}

}  // namespace

Shape Shape::of(cudaDataType type, int64_t rows, int64_t columns, int64_t ld, cublasOperation_t op) {
  return {type, rows, columns, std::max<int64_t>(ld, 0), op != CUBLAS_OP_N, op == CUBLAS_OP_C};
}

Shape Shape::vector(cudaDataType type, int64_t length, int64_t step) { return {type, length, 1, step, true}; }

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
  if (std::abs(ld) < std::max<int64_t>(transposed ? columns : rows, 1)) {
    return "a leading dimension is less than the number of rows that the matrix is stored with, or an increment is 0";
  }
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

Result<cudaDataType> scaleType(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType result) {
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      if (a == CUDA_R_16F && b == a && result == a) return CUDA_R_16F;
      break;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      if (a == CUDA_R_8I && b == a && (result == CUDA_R_32I || result == CUDA_R_8I)) return CUDA_R_32I;
      break;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      if ((a == CUDA_R_64F || a == CUDA_C_64F) && b == a && result == a) return a;
      break;
    default:
      if (multipliesInFp32(a, b, result)) return isComplex(a) ? CUDA_C_32F : CUDA_R_32F;
  }
  return notSupported("this combination of element types and compute type");
}

void multiply(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Matrix& c) {
  if (c.bytes() == 0) return;
  withWorkingType(c.type, [&]<class T>(T) { multiplyAs(narrow<T>(alpha), a, b, narrow<T>(beta), c); });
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
