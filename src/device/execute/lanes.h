// Sets of lanes, and the words that they exchange with the device.
#pragma once

#include <bit>
#include <cstdint>

#include "abi/address.h"

namespace heddle::device {

/// The positions of the ones in a mask of lanes or of warps, ascending: `for (uint32_t lane : Bits(lanes))`.
class Bits {
 public:
  explicit Bits(uint32_t mask) : mask_(mask) {}

  Bits begin() const { return *this; }
  Bits end() const { return Bits(0); }
  uint32_t operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Bits&) const = default;

 private:
  uint32_t mask_;
};

inline constexpr uint32_t kWarpgroupWarps = 4;

constexpr uint32_t bitAt(uint32_t position) { return 1U << position; }

/// `count` may be more than 32.
constexpr uint32_t lowBits(uint32_t count) { return count >= 32 ? ~0U : bitAt(count) - 1; }

/// One warp's share of abi::Block::exchange.
class WarpWords {
 public:
  WarpWords(uint64_t* exchange, uint32_t wordsPerLane, uint32_t warp)
      : words_(exchange + uint64_t{warp} * wordsPerLane * abi::kWarpSize) {}

  uint64_t& operator()(uint32_t word, uint32_t lane) const { return words_[word * abi::kWarpSize + lane]; }

  void fill(uint32_t word, uint32_t lanes, uint64_t value) const {
    for (const uint32_t lane : Bits(lanes)) (*this)(word, lane) = value;
  }

  /// Those of `lanes` that have `value` in the word.
  uint32_t matching(uint32_t word, uint32_t lanes, uint64_t value) const {
    uint32_t found = 0;
    for (const uint32_t lane : Bits(lanes)) found |= uint32_t{(*this)(word, lane) == value} << lane;
    return found;
  }

 private:
  uint64_t* words_;
};

}  // namespace heddle::device
