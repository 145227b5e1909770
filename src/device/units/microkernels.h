// Matrix products at the CPU's speed, in the layout of the warp's own registers, so that sums stay where they are.
//
// Lane 4g + t holds C[g][2t] and C[g][2t + 1]. For each k, A is spread out so that the lane finds A[g][k], and B is
// sorted so that two broadcasts give B[k][2t] and B[k][2t + 1]. Both then serve many products, as floats.
#pragma once

#include <span>

#include "device/units/fragment.h"

namespace heddle::device {

struct Factors {
  const TileWord *spread, *sorted;
};

struct Microkernels {
  /// The words that a spread A and a sorted B take.
  static constexpr uint32_t wordsOfA(abi::MatrixProduct product) { return product.m / 8 * product.k(); }
  static constexpr uint32_t wordsOfB(abi::MatrixProduct product) { return product.nTiles * product.k() / 4; }
  static constexpr bool take(abi::MatrixProduct product) {
    return product.a != abi::MatrixElement::B1 && product.a != abi::MatrixElement::F64;
  }

  void (*spreadA)(abi::MatrixProduct product, Fragment a, TileWord* spread);
  void (*sortB)(abi::MatrixProduct product, Fragment b, TileWord* sorted);
  /// Adds one product after another. Several need sums of floats.
  void (*accumulate)(abi::MatrixProduct product, std::span<const Factors> terms, TileWord* sums, bool addsC);
  /// Doubles are multiplied as they lie.
  void (*multiplyDoubles)(abi::MatrixProduct product, Fragment a, Fragment b, TileWord* sums);
  /// Of the eight offsets that each of `count` matrices has for its rows. If one is misaligned, it is UINT32_MAX.
  uint32_t (*farthestRow)(const TileWord& offsets, uint32_t count);
  void (*fetchRows)(const std::byte* start, const TileWord& offsets, uint32_t count, TileWord* words);
  /// Each word as a matrix of 8 by 8 halves.
  void (*transpose)(TileWord* words, uint32_t count);
};

/// Those for this CPU.
const Microkernels& microkernels();

}  // namespace heddle::device
