#include "api/driver/memory/textures.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "api/driver/core/system.h"
#include "api/driver/memory/array.h"
#include "device/memory/texture.h"
#include "device/queue/scheduler.h"

namespace heddle::driver {
namespace {

struct Textures {
  struct Entry {
    const Context* owner;
    TextureDescription description;
  };

  std::mutex mutex;
  std::map<uint64_t, Entry> entries;
  std::vector<uint64_t> destroyed;
};

Result<device::Sampling> samplingOf(const TextureDescription& description, CUarray_format format) {
  if (!description.sampling) return device::Sampling{};
  const CUDA_TEXTURE_DESC& asked = *description.sampling;
  const auto isUnknown = [](CUaddress_mode mode) { return mode > CU_TR_ADDRESS_MODE_BORDER; };
  if (std::ranges::any_of(asked.addressMode, isUnknown)) return invalidValue("there is no such address mode");
  if (std::max(asked.filterMode, asked.mipmapFilterMode) > CU_TR_FILTER_MODE_LINEAR) {
    return invalidValue("there is no such filter mode");
  }
  device::Sampling sampling{
      .filter = static_cast<device::Filter>(asked.filterMode),
      .mipmapFilter = static_cast<device::Filter>(asked.mipmapFilterMode),
      .normalizedCoordinates = (asked.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
      .readsIntegers = (asked.flags & CU_TRSF_READ_AS_INTEGER) != 0 && !isNormalized(format),
      .isSrgb = (asked.flags & CU_TRSF_SRGB) != 0,
      .isSeamless = (asked.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0,
      .levelBias = asked.mipmapLevelBias,
      .minLevel = asked.minMipmapLevelClamp,
      .maxLevel = asked.maxMipmapLevelClamp,
  };
  std::ranges::transform(asked.addressMode, sampling.addressModes.begin(),
                         [](CUaddress_mode mode) { return static_cast<device::AddressMode>(mode); });
  std::ranges::copy(asked.borderColor, sampling.border.begin());
  return sampling;
}

/// Whether the view's format is the array's own. The formats come in threes, for 1, 2 and 4 channels.
bool keepsFormat(CUresourceViewFormat view, const device::TexelFormat& format) {
  using enum device::ChannelType;
  constexpr device::ChannelType kTypes[] = {U8, S8, U16, S16, U32, S32, F16, F32};
  if (view == CU_RES_VIEW_FORMAT_NONE) return true;
  if (view > CU_RES_VIEW_FORMAT_FLOAT_4X32) return false;
  return kTypes[(view - 1) / 3] == format.type && 1U << (view - 1) % 3 == format.channels;
}

Result<uint64_t> overArrays(std::span<const std::shared_ptr<Array>> levels, const TextureDescription& description) {
  if (const auto& view = description.view) {
    const device::ArrayShape& shape = levels.front()->storage()->shape();
    if (!keepsFormat(view->format, shape.format) || view->firstLayer != 0) {
      return notSupported("a resource view that changes the format or the first layer");
    }
    if (view->firstMipmapLevel > view->lastMipmapLevel || view->lastMipmapLevel >= levels.size()) {
      return invalidValue("the view has levels that the array lacks");
    }
    levels = levels.subspan(view->firstMipmapLevel, view->lastMipmapLevel - view->firstMipmapLevel + 1);
  }
  HEDDLE_LET(sampling, samplingOf(description, levels.front()->descriptor().Format));
  std::vector<std::shared_ptr<device::Array>> storage;
  for (const auto& level : levels) storage.push_back(level->storage());
  return platform().textures().create(std::move(storage), sampling);
}

Result<uint64_t> overMemory(Context& context, const TextureDescription& description) {
  if (description.view) return invalidValue("only an array can have a resource view");
  const auto& plane = description.resource.res.pitch2D;  // It begins as `linear` does.
  HEDDLE_LET(format, texelFormat(plane.format, plane.numChannels));
  HEDDLE_LET(sampling, samplingOf(description, plane.format));
  device::LinearTexels texels{.start = addressOf(plane.devPtr), .format = format};
  if (description.resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    texels.width = description.resource.res.linear.sizeInBytes / format.bytes();
  } else {
    if (plane.height == 0) return invalidValue("the height is 0");
    texels.width = plane.width;
    texels.height = plane.height;
    texels.pitch = plane.pitchInBytes;
  }
  return platform().textures().create(context.device(), texels, sampling);
}

Result<uint64_t> overResource(Context& context, const TextureDescription& description) {
  const CUDA_RESOURCE_DESC& resource = description.resource;
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) {
    HEDDLE_LET(array, Array::find(resource.res.array.hArray));
    const std::shared_ptr<Array> level[] = {array->share()};
    return overArrays(level, description);
  }
  if (!description.sampling) return invalidValue("a surface is made of an array");
  if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    HEDDLE_LET(array, MipmappedArray::find(resource.res.mipmap.hMipmappedArray));
    return overArrays(array->levels(), description);
  }
  if (resource.resType > CU_RESOURCE_TYPE_PITCH2D) return invalidValue("there is no such type of resource");
  return overMemory(context, description);
}

}  // namespace

Result<uint64_t> createTexture(Context& context, const TextureDescription& description) {
  HEDDLE_LET(handle, overResource(context, description));
  auto& textures = immortal<Textures>();
  const std::scoped_lock lock(textures.mutex);
  textures.entries[handle] = {&context, description};
  return handle;
}

Result<TextureDescription> describeTexture(uint64_t handle, TextureKind kind) {
  auto& textures = immortal<Textures>();
  const std::scoped_lock lock(textures.mutex);
  const auto found = textures.entries.find(handle);
  const bool isTexture = kind == TextureKind::Texture;
  if (found == textures.entries.end() || found->second.description.sampling.has_value() != isTexture) {
    return invalidValue(isTexture ? "there is no such texture object" : "there is no such surface object");
  }
  return found->second.description;
}

Status destroyTexture(uint64_t handle, TextureKind kind) {
  if (handle == 0) return {};
  HEDDLE_TRY(describeTexture(handle, kind));
  auto& textures = immortal<Textures>();
  std::unique_lock lock(textures.mutex);
  if (textures.entries.erase(handle) != 0) textures.destroyed.push_back(handle);
  // A program whose device is never idle would run out of handles.
  constexpr size_t kMostKept = 4096;
  const bool mustWait = textures.destroyed.size() >= kMostKept;
  lock.unlock();
  if (mustWait) Context::drainAll();
  releaseDestroyedTextures();
  return {};
}

void releaseDestroyedTextures() {
  auto& textures = immortal<Textures>();
  const std::scoped_lock lock(textures.mutex);
  if (!platform().scheduler().isIdle()) return;
  for (const uint64_t handle : std::exchange(textures.destroyed, {})) (void)platform().textures().destroy(handle);
}

void destroyTexturesOf(const Context& context) {
  releaseDestroyedTextures();
  auto& textures = immortal<Textures>();
  const std::scoped_lock lock(textures.mutex);
  std::erase_if(textures.entries, [&](const auto& entry) {
    return entry.second.owner == &context && platform().textures().destroy(entry.first);
  });
}

}  // namespace heddle::driver
