// Operations on whole tiles of registers, which the device does with the CPU's widest vectors.
//
// Their operands and results lie in Block::tiles, in words that each have 32 bits for every lane. First come
// kTransientWords, which all warps share and which last only until the warp that wrote them waits; then, for each warp,
// Kernel::tileWords that keep their values. A word's number counts the transient ones first.
#pragma once

#include <array>
#include <cstdint>

#include "abi/matrix.h"
#include "abi/packing.h"

namespace heddle::abi {

inline constexpr uint32_t kTransientWords = 256;
inline constexpr uint32_t kTileWordBytes = kWarpSize * sizeof(uint32_t);

/// Each has a form of 64 bits.
enum class TileOp : uint8_t {
  /// A MatrixProduct. The inputs are A, B, any metadata, and any word that says whether to add C. C is the accumulator.
  Product,
  /// A MatrixMove. The inputs are its address.
  Load,
  /// The same, followed by a word for each matrix.
  Store,
};

/// Matrices of 8 by 8 elements of 16 bits, each of which is one register. Lane 8t + r has the address of row r of
/// matrix t: an offset into shared memory, or one from a generic address, whose two halves follow.
struct MatrixMove {
  uint32_t count;
  uint16_t isTransposed;
  uint16_t isGeneric;
};

/// How many words an operation takes and gives. Its results replace its accumulator.
struct TileArity {
  uint32_t inputs, accumulator, results;
};

constexpr TileArity arityOf(TileOp op, uint64_t form) {
  if (op == TileOp::Product) {
    const auto product = unpack<MatrixProduct>(form);
    const uint32_t others = (product.isSparse ? 1 : 0) + (product.isOfWarpgroup ? 1 : 0);
    return {product.words(Matrix::A) + product.words(Matrix::B) + others, product.words(Matrix::C),
            product.words(Matrix::D)};
  }
  const auto move = unpack<MatrixMove>(form);
  const uint32_t address = move.isGeneric != 0 ? 3 : 1;
  return op == TileOp::Load ? TileArity{address, 0, move.count} : TileArity{address + move.count, 0, 0};
}

/// A row of a table, in which the steps follow each other up to the last.
struct TileStep {
  uint64_t form;
  TileOp op;
  bool isLast;
  /// Products of one table that have the same A have the same number here, and likewise for B. Each counts up from 0.
  uint8_t aNumber, bNumber;
  uint16_t results;  ///< The first of their words.
  uint16_t unused;
  std::array<uint16_t, 24> inputs;
};
static_assert(sizeof(TileStep) == 64);

}  // namespace heddle::abi
