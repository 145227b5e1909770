#include "device/units/plain_product.h"

#include <algorithm>
#include <span>
#include <vector>

#include "device/units/matrix_operands.h"
#include "support/fused_sum.h"
#include "support/narrow_floats.h"

namespace heddle::device {
namespace {

using abi::Matrix;
using abi::MatrixProduct;
using enum abi::MatrixElement;
using Numbers = std::span<const double>;

double decode(abi::MatrixElement element, uint64_t bits) {
  const uint32_t spare = 32 - std::min(abi::bitsOf(element), 32U), word = bits;
  switch (element) {
    case F16:
      return halfToFloat(word);
    case Bf16:
      return bfloatToFloat(word);
    case Tf32:
      return std::bit_cast<float>(word & ~0x1fffU);
    case F32:
      return std::bit_cast<float>(word);
    case F64:
      return std::bit_cast<double>(bits);
    case E4m3:
      return e4m3ToFloat(word);
    case E5m2:
      return halfToFloat(word << 8);
    case S8:
    case S4:
    case S32:
      return static_cast<int32_t>(word << spare) >> spare;
    default:
      return word << spare >> spare;
  }
}

uint64_t encode(MatrixProduct product, double value) {
  if (product.d == F64) return std::bit_cast<uint64_t>(value);
  if (product.d == F16) return toHalf(value);
  if (product.d == F32) return std::isnan(value) ? 0x7fff'ffff : std::bit_cast<uint32_t>(static_cast<float>(value));
  if (product.mode == abi::MatrixMode::Saturate) value = std::clamp<double>(value, INT32_MIN, INT32_MAX);
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

/// Calls `visit(place, word, lane, shift)` for each element. B's places run down its columns, and the others' along
/// rows.
void forEachElement(MatrixProduct product, Matrix matrix, const auto& visit) {
  const uint32_t bits = abi::bitsOf(product.element(matrix));
  for (uint32_t index = 0; index < product.elements(matrix); ++index) {
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
      const auto [row, column] = product.position(matrix, lane, index);
      const uint32_t place = matrix == Matrix::B ? column * product.k() + row
                                                 : row * (matrix == Matrix::A ? product.k() : product.n()) + column;
      visit(place, index * bits / 32, lane, index * bits % 32);
    }
  }
}

void read(MatrixProduct product, Matrix matrix, const auto& wordAt, std::vector<double>& numbers) {
  const abi::MatrixElement element = product.element(matrix);
  numbers.resize(size_t{product.elements(matrix)} * abi::kWarpSize);
  forEachElement(product, matrix, [&](uint32_t place, uint32_t word, uint32_t lane, uint32_t shift) {
    const uint64_t high = element == F64 ? wordAt(word + 1)[lane] : 0;
    numbers[place] = decode(element, high << 32 | wordAt(word)[lane] >> shift);
  });
}

int leastExponentOf(abi::MatrixElement element) {
  return element == E4m3 ? -6 : element == F16 || element == E5m2 ? -14 : -126;
}

FusedSum adderFor(abi::MatrixElement a, abi::MatrixElement b, abi::MatrixElement sum) {
  return {.leastOfA = leastExponentOf(a), .leastOfB = leastExponentOf(b), .isHalf = sum == F16};
}

/// `mma` has no adder for 8-bit floats. It widens them to halves, takes two sums from zero, and adds C as usual.
double sumThroughHalves(MatrixProduct product, Numbers a, Numbers b, double c) {
  double sum = 0;
  for (size_t half = 0; half < 2; ++half) {
    std::array<double, 32> left = {}, right = {};
    for (size_t k = 0; k < a.size() / 2; ++k) {
      const size_t from = k / 2 * 4 + half * 2 + k % 2;
      left[k] = a[from], right[k] = b[from];
    }
    sum = adderFor(F16, F16, product.d)(left, right, sum);
  }
  return product.d == F32 ? static_cast<float>(c) + static_cast<float>(sum) : c + sum;
}

/// Of several NaNs, B's is kept, and then C's.
double fmaOfDoubles(double a, double b, double c) {
  for (const double each : {b, c, a}) {
    if (std::isnan(each)) return std::bit_cast<double>(std::bit_cast<uint64_t>(each) | uint64_t{1} << 51);
  }
  return std::fma(a, b, c);
}

double dot(MatrixProduct product, Numbers a, Numbers b, double c) {
  if (product.d == S32 || product.d == F64) {
    for (size_t k = 0; k < a.size(); ++k)
      c = product.mode == abi::MatrixMode::Xor ? c + (a[k] != b[k] ? 1 : 0) : fmaOfDoubles(a[k], b[k], c);
    return c;
  }
  if (product.a == Tf32 && product.n() > 8 && !product.isOfWarpgroup) {
    // Only wmma has this shape, and it takes two steps.
    const FusedSum sum = adderFor(Tf32, Tf32, F32);
    return sum(a.subspan(4), b.subspan(4), sum(a.first(4), b.first(4), c));
  }
  FusedSum sum = adderFor(product.a, product.b, product.d);
  if (abi::bitsOf(product.a) > 8) return sum(a, b, c);
  if (!product.isOfWarpgroup) return sumThroughHalves(product, a, b, c);
  sum.kept = 13, sum.width = 14;
  return sum(a, b, c);
}

/// For each place of a sparse A, anything but 0 if it is stored.
void readPlaces(MatrixProduct product, const TileWord& metadata, std::vector<double>& places) {
  TileWord ones;
  ones.fill(~0U);
  std::vector<TileWord> dense(product.registers(Matrix::A));
  expandSparse(product, std::vector(dense.size(), &ones).data(), metadata, dense.data());
  read(product, Matrix::A, [&](uint32_t word) -> const TileWord& { return dense[word]; }, places);
}

/// What is not stored takes no part, so an infinity in B does not meet a zero there.
double sparseDot(MatrixProduct product, Numbers places, Numbers a, Numbers b, double c) {
  thread_local std::vector<double> left, right;
  left.clear(), right.clear();
  for (size_t k = 0; k < a.size(); ++k) {
    if (places[k] != 0) left.push_back(a[k]), right.push_back(b[k]);
  }
  return dot(product, left, right, c);
}

}  // namespace

void multiplyPlainly(MatrixProduct product, Fragment a, Fragment b, const TileWord* metadata, TileWord* sums,
                     bool addsC) {
  thread_local std::vector<double> rows, columns, results, places;
  read(product, Matrix::A, [&](uint32_t word) -> const TileWord& { return *a[word]; }, rows);
  read(product, Matrix::B, [&](uint32_t word) -> const TileWord& { return *b[word]; }, columns);
  read(product, Matrix::C, [&](uint32_t word) -> const TileWord& { return sums[word]; }, results);
  for (double& element : rows) element = product.negates ? -element : element;
  const size_t k = product.k(), n = product.n();
  if (product.isSparse) readPlaces(product, *metadata, places);
  for (size_t place = 0; place < results.size(); ++place) {
    const Numbers row = Numbers(rows).subspan(place / n * k, k), column = Numbers(columns).subspan(place % n * k, k);
    const double c = addsC ? results[place] : 0;
    results[place] = product.isSparse ? sparseDot(product, Numbers(places).subspan(place / n * k, k), row, column, c)
                                      : dot(product, row, column, c);
  }
  forEachElement(product, Matrix::D, [&](uint32_t place, uint32_t word, uint32_t lane, uint32_t shift) {
    const uint64_t bits = encode(product, results[place]);
    sums[word][lane] = (shift == 0 ? 0 : sums[word][lane]) | bits << shift;
    if (product.d == F64) sums[word + 1][lane] = bits >> 32;
  });
}

}  // namespace heddle::device
