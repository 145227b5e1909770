#include "device/memory/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "abi/result.h"
#include "device/device.h"

namespace heddle::device {
namespace {

constexpr uint64_t kFaces = 6;

/// The attributes that hold the largest width, height and depth. 0 where the dimension must be absent.
struct LimitAttributes {
  int width, height, depth;
};

LimitAttributes limitsOf(const ArrayShape& shape) {
  if (shape.isCubemap) return shape.isLayered ? LimitAttributes{53, 53, 54} : LimitAttributes{52, 52, 54};
  if (shape.isLayered) return shape.height == 0 ? LimitAttributes{42, 0, 43} : LimitAttributes{27, 28, 29};
  if (shape.height == 0) return {21, 0, 0};
  return shape.depth == 0 ? LimitAttributes{22, 23, 0} : LimitAttributes{24, 25, 26};
}

bool fits(const Model& model, const ArrayShape& shape, LimitAttributes limits) {
  const auto isWithin = [&](uint64_t size, int attribute) {
    return attribute == 0 ? size == 0 : size - 1 < static_cast<uint64_t>(model.attribute(attribute).value_or(0));
  };
  return isWithin(shape.width, limits.width) && isWithin(shape.height, limits.height) &&
         isWithin(shape.depth, limits.depth);
}

Status checkShape(const Model& model, const ArrayShape& shape) {
  constexpr LimitAttributes kDeepVolume = {47, 48, 49};
  if (!std::has_single_bit(shape.format.channels) || shape.format.channels > 4) {
    return failure(CUDA_ERROR_INVALID_VALUE, "a texel has 1, 2 or 4 channels");
  }
  if (shape.isCubemap &&
      (shape.width != shape.height || (shape.isLayered ? shape.depth % kFaces != 0 : shape.depth != kFaces))) {
    return failure(CUDA_ERROR_INVALID_VALUE, "a cubemap has six square faces for each layer");
  }
  if (fits(model, shape, limitsOf(shape)) || (!shape.isLayered && !shape.isCubemap && fits(model, shape, kDeepVolume)))
    return {};
  return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("the {} has no such array of {} x {} x {}", model.name,
                                                       shape.width, shape.height, shape.depth));
}

Box boxOf(const ArrayShape& shape) {
  return {shape.width * shape.format.bytes(), std::max<uint64_t>(shape.height, 1), std::max<uint64_t>(shape.depth, 1)};
}

}  // namespace

uint32_t TexelFormat::channelBytes() const {
  using enum ChannelType;
  if (type == U8 || type == S8) return 1;
  return type == U16 || type == S16 || type == F16 ? 2 : 4;
}

Result<std::shared_ptr<Array>> Array::create(Device& device, const ArrayShape& shape) {
  HEDDLE_TRY(checkShape(device.model(), shape));
  const Box box = boxOf(shape);
  auto storage =
      device.memory().allocateInternal(device.ordinal(), MemoryKind::Device, box.rowBytes * box.height * box.depth);
  if (!storage) return storage.error();
  return std::make_shared<Array>(shape, std::move(*storage));
}

Result<std::vector<std::shared_ptr<Array>>> Array::createLevels(Device& device, const ArrayShape& shape,
                                                                uint32_t count) {
  const bool depthShrinks = !shape.isLayered && !shape.isCubemap;
  const uint32_t most = std::bit_width(std::max({shape.width, shape.height, depthShrinks ? shape.depth : 0}));
  const auto halve = [](uint64_t& size) { size = size > 1 ? size / 2 : size; };
  std::vector<std::shared_ptr<Array>> levels;
  ArrayShape next = shape;
  do {
    auto level = create(device, next);
    if (!level) return level.error();
    levels.push_back(std::move(*level));
    halve(next.width);
    halve(next.height);
    if (depthShrinks) halve(next.depth);
  } while (levels.size() < std::min(count, most));
  return levels;
}

Box Array::box() const { return boxOf(shape_); }

Rows Array::rows() const {
  const Box whole = box();
  return {Arena::locate(storage_->address), whole.rowBytes, whole.rowBytes * whole.height};
}

Result<Rows> Array::rows(uint64_t xBytes, uint64_t y, uint64_t z, const Box& part) const {
  const Box whole = box();
  const auto isWithin = [](uint64_t start, uint64_t size, uint64_t end) { return start <= end && size <= end - start; };
  if (!isWithin(xBytes, part.rowBytes, whole.rowBytes) || !isWithin(y, part.height, whole.height) ||
      !isWithin(z, part.depth, whole.depth)) {
    return failure(CUDA_ERROR_INVALID_VALUE, "the region does not fit in the array");
  }
  Rows found = rows();
  found.start = found.row(y, z) + xBytes;
  return found;
}

}  // namespace heddle::device
