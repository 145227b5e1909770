// The box that a tensor copy moves between global and shared memory.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "abi/tensor_map.h"
#include "device/execute/block_memory.h"
#include "device/observe/async_events.h"
#include "device/units/reduction.h"

namespace heddle::device {

/// Everything here may throw a UnitFault.
class TensorBox {
 public:
  using Coordinates = std::array<int32_t, abi::kMostTensorRank>;

  /// `offsets` are those of an im2col load, by the axes of an image.
  TensorBox(const abi::TensorMap& map, abi::CopyForm form, const Coordinates& corner, const Coordinates& offsets);

  /// Elements outside the tensor count too.
  uint32_t bytes() const { return rows_ * rowBytes_; }

  void load(const BlockMemory& memory, uint32_t shared) const;
  void store(const BlockMemory& memory, uint32_t shared) const;
  std::vector<Span> spans(uint32_t shared) const;

 private:
  /// The bytes from `first` up to `end` lie in the tensor, and the first of them at `address`.
  struct Row {
    uint32_t offset;  ///< In the box.
    uint32_t first, end;
    uint64_t address;
  };

  void forEachRow(const auto& visit) const;
  Row rowAt(uint32_t offset, const std::array<int64_t, abi::kMostTensorRank>& position) const;
  std::byte* windowFor(const BlockMemory& memory, uint32_t shared) const;
  /// A row lies along it. With an interleave, it counts groups of channels, of which a copy takes only one.
  uint32_t channelAxis() const { return map_.interleave != 0 ? form_.rank - 2 : 0; }
  /// Its number among the axes of an image.
  uint32_t imageAxis(uint32_t axis) const { return map_.interleave != 0 ? axis : axis - 1; }
  int64_t lastPixel(uint32_t axis) const {
    return int64_t{map_.sizesLessOne[axis]} + map_.upperCorner[imageAxis(axis)];
  }
  uint32_t swizzled(uint32_t address) const { return address ^ (address >> 3 & swizzleMask_); }

  abi::TensorMap map_;
  abi::CopyForm form_;
  Coordinates corner_, offsets_ = {};
  std::array<uint32_t, abi::kMostTensorRank> counts_ = {};  // Of the box's elements along each dimension.
  uint32_t unitBytes_;                                      // Of a step along the first dimension.
  uint32_t rows_ = 1, rowBytes_ = 0, pitch_ = 0;
  uint32_t swizzleMask_;
};

}  // namespace heddle::device
