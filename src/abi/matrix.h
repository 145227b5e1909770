// A warp's matrix product D = A * B + C, and how the matrices are spread over its lanes.
#pragma once

#include <bit>
#include <cstdint>

#include "abi/address.h"

namespace heddle::abi {

/// A Tf32 is a float whose low 13 bits are ignored.
enum class MatrixElement : uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S8, U8, S4, U4, B1, S32 };

enum class MatrixMode : uint8_t {
  Plain,     ///< For B1, a product is an `and`. Integer sums wrap.
  Saturate,  ///< Integer sums are clamped to 32 bits.
  Xor,       ///< For B1, a product is an `xor`.
};

enum class Matrix : uint8_t { A, B, C, D };

constexpr uint32_t bitsOf(MatrixElement element) {
  constexpr uint8_t kBits[] = {16, 16, 32, 32, 64, 8, 8, 8, 8, 4, 4, 1, 32};
  return kBits[static_cast<uint8_t>(element)];
}

/// A register is one exchange word. It holds 32 bits of elements, the first in its low bits, or one double.
constexpr uint32_t elementsPerRegister(MatrixElement element) {
  return bitsOf(element) < 32 ? 32 / bitsOf(element) : 1;
}

struct MatrixPosition {
  uint32_t row, column;
};

/// A is m by k, B is k by n, and C and D are m by n. It travels as one 64-bit operand of Sync::Matrix.
struct MatrixProduct {
  uint8_t m = 0;  ///< 8, 16 or 32, as `n` is.
  uint8_t n = 0;
  uint8_t kTiles = 0;  ///< k, in units of the elements that four registers hold.
  MatrixElement a{}, b{}, c{}, d{};
  MatrixMode mode = MatrixMode::Plain;

  static constexpr MatrixProduct unpack(uint64_t word) { return std::bit_cast<MatrixProduct>(word); }
  constexpr uint64_t pack() const { return std::bit_cast<uint64_t>(*this); }

  /// At most 256.
  constexpr uint32_t k() const { return kTiles * 4 * elementsPerRegister(a); }

  constexpr MatrixElement element(Matrix matrix) const {
    const MatrixElement all[] = {a, b, c, d};
    return all[static_cast<uint8_t>(matrix)];
  }

  /// How many elements of the matrix each lane holds.
  constexpr uint32_t elements(Matrix matrix) const {
    return (matrix == Matrix::B ? k() : m) * (matrix == Matrix::A ? k() : n) / kWarpSize;
  }
  constexpr uint32_t registers(Matrix matrix) const { return elements(matrix) / elementsPerRegister(element(matrix)); }

  /// Which element of the matrix a lane holds at `index`. This is the layout of `mma`; `wmma`, whose layout PTX leaves
  /// open, repeats the same tiles.
  constexpr MatrixPosition position(Matrix matrix, uint32_t lane, uint32_t index) const {
    const uint32_t run = matrix == Matrix::C || matrix == Matrix::D ? 2 : elementsPerRegister(element(matrix));
    const uint32_t tile = index / run;
    const uint32_t along = lane % 4 * run + index % run;
    const uint32_t across = lane / 4;
    if (matrix == Matrix::B) return {tile % kTiles * 4 * run + along, tile / kTiles * 8 + across};
    const uint32_t rowTiles = m / 8;
    return {tile % rowTiles * 8 + across, tile / rowTiles * 4 * run + along};
  }
};

}  // namespace heddle::abi
