// Batches of matrices of any element type and order, and their product.
#pragma once

#include <cublas_api.h>

#include <vector>

#include "api/libs/matrix/element.h"
#include "api/libs/matrix/precision.h"

namespace heddle::libs {

/// How a matrix lies in memory. Steps count elements.
struct Shape {
  /// op(A) of `rows` by `columns`, for a column-major A with the leading dimension `ld`.
  static Shape of(cudaDataType type, int64_t rows, int64_t columns, int64_t ld, cublasOperation_t op = CUBLAS_OP_N);
  /// A vector, as one column.
  static Shape vector(cudaDataType type, int64_t length, int64_t step);

  Shape after(cublasOperation_t op) const;
  int64_t rowStep() const { return transposed ? ld : 1; }
  int64_t columnStep() const { return transposed ? 1 : ld; }
  size_t bytes() const;
  const char* fault() const;

  cudaDataType type;
  int64_t rows, columns;
  /// A vector's may be 0, or negative, and it then starts at its highest address, as in BLAS.
  int64_t ld;
  bool transposed = false;
  bool conjugated = false;
  bool isVector = false;
};

/// A matrix where the CPU can reach it.
struct Matrix : Shape {
  /// The elements as T, column after column.
  template <class T>
  std::vector<T> load() const {
    std::vector<T> dense(rows * columns);
    for (int64_t j = 0; j < columns; ++j) loadElements(column(j), type, rowStep(), rows, dense.data() + j * rows);
    if constexpr (kIsComplex<T>) {
      for (T& element : dense) element = conjugated ? std::conj(element) : element;
    }
    return dense;
  }

  template <class T>
  void store(const std::vector<T>& dense) const {
    for (int64_t j = 0; j < columns; ++j) storeElements(dense.data() + j * rows, rows, column(j), type, rowStep());
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }

  void* column(int64_t j) const {
    const int64_t first = ld < 0 ? (1 - rows) * ld : 0;
    return as<char>() + (first + j * columnStep()) * sizeOf(type);
  }

  void* data;
};

/// Matrices of one shape. They are read if the pointer that they are made from is to const, and otherwise written.
class Batch : public Operand {
 public:
  /// `count` matrices, `stride` elements apart.
  template <class T>
  static Batch strided(T* first, const Shape& shape, int64_t stride = 0, int64_t count = 1) {
    return {rangeOf(first, 0), shape, stride, count};
  }

  /// The matrices that an array in device memory points at.
  template <class T>
  static Batch listed(T* const* pointers, const Shape& shape, int64_t count) {
    Batch batch(rangeOf(pointers, 0), shape, 0, count);
    batch.range.bytes = shape.bytes() == 0 ? 0 : count * sizeof(T*);
    batch.isListed_ = true;
    return batch;
  }

  /// The same batch for a routine that does not touch it. Its sizes are still checked.
  Batch unused() const {
    Batch batch = *this;
    batch.range.bytes = 0;
    return batch;
  }

  /// The same, as a task sees it.
  Batch resolve(void* memory) const;
  Matrix operator[](int64_t index) const;
  int64_t count() const { return count_; }
  const Shape& shape() const { return shape_; }

 private:
  Batch(HeddleRange start, const Shape& shape, int64_t stride, int64_t count);

  Shape shape_;
  int64_t strideBytes_, count_;
  bool isListed_ = false;
  void* memory_ = nullptr;
};

/// Calls `visit` with a value of the BLAS type in which results of type `type` are computed.
template <class Visitor>
void withWorkingType(cudaDataType type, Visitor visit) {
  if (type == CUDA_C_64F) return visit(ComplexDouble{});
  if (type == CUDA_C_32F) return visit(ComplexFloat{});
  // A double holds any sum of 2^31 products of 8-bit integers exactly.
  if (type == CUDA_R_64F || type == CUDA_R_32I || type == CUDA_R_8I) return visit(double{});
  return visit(float{});
}

/// c = alpha a b + beta c, in the working type of c. If beta is 0, c is not read.
void multiply(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Matrix& c,
              Precision precision = Precision::Full);

/// x = alpha x. A factor of 0 leaves a NaN as it is, which BLAS does not.
void scale(ComplexDouble alpha, const Matrix& x);

/// The place, counted from 1, of the first element of the largest or the smallest magnitude. A NaN is neither.
int64_t findExtreme(const Matrix& x, bool largest);

/// LU with no exchange of rows, which LAPACK lacks. Returns the place of the first zero pivot, counted from 1, or 0.
int factorInOrder(const Matrix& a);

/// c = alpha a + beta b. A term whose factor is 0 is not read.
void addScaled(ComplexDouble alpha, const Matrix& a, ComplexDouble beta, const Matrix& b, const Matrix& c);

}  // namespace heddle::libs
