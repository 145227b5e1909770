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
  using enum MatrixElement;
  switch (element) {
    case B1:
      return 1;
    case S4:
    case U4:
      return 4;
    case S8:
    case U8:
    case E4m3:
    case E5m2:
      return 8;
    case F16:
    case Bf16:
      return 16;
    case F64:
      return 64;
    default:
      return 32;
  }
}

/// A register holds 32 bits of elements, the first in its low bits, or one double.
constexpr uint32_t elementsPerRegister(MatrixElement element) {
  return bitsOf(element) < 32 ? 32 >> std::countr_zero(bitsOf(element)) : 1;
}

struct MatrixPosition {
  uint32_t row, column;
};

/// A is m by k, B is k by n, and C and D are m by n. Each warp of a warpgroup has 16 rows of its own.
struct MatrixProduct {
  uint8_t m = 0;       ///< 8, 16 or 32.
  uint8_t nTiles = 0;  ///< n, in eights.
  uint8_t kTiles = 0;  ///< k, in units of the elements that four registers hold.
  MatrixElement a : 4 = {};
  MatrixElement b : 4 = {};
  MatrixElement c : 4 = {};
  MatrixElement d : 4 = {};
  MatrixMode mode = MatrixMode::Plain;
  /// Only two of each four units along a row of A are stored, and a word of metadata says where they belong.
  bool isSparse : 1 = false;
  uint8_t selector : 2 = 0;  ///< Which lanes of a quad have the metadata.
  /// Then B lies in shared memory, as A may, and a word says whether C is added.
  bool isOfWarpgroup : 1 = false;
  bool hasSharedA : 1 = false;
  bool transposesA : 1 = false;
  bool transposesB : 1 = false;
  bool negates : 1 = false;
  uint8_t unused = 0;

  constexpr uint32_t n() const { return nTiles * 8; }
  constexpr uint32_t k() const { return kTiles * 4 * elementsPerRegister(a); }

  constexpr MatrixElement element(Matrix matrix) const {
    return matrix == Matrix::A ? a : matrix == Matrix::B ? b : matrix == Matrix::C ? c : d;
  }
  /// How many elements of the whole matrix each lane holds.
  constexpr uint32_t elements(Matrix matrix) const {
    return (matrix == Matrix::B ? k() : m) * (matrix == Matrix::A ? k() : n()) / kWarpSize;
  }
  constexpr uint32_t registers(Matrix matrix) const {
    return elements(matrix) >> std::countr_zero(elementsPerRegister(element(matrix)));
  }
  /// The 32-bit words that an instruction gives for it. Those of a matrix in shared memory are its descriptor.
  constexpr uint32_t words(Matrix matrix) const {
    if ((matrix == Matrix::A && hasSharedA) || (matrix == Matrix::B && isOfWarpgroup)) return 2;
    return registers(matrix) << (element(matrix) == MatrixElement::F64 ? 1 : 0) >>
           (matrix == Matrix::A && isSparse ? 1 : 0);
  }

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
