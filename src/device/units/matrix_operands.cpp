#include "device/units/matrix_operands.h"

#include <cstring>

namespace heddle::device {
namespace {

constexpr uint32_t kRowBytes = 16;
constexpr uint32_t kAddressMask = 0x3ffff;

}  // namespace

SharedMatrix::SharedMatrix(uint64_t descriptor, bool isTransposed)
    : start_(descriptor << 4 & kAddressMask),
      leading_(descriptor >> 16 << 4 & kAddressMask),
      stride_(descriptor >> 32 << 4 & kAddressMask),
      baseOffset_((descriptor >> 49 & 7) << 7),
      span_(descriptor >> 62 == 0 ? kRowBytes : 256 >> (descriptor >> 62)),
      isTransposed_(isTransposed) {}

uint32_t SharedMatrix::cornerOf(uint32_t outerTile, uint32_t kTile) const {
  // A swizzled row holds several tiles side by side.
  const auto along = [&](uint32_t tile) {
    return (tile * kRowBytes & (span_ - 1)) + (tile * kRowBytes >> std::countr_zero(span_)) * leading_;
  };
  const bool runsAlongK = !isTransposed_ || span_ == kRowBytes;
  return start_ + (runsAlongK ? outerTile * stride_ + along(kTile) : kTile * stride_ + along(outerTile));
}

void SharedMatrix::fetch(const BlockMemory& memory, uint32_t outerTile, uint32_t kTile, TileWord& to) const {
  const uint32_t corner = cornerOf(outerTile, kTile) & kAddressMask;
  // A swizzle stays within 128 bytes, and spare ones follow the window.
  const std::byte* window = memory.shared(corner, 7 * span_ + kRowBytes, kRowBytes) - corner;
  // A copy, which the stores cannot change.
  const SharedMatrix matrix = *this;
#pragma unroll
  for (size_t row = 0; row < 8; ++row)
    std::memcpy(&to[4 * row], window + matrix.swizzled(corner + row * matrix.span_), kRowBytes);
}

void SharedMatrix::addSpans(uint32_t outerTile, uint32_t kTile, std::vector<Span>& spans) const {
  const uint32_t corner = cornerOf(outerTile, kTile) & kAddressMask;
  for (uint32_t row = 0; row < 8; ++row)
    spans.push_back({swizzled(corner + row * span_), kRowBytes, abi::Space::Shared, false});
}

/// Of each four units along a row two are stored, laid out as a matrix of half the width, and four bits of metadata say
/// where they belong. A unit is a byte, or 16 bits of wider elements.
void expandSparse(abi::MatrixProduct product, Fragment stored, const TileWord& metadata, TileWord* dense) {
  const uint32_t unit = abi::bitsOf(product.a) < 16 ? 8 : 16;
  for (uint32_t index = 0; index < product.registers(abi::Matrix::A); ++index) {
    const uint32_t rowHalf = index % 2, tile = index / 2;
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
      const auto inQuad = [&](uint32_t member) { return lane / 4 * 4 + member % 4; };
      // The register's place along its row, counted in registers.
      const uint32_t column = lane % 4 + 4 * tile;
      const uint32_t pair = (*stored[tile / 2 * 2 + rowHalf])[inQuad(column / 2)] >> (unit == 8 ? column % 2 * 16 : 0);
      const uint32_t places = unit == 8
                                  ? metadata[inQuad((product.selector + tile / 2) * 2 + rowHalf)] >> (column % 8 * 4)
                                  : metadata[inQuad(product.selector * (product.kTiles / 2) + tile / 2)] >>
                                        ((column & 6) * 2 + 16 * rowHalf);
      const auto placed = [&](uint32_t which) {
        return uint64_t{pair >> (which * unit) & ((1U << unit) - 1)} << ((places >> (2 * which) & 3) * unit);
      };
      dense[index][lane] = (placed(0) | placed(1)) >> (unit == 16 ? column % 2 * 32 : 0);
    }
  }
}

}  // namespace heddle::device
