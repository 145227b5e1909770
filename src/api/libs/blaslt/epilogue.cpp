#include "api/libs/blaslt/epilogue.h"

#include <algorithm>
#include <cmath>

namespace heddle::libs::lt {
namespace {

// GELU is the approximation x (1 + tanh u) / 2, where u = sqrt(2 / pi) (x + 0.044715 x^3).
constexpr double kGeluScale = 0.7978845608028654, kGeluCubic = 0.044715;

/// (1 + tanh u) / 2
template <class T>
T geluGate(T x) {
  return 1 / (1 + std::exp(T(-2 * kGeluScale) * (x + T(kGeluCubic) * x * x * x)));
}

template <class T>
T geluSlope(T x) {
  const T gate = geluGate(x);
  return gate + x * gate * (1 - gate) * T(2 * kGeluScale) * (1 + T(3 * kGeluCubic) * x * x);
}

template <class T>
std::vector<T> sumColumns(const std::vector<T>& dense, size_t rows) {
  std::vector<T> sum(rows);
  for (size_t first = 0; first < dense.size(); first += rows) {
    for (size_t i = 0; i < rows; ++i) sum[i] += dense[first + i];
  }
  return sum;
}

/// ReLU's auxiliary matrix has a bit for each element, set where the element passed.
template <class T>
void storeMask(const std::vector<T>& dense, int64_t rows, const Matrix& mask) {
  for (int64_t j = 0; j < mask.columns; ++j) {
    auto* bits = static_cast<uint8_t*>(mask.column(j));
    std::fill_n(bits, mask.rows, 0);
    for (int64_t i = 0; i < rows; ++i) bits[i / 8] |= (dense[i + j * rows] > 0) << (i % 8);
  }
}

template <class T>
void applyMask(std::vector<T>& dense, int64_t rows, const Matrix& mask) {
  for (int64_t j = 0; j < mask.columns; ++j) {
    const auto* bits = static_cast<const uint8_t*>(mask.column(j));
    for (int64_t i = 0; i < rows; ++i) {
      if ((bits[i / 8] >> (i % 8) & 1) == 0) dense[i + j * rows] = 0;
    }
  }
}

}  // namespace

bool Epilogue::exists() const {
  const unsigned forward = steps_ & ~(kBias | kAux), backward = steps_ & ~kBiasGradient;
  return forward == 0 || forward == kRelu || forward == kGelu || backward == (kReluGradient | kAux) ||
         backward == (kGeluGradient | kAux) || steps_ == kSumOfA || steps_ == kSumOfB;
}

Batch Epilogue::bias(const Product& product, cudaDataType type, const Batch& d) const {
  const Shape shape = Shape::vector(type, has(kSumOfB) ? d.shape().columns : d.shape().rows, 1);
  if (has(kBiasGradient | kSumOfA | kSumOfB)) return Batch::strided(product.bias, shape, product.biasStride, d.count());
  return Batch::strided<const void>(product.bias, shape, product.biasStride, has(kBias) ? d.count() : 0);
}

Batch Epilogue::aux(const Product& product, const Batch& d) const {
  const Shape& result = d.shape();
  if (!has(kAux)) return Batch::strided(product.aux, result, 0, 0);
  const bool isMask = has(kRelu | kReluGradient);
  const auto type = product.auxType == kDefaultType ? result.type : static_cast<cudaDataType>(product.auxType);
  const Shape shape = isMask ? Shape::of(CUDA_R_8I, (result.rows + 7) / 8, result.columns, product.auxLd / 8)
                             : Shape::of(type, result.rows, result.columns, product.auxLd);
  const int64_t stride = product.auxStride / (isMask ? 8 : 1);
  if (has(kRelu | kGelu)) return Batch::strided(product.aux, shape, stride, d.count());
  return Batch::strided<const void>(product.aux, shape, stride, d.count());
}

template <class T>
void Epilogue::apply(std::vector<T>& result, const Matrix& a, const Matrix& b, const Matrix& bias,
                     const Matrix& aux) const {
  const int64_t rows = a.rows;
  if (has(kBias)) {
    const std::vector<T> term = bias.load<T>();
    for (size_t first = 0; first < result.size(); first += rows) {
      for (int64_t i = 0; i < rows; ++i) result[first + i] += term[i];
    }
  }
  if (has(kRelu)) {
    if (has(kAux)) storeMask(result, rows, aux);
    for (T& x : result) x = std::max(x, T{});
  }
  if (has(kGelu)) {
    if (has(kAux)) aux.store(result);
    for (T& x : result) x *= geluGate(x);
  }
  if (has(kReluGradient)) applyMask(result, rows, aux);
  if (has(kGeluGradient)) {
    const std::vector<T> input = aux.load<T>();
    for (size_t i = 0; i < result.size(); ++i) result[i] *= geluSlope(input[i]);
  }
  if (has(kBiasGradient)) bias.store(sumColumns(result, rows));
  if (has(kSumOfA)) bias.store(sumColumns(a.load<T>(), rows));
  if (has(kSumOfB)) bias.store(sumColumns(Matrix{b.after(CUBLAS_OP_T), b.data}.load<T>(), b.columns));
}

template void Epilogue::apply(std::vector<float>&, const Matrix&, const Matrix&, const Matrix&, const Matrix&) const;
template void Epilogue::apply(std::vector<double>&, const Matrix&, const Matrix&, const Matrix&, const Matrix&) const;

}  // namespace heddle::libs::lt
