#include "device/memory/texture.h"

#include <fmt/core.h>

#include <algorithm>

#include "abi/result.h"
#include "device/device.h"

namespace heddle::device {
namespace {

constexpr int kPitchAlignment = CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT;
constexpr int kMaxLinearWidth = CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH;
constexpr int kMaxPitchedWidth = CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH;
constexpr int kMaxPitchedHeight = CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT;
constexpr int kMaxPitch = CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH;

Status checkTexels(const Model& model, const LinearTexels& texels) {
  const auto limit = [&](int attribute) { return static_cast<uint64_t>(model.attribute(attribute).value_or(0)); };
  if (const uint64_t alignment = limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT); texels.start.value() % alignment != 0)
    return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("a texture's memory must be aligned to {} bytes", alignment));
  const bool fits = texels.height == 0
                        ? texels.width <= limit(kMaxLinearWidth)
                        : texels.width <= limit(kMaxPitchedWidth) && texels.height <= limit(kMaxPitchedHeight) &&
                              texels.pitch <= limit(kMaxPitch);
  if (!fits) return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("the texture is too large for the {}", model.name));
  if (texels.height == 0) return {};
  if (texels.width > 0 && texels.pitch % limit(kPitchAlignment) == 0 &&
      texels.pitch >= texels.width * texels.format.bytes())
    return {};
  return failure(CUDA_ERROR_INVALID_VALUE,
                 fmt::format("the pitch must hold a row, and be a multiple of {}", limit(kPitchAlignment)));
}

}  // namespace

TextureTable::TextureTable() = default;

TextureTable::~TextureTable() {
  for (uint64_t handle = 1; handle < nextHandle_; ++handle) delete find(handle);
  for (const std::atomic<Page*>& page : pages_) delete page.load();
}

Result<uint64_t> TextureTable::create(std::vector<std::shared_ptr<Array>> levels, const Sampling& sampling) {
  if (levels.empty()) return failure(CUDA_ERROR_INVALID_VALUE, "the texture has no array");
  const ArrayShape& shape = levels[0]->shape();
  auto texture = std::make_unique<Texture>(Texture{shape.format, sampling, {}, shape.isLayered, shape.isCubemap});
  for (const std::shared_ptr<Array>& level : levels) {
    texture->levels.push_back({level->rows(), static_cast<int32_t>(level->shape().width),
                               static_cast<int32_t>(level->box().height), static_cast<int32_t>(level->box().depth)});
  }
  texture->arrays = std::move(levels);
  return add(std::move(texture));
}

Result<uint64_t> TextureTable::create(const Device& device, const LinearTexels& texels, const Sampling& sampling) {
  HEDDLE_TRY(checkTexels(device.model(), texels));
  const uint64_t height = std::max<uint64_t>(texels.height, 1);
  const DeviceAddress end = texels.start + (height - 1) * texels.pitch + texels.width * texels.format.bytes();
  const Memory& memory = device.memory();
  // A GPU takes a texture that runs past its allocation. All of the arena can be read, so this does too.
  const bool isInArena = memory.arena().contains(texels.start) && memory.arena().contains(end + UINT64_MAX);
  if (!isInArena && !memory.isRegistered(texels.start, end - texels.start)) {
    return failure(CUDA_ERROR_INVALID_VALUE, "the texture is not in memory that the device can read");
  }
  const Rows rows = {isInArena ? Arena::locate(texels.start) : static_cast<std::byte*>(texels.start.pointer()),
                     texels.pitch};
  auto texture = std::make_unique<Texture>(Texture{texels.format, sampling});
  texture->levels.push_back({rows, static_cast<int32_t>(texels.width), static_cast<int32_t>(height), 1});
  if (texels.height == 0) {
    texture->sampling = {
        .addressModes = {AddressMode::Border}, .readsIntegers = sampling.readsIntegers, .isSrgb = sampling.isSrgb};
  }
  return add(std::move(texture));
}

Result<uint64_t> TextureTable::add(std::unique_ptr<Texture> texture) {
  const std::lock_guard lock(mutex_);
  if (freeHandles_.empty()) {
    if (nextHandle_ == kPages * kPageSlots)
      return failure(CUDA_ERROR_OUT_OF_MEMORY, "there are too many textures and surfaces");
    freeHandles_.push_back(nextHandle_++);
  }
  const uint64_t handle = freeHandles_.back();
  freeHandles_.pop_back();
  std::atomic<Page*>& page = pages_[handle / kPageSlots];
  if (page == nullptr) page = new Page();
  (*page)[handle % kPageSlots] = texture.release();
  return handle;
}

Status TextureTable::destroy(uint64_t handle) {
  const std::lock_guard lock(mutex_);
  if (find(handle) == nullptr)
    return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("{} is no texture or surface object", handle));
  delete (*pages_[handle / kPageSlots])[handle % kPageSlots].exchange(nullptr);
  freeHandles_.push_back(handle);
  return {};
}

const Texture* TextureTable::find(uint64_t handle) const {
  const Page* page =
      handle < kPages * kPageSlots ? pages_[handle / kPageSlots].load(std::memory_order_acquire) : nullptr;
  return page != nullptr ? (*page)[handle % kPageSlots].load(std::memory_order_acquire) : nullptr;
}

}  // namespace heddle::device
