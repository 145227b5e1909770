#include "device/units/tensor_box.h"

#include <algorithm>
#include <cstring>

namespace heddle::device {
namespace {

constexpr uint32_t kChunkBytes = 16;
constexpr uint32_t kBoxAlignment = 128;
using Chunk = std::array<uint32_t, kChunkBytes / sizeof(uint32_t)>;

/// A load keeps subnormals, even of the type that names flushing.
void roundToTf32(Chunk& chunk) {
  for (uint32_t& bits : chunk) {
    const bool isFinite = (bits & 0x7f80'0000) != 0x7f80'0000;
    if (isFinite) bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
    if (!isFinite && (bits & 0x7f'ffff) != 0) bits = 0x7fff'e000;
  }
}

}  // namespace

TensorBox::TensorBox(const abi::TensorMap& map, abi::CopyForm form, const Coordinates& corner,
                     const Coordinates& offsets)
    : map_(map),
      form_(form),
      corner_(corner),
      unitBytes_(map.interleave != 0 ? 8 << (map.interleave % 4) : abi::bytesOf(map.element)),
      swizzleMask_((kChunkBytes << (map.swizzle % 4)) - kChunkBytes) {
  for (uint32_t axis = 0; axis < form.rank; ++axis)
    counts_[axis] = axis == channelAxis() ? 1 : map.boxLessOne[axis] / (map.stepsLessOne[axis] + 1) + 1;
  // With an interleave, each step along the first dimension is a row of its own.
  const bool hasUnitRows = map.interleave != 0;
  rowBytes_ = hasUnitRows ? unitBytes_ : (map.boxLessOne[0] + 1) * unitBytes_;
  pitch_ = hasUnitRows ? rowBytes_ : std::max(rowBytes_, swizzleMask_ + kChunkBytes);
  uint64_t rows = form.isIm2col ? map.pixels : 1;
  for (uint32_t axis = 0; axis < form.rank && !form.isIm2col; ++axis) rows *= counts_[axis];
  rows_ = rows;
  const bool isStore = form.direction == abi::Direction::SharedToGlobal;
  bool startsOutside = isStore && !form.isIm2col && std::ranges::any_of(corner, [](int32_t each) { return each < 0; });
  for (uint32_t index = 0; form.isIm2col && index + 2 < form.rank; ++index) {
    const uint32_t axis = index + (hasUnitRows ? 0 : 1);
    offsets_[axis] = offsets[index];
    startsOutside |= corner[axis] < map.lowerCorner[index] || corner[axis] > lastPixel(axis);
  }
  if (map.rankLessOne + 1 != form.rank || (map.isIm2col != 0) != form.isIm2col || rowBytes_ % kChunkBytes != 0 ||
      rows * pitch_ > abi::kClusterStride || corner[0] * unitBytes_ % kChunkBytes != 0 || startsOutside) {
    throw UnitFault{abi::Fault::IllegalInstruction, 0};
  }
}

TensorBox::Row TensorBox::rowAt(uint32_t offset, const std::array<int64_t, abi::kMostTensorRank>& position) const {
  uint64_t address = map_.address;
  for (uint32_t axis = 1; axis < form_.rank; ++axis) {
    if (position[axis] < 0 || position[axis] > map_.sizesLessOne[axis]) return {offset, 0, 0, 0};
    address += position[axis] * map_.strides[axis - 1];
  }
  const int64_t start = position[0] * unitBytes_;
  int64_t length = (map_.sizesLessOne[0] + int64_t{1}) * unitBytes_;
  // A store is clipped only to whole chunks.
  if (form_.direction == abi::Direction::SharedToGlobal)
    length = (length + kChunkBytes - 1) / kChunkBytes * kChunkBytes;
  const auto within = [&](int64_t place) { return static_cast<uint32_t>(std::clamp<int64_t>(place, 0, rowBytes_)); };
  return {offset, within(-start), within(length - start), address + start + within(-start)};
}

void TensorBox::forEachRow(const auto& visit) const {
  std::array<int64_t, abi::kMostTensorRank> position = {}, shifted = {};
  std::array<uint32_t, abi::kMostTensorRank> taken = {};
  std::ranges::copy(corner_, position.begin());
  for (uint32_t row = 0; row < rows_; ++row) {
    for (uint32_t axis = 0; axis < form_.rank; ++axis) shifted[axis] = position[axis] + offsets_[axis];
    visit(rowAt(row * pitch_, shifted));
    for (uint32_t axis = 0; axis < form_.rank; ++axis) {
      if (axis == channelAxis()) continue;
      position[axis] += map_.stepsLessOne[axis] + 1;
      if (!form_.isIm2col) {
        if (++taken[axis] < counts_[axis]) break;
        taken[axis] = 0, position[axis] = corner_[axis];
      } else {
        // Pixels run on across the rows of an image, and then across images.
        if (axis + 1 == form_.rank || position[axis] <= lastPixel(axis)) break;
        position[axis] = map_.lowerCorner[imageAxis(axis)];
      }
    }
  }
}

/// Where the shared address 0 would lie. A swizzle stays within 128 bytes, and spare ones follow the window.
std::byte* TensorBox::windowFor(const BlockMemory& memory, uint32_t shared) const {
  return memory.shared(shared, rows_ * pitch_, kBoxAlignment) - shared % abi::kClusterStride;
}

void TensorBox::load(const BlockMemory& memory, uint32_t shared) const {
  std::byte* window = windowFor(memory, shared);
  const uint32_t start = shared % abi::kClusterStride, fill = map_.fillsWithNan != 0 ? 0x7ff7'7ff7 : 0;
  const bool rounds = map_.element == abi::TensorElement::Tf32 || map_.element == abi::TensorElement::Tf32Ftz;
  forEachRow([&](const Row& row) {
    const std::byte* source =
        row.first < row.end ? memory.globalOrFault(row.address, row.end - row.first, kChunkBytes) : nullptr;
    uint32_t at = 0;
    if (row.first == 0 && row.end != 0 && !rounds) {
      // The next box mostly lies further along the same rows.
      for (uint32_t ahead = row.end; ahead < 2 * row.end; ahead += 64) __builtin_prefetch(source + ahead, 0, 2);
      std::byte* const to = window;
      const uint32_t mask = swizzleMask_, first = start + row.offset, end = row.end;
      for (; at + kChunkBytes <= end; at += kChunkBytes)
        std::memcpy(to + ((first + at) ^ ((first + at) >> 3 & mask)), source + at, kChunkBytes);
    }
    for (; at < rowBytes_; at += kChunkBytes) {
      Chunk chunk = {fill, fill, fill, fill}, inside = {};
      if (at >= row.first && at < row.end) {
        const uint32_t bytes = std::min(kChunkBytes, row.end - at);
        std::memcpy(inside.data(), source + (at - row.first), bytes);
        if (rounds) roundToTf32(inside);
        std::memcpy(chunk.data(), inside.data(), bytes);
      }
      std::memcpy(window + swizzled(start + row.offset + at), chunk.data(), kChunkBytes);
    }
  });
}

void TensorBox::store(const BlockMemory& memory, uint32_t shared) const {
  const std::byte* window = windowFor(memory, shared);
  const std::optional<Reduction> reduction =
      form_.reduces ? std::optional(Reduction::of(form_.tensorReduction, map_.element)) : std::nullopt;
  forEachRow([&](const Row& row) {
    if (row.first >= row.end) return;
    std::byte* target = memory.globalOrFault(row.address, row.end - row.first, kChunkBytes);
    for (uint32_t at = row.first; at < row.end; at += kChunkBytes, target += kChunkBytes) {
      const std::byte* chunk = window + swizzled(shared % abi::kClusterStride + row.offset + at);
      reduction ? reduction->apply(target, chunk, kChunkBytes) : void(std::memcpy(target, chunk, kChunkBytes));
    }
  });
}

std::vector<Span> TensorBox::spans(uint32_t shared) const {
  const bool isStore = form_.direction == abi::Direction::SharedToGlobal;
  std::vector<Span> spans;
  forEachRow([&](const Row& row) {
    if (row.first < row.end) spans.push_back({row.address, row.end - row.first, abi::Space::Global, isStore});
    for (uint32_t at = isStore ? row.first : 0; at < (isStore ? row.end : rowBytes_); at += kChunkBytes)
      spans.push_back({swizzled(shared + row.offset + at), kChunkBytes, abi::Space::Shared, !isStore});
  });
  return spans;
}

}  // namespace heddle::device
