// The 128 bytes of a CUtensorMap, whose layout CUDA leaves open.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::abi {

inline constexpr uint32_t kMostTensorRank = 5;

/// As `tensormap.replace` numbers them. The driver API has them in another order.
enum class TensorElement : uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16, Tf32, Tf32Ftz };

constexpr uint32_t bytesOf(TensorElement element) {
  using enum TensorElement;
  if (element == U8) return 1;
  if (element == U16 || element == F16 || element == Bf16) return 2;
  return element == U64 || element == S64 || element == F64 ? 8 : 4;
}

/// A kernel may build one field by field, starting from zeros. So each number that cannot be 0 is stored less one.
struct TensorMap {
  uint64_t address;
  uint32_t unused;  ///< Libraries clear a bit here, to work around a fault of some drivers.
  TensorElement element;
  uint8_t rankLessOne;
  uint8_t interleave;                                 ///< 0 for none, 1 for 16 bytes and 2 for 32.
  uint8_t swizzle;                                    ///< 0 for none, and then for spans of 32, 64 and 128 bytes.
  std::array<uint64_t, kMostTensorRank - 1> strides;  ///< In bytes, from the second dimension on.
  std::array<uint32_t, kMostTensorRank> sizesLessOne;
  std::array<uint8_t, kMostTensorRank> boxLessOne;  ///< For im2col, the first counts the channels of a pixel.
  std::array<uint8_t, kMostTensorRank> stepsLessOne;
  uint8_t fillsWithNan;
  uint8_t isIm2col;
  // For im2col: how far the pixels that a filter starts at reach past the image's corners, and how many a copy takes.
  std::array<int16_t, kMostTensorRank - 2> lowerCorner, upperCorner;
  uint32_t pixels;
  std::array<uint32_t, 8> spare;
};
static_assert(sizeof(TensorMap) == 128);

}  // namespace heddle::abi
