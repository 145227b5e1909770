#include "device/units/matrix_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "abi/matrix.h"

namespace heddle::device {
namespace {

using abi::Matrix;
using abi::MatrixElement;
using abi::MatrixProduct;

/// The member mask and the product's description come before the registers.
constexpr uint32_t kFirstRegisterWord = 2;
/// Every `n` is a multiple of it.
constexpr uint32_t kStripColumns = 8;

float halfToFloat(uint32_t bits) {
  const uint32_t magnitude = (bits & 0x7fff) << 13;
  const uint32_t sign = (bits & 0x8000) << 16;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f80'0000 | magnitude);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

uint32_t floatToHalf(float value) {
  if (std::isnan(value)) return 0x7fff;
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
  const float magnitude = std::fabs(value);
  if (magnitude >= 65520.0F) return sign | 0x7c00;
  // The last place of 0.5 is that of a subnormal half, so the sum rounds there.
  if (magnitude < 0x1p-14F) return sign | (std::bit_cast<uint32_t>(magnitude + 0.5F) & 0x7ff);
  const uint32_t bits = std::bit_cast<uint32_t>(magnitude) - (112U << 23);
  return sign | (bits + 0xfff + (bits >> 13 & 1)) >> 13;
}

float e4m3ToFloat(uint32_t bits) {
  if ((bits & 0x7f) == 0x7f) return std::numeric_limits<float>::quiet_NaN();
  return halfToFloat((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 0x1p8F;
}

/// Where each lane's elements lie in matrices that are stored row by row.
class Placement {
 public:
  explicit Placement(MatrixProduct product) : product_(product) {
    for (const Matrix matrix : {Matrix::A, Matrix::B, Matrix::C, Matrix::D}) {
      const uint32_t columns = matrix == Matrix::A ? product.k() : product.n;
      for (uint32_t index = 0; index < product.elements(matrix); ++index) {
        for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
          const abi::MatrixPosition position = product.position(matrix, lane, index);
          places_[static_cast<size_t>(matrix)].push_back(position.row * columns + position.column);
        }
      }
    }
  }

  const MatrixProduct& product() const { return product_; }
  /// The place of element `index` of each lane.
  const uint16_t* places(Matrix matrix, uint32_t index) const {
    return &places_[static_cast<size_t>(matrix)][index * abi::kWarpSize];
  }

 private:
  MatrixProduct product_;
  std::array<std::vector<uint16_t>, 4> places_;
};

const Placement& placementOf(uint64_t packed) {
  thread_local std::vector<Placement> known;
  const auto found = std::ranges::find(known, packed, [](const Placement& each) { return each.product().pack(); });
  return found != known.end() ? *found : known.emplace_back(MatrixProduct::unpack(packed));
}

/// One product, in `Number`: float, double or int32_t.
template <class Number>
class Multiplication {
 public:
  Multiplication(const Placement& placement, WarpWords words, uint32_t lanes)
      : placement_(placement), product_(placement.product()), words_(words), lanes_(lanes) {}

  void run() {
    thread_local std::vector<Number> storage;
    const size_t k = product_.k();
    storage.resize(std::max(storage.size(), (product_.m + product_.n) * k + size_t{product_.m} * product_.n));
    Number* a = storage.data();
    Number* b = a + product_.m * k;
    Number* c = b + product_.n * k;
    read(Matrix::A, a);
    read(Matrix::B, b);
    read(Matrix::C, c);
    for (size_t row = 0; row < product_.m; ++row) {
      for (size_t column = 0; column < product_.n; column += kStripColumns) {
        accumulate(a + row * k, b + column, c + row * product_.n + column);
      }
    }
    write(c);
  }

 private:
  template <class Decode>
  void readWith(Matrix matrix, Number* values, Decode decode) {
    const uint32_t bits = abi::bitsOf(product_.element(matrix));
    const uint32_t perRegister = abi::elementsPerRegister(product_.element(matrix));
    for (uint32_t index = 0; index < product_.elements(matrix); ++index) {
      const uint16_t* places = placement_.places(matrix, index);
      const uint64_t* registers = &words_(nextWord_ + index / perRegister, 0);
      const uint32_t shift = index % perRegister * bits;
      for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) values[places[lane]] = decode(registers[lane] >> shift);
      for (const uint32_t lane : Bits(~lanes_)) values[places[lane]] = 0;
    }
    nextWord_ += product_.registers(matrix);
  }

  /// Reads the next registers.
  void read(Matrix matrix, Number* values) {
    const auto with = [&](auto decode) { readWith(matrix, values, decode); };
    const MatrixElement element = product_.element(matrix);
    if constexpr (std::is_same_v<Number, double>) {
      with([](uint64_t bits) { return std::bit_cast<double>(bits); });
    } else if constexpr (std::is_integral_v<Number>) {
      const uint32_t spare = 32 - abi::bitsOf(element);
      if (element == MatrixElement::S8 || element == MatrixElement::S4) {
        with([&](uint32_t bits) { return static_cast<int32_t>(bits << spare) >> spare; });
      } else {
        with([&](uint32_t bits) { return static_cast<int32_t>(bits << spare >> spare); });
      }
    } else if (element == MatrixElement::F16 || element == MatrixElement::E5m2) {
      with([spare = 16 - abi::bitsOf(element)](uint32_t bits) { return halfToFloat(bits << spare); });
    } else if (element == MatrixElement::E4m3) {
      with([](uint32_t bits) { return e4m3ToFloat(bits); });
    } else {
      const uint32_t kept = element == MatrixElement::Tf32 ? ~0x1fffU : ~0U;
      with([kept, spare = 32 - abi::bitsOf(element)](uint32_t bits) {
        return std::bit_cast<float>(bits << spare & kept);
      });
    }
  }

  /// Adds a row of A times a strip of B to a strip of C. Products of the narrow formats are exact in a float.
  void accumulate(const Number* a, const Number* b, Number* c) const {
    std::array<Number, kStripColumns> sums = {};
    if constexpr (std::is_same_v<Number, double>) std::copy_n(c, kStripColumns, sums.begin());
    const auto addTerms = [&](auto add) {
      for (uint32_t step = 0, k = product_.k(); step < k; ++step, b += product_.n) {
        for (uint32_t i = 0; i < kStripColumns; ++i) sums[i] = add(sums[i], a[step], b[i]);
      }
    };
    if constexpr (std::is_same_v<Number, double>) {
      addTerms([](double sum, double left, double right) { return std::fma(left, right, sum); });
    } else if (product_.mode == abi::MatrixMode::Xor) {
      addTerms([](Number sum, Number left, Number right) { return sum + (left != right); });
    } else {
      addTerms([](Number sum, Number left, Number right) { return sum + left * right; });
    }
    for (uint32_t i = 0; i < kStripColumns; ++i) c[i] = finish(sums[i], c[i]);
  }

  Number finish(Number sum, Number c) const {
    if constexpr (std::is_integral_v<Number>) {
      const int64_t total = int64_t{sum} + c;
      return product_.mode == abi::MatrixMode::Saturate ? std::clamp<int64_t>(total, INT32_MIN, INT32_MAX) : total;
    }
    return std::is_same_v<Number, double> ? sum : sum + c;
  }

  uint64_t encode(Number value) const {
    if constexpr (std::is_same_v<Number, double>) {
      return std::bit_cast<uint64_t>(value);
    } else {
      return product_.d == MatrixElement::F16 ? floatToHalf(value) : std::bit_cast<uint32_t>(value);
    }
  }

  void write(const Number* values) const {
    const uint32_t perRegister = abi::elementsPerRegister(product_.d);
    for (uint32_t index = 0; index < product_.elements(Matrix::D); ++index) {
      const uint16_t* places = placement_.places(Matrix::D, index);
      uint64_t* registers = &words_(index / perRegister, 0);
      const uint32_t shift = index % perRegister * abi::bitsOf(product_.d);
      for (const uint32_t lane : Bits(lanes_)) {
        registers[lane] = (shift == 0 ? 0 : registers[lane]) | encode(values[places[lane]]) << shift;
      }
    }
  }

  const Placement& placement_;
  const MatrixProduct product_;
  WarpWords words_;
  uint32_t lanes_;
  uint32_t nextWord_ = kFirstRegisterWord;
};

}  // namespace

void multiplyMatrices(WarpWords words, uint32_t lanes) {
  const Placement& placement = placementOf(words(1, std::countr_zero(lanes)));
  switch (placement.product().d) {
    case MatrixElement::F64:
      return Multiplication<double>(placement, words, lanes).run();
    case MatrixElement::S32:
      return Multiplication<int32_t>(placement, words, lanes).run();
    default:
      return Multiplication<float>(placement, words, lanes).run();
  }
}

}  // namespace heddle::device
