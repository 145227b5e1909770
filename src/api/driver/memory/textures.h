// Texture and surface objects, with the descriptions that they were made from.
#pragma once

#include <cstdint>
#include <optional>

#include "api/driver/core/context.h"

namespace heddle::driver {

struct TextureDescription {
  CUDA_RESOURCE_DESC resource;
  std::optional<CUDA_TEXTURE_DESC> sampling;  ///< A surface has none.
  std::optional<CUDA_RESOURCE_VIEW_DESC> view;
};

enum class TextureKind : uint8_t { Texture, Surface };

Result<uint64_t> createTexture(Context& context, const TextureDescription& description);
Result<TextureDescription> describeTexture(uint64_t handle, TextureKind kind);
/// Does not wait: work that is queued may still use it.
Status destroyTexture(uint64_t handle, TextureKind kind);
/// Lets go of those that were destroyed meanwhile, if no device has work.
void releaseDestroyedTextures();
void destroyTexturesOf(const Context& context);

}  // namespace heddle::driver
