// CUDA arrays: the storage behind textures and surfaces.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/memory/memory.h"
#include "device/memory/transfer.h"
#include "support/error.h"

namespace heddle::device {

class Device;

enum class ChannelType : uint8_t { U8, U16, U32, S8, S16, S32, F16, F32 };

struct TexelFormat {
  ChannelType type = ChannelType::F32;
  uint32_t channels = 1;  ///< 1, 2 or 4.

  uint32_t channelBytes() const;
  uint32_t bytes() const { return channelBytes() * channels; }
};

/// As CUDA_ARRAY3D_DESCRIPTOR has it: a dimension that is absent is 0, and `depth` counts the layers or faces, if any.
struct ArrayShape {
  TexelFormat format;
  uint64_t width = 0, height = 0, depth = 0;
  bool isLayered = false;
  bool isCubemap = false;
};

/// Texels in plain rows, which copies reach through `rows`.
class Array {
 public:
  /// Checks the shape against the model's limits.
  static Result<std::shared_ptr<Array>> create(Device& device, const ArrayShape& shape);
  /// The levels of a mipmapped array, largest first. `count` is clamped to what the shape allows.
  static Result<std::vector<std::shared_ptr<Array>>> createLevels(Device& device, const ArrayShape& shape,
                                                                  uint32_t count);

  Array(const ArrayShape& shape, std::shared_ptr<const Allocation> storage)
      : shape_(shape), storage_(std::move(storage)) {}

  const ArrayShape& shape() const { return shape_; }
  /// The whole array.
  Box box() const;
  Rows rows() const;
  /// The rows of a part that starts at the given place. Fails if it does not fit.
  Result<Rows> rows(uint64_t xBytes, uint64_t y, uint64_t z, const Box& part) const;

 private:
  ArrayShape shape_;
  std::shared_ptr<const Allocation> storage_;
};

}  // namespace heddle::device
