#include "device/units/texture_unit.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "abi/result.h"
#include "abi/texture.h"
#include "device/units/sampler.h"

namespace heddle::device {
namespace {

using abi::Geometry;
using Vector = std::array<float, 3>;

bool isCube(Geometry geometry) { return geometry == Geometry::Cube || geometry == Geometry::LayeredCube; }

bool hasLayers(Geometry geometry) {
  return geometry == Geometry::LayeredLine || geometry == Geometry::LayeredPlane || geometry == Geometry::LayeredCube;
}

int32_t integerAt(Caller& caller, uint32_t word) { return static_cast<int32_t>(caller.word(word)); }

Vector vectorAt(Caller& caller, uint32_t word, uint32_t count) {
  Vector vector = {};
  for (uint32_t index = 0; index < count; ++index)
    vector[index] = std::bit_cast<float>(integerAt(caller, word + index));
  return vector;
}

TexturePlace placeOf(const Texture& texture, abi::TextureFetch fetch, Caller& caller) {
  TexturePlace place = {.dimensions = abi::coordinateCount(fetch.geometry)};
  place.coordinates = vectorAt(caller, abi::kTextureX, place.dimensions);
  for (uint32_t index = 0; index < place.dimensions; ++index) {
    const uint64_t offset = fetch.hasOffsets ? caller.word(abi::kTextureOffsets + index) : 0;
    place.offsets[index] =
        static_cast<int32_t>(offset + (fetch.integerCoordinates ? caller.word(abi::kTextureX + index) : 0));
  }
  const int32_t slices = texture.levels.back().depth;
  if (hasLayers(fetch.geometry)) {
    const int32_t layers = isCube(fetch.geometry) ? std::max(slices / kCubeFaces, 1) : slices;
    place.slice = static_cast<int32_t>(std::min<uint32_t>(caller.word(abi::kTextureLayer), layers - 1));
  }
  if (isCube(fetch.geometry)) projectOnCube(place);
  place.slice = std::min(place.slice, slices - 1);
  return place;
}

/// The level at which a step along the longer gradient crosses one texel.
float levelOfGradients(const Texture& texture, Geometry geometry, Caller& caller) {
  const Texture::Level& top = texture.levels[0];
  const uint32_t count = abi::coordinateCount(geometry);
  Vector scale = {static_cast<float>(top.width), static_cast<float>(top.height), static_cast<float>(top.depth)};
  if (isCube(geometry)) {
    const auto [x, y, z] = vectorAt(caller, abi::kTextureX, count);
    scale.fill(scale[0] / (2 * std::max({std::fabs(x), std::fabs(y), std::fabs(z)})));
  }
  const auto lengthAt = [&](uint32_t word) {
    const Vector step = vectorAt(caller, word, count);
    return std::hypot(step[0] * scale[0], step[1] * scale[1], step[2] * scale[2]);
  };
  return std::log2(std::max(lengthAt(abi::kTextureGradientX), lengthAt(abi::kTextureGradientY)));
}

Texel readTexture(const Texture& texture, Caller& caller) {
  const auto fetch = std::bit_cast<abi::TextureFetch>(caller.word(abi::kTextureOperation));
  const TexturePlace place = placeOf(texture, fetch, caller);
  if (fetch.integerCoordinates) return fetchTexel(texture, place);
  if (fetch.gathers) return gather(texture, place, fetch.component);
  if (fetch.mipmap == abi::Mipmap::Gradient)
    return sample(texture, place, levelOfGradients(texture, fetch.geometry, caller));
  return sample(texture, place, fetch.mipmap == abi::Mipmap::Level ? vectorAt(caller, abi::kTextureLevel, 1)[0] : 0);
}

uint64_t answerQuery(const Texture& texture, abi::TextureQuery query, uint32_t levelIndex) {
  const Texture::Level& level = texture.levels[std::min<size_t>(levelIndex, texture.levels.size() - 1)];
  switch (query) {
    case abi::TextureQuery::Width:
      return level.width;
    case abi::TextureQuery::Height:
      return level.height;
    case abi::TextureQuery::Depth:
      return level.depth;
    case abi::TextureQuery::Layers:
      return texture.isLayered ? level.depth / (texture.isCubemap ? kCubeFaces : 1) : 0;
    case abi::TextureQuery::Levels:
      return texture.levels.size();
    case abi::TextureQuery::NormalizedCoordinates:
      return texture.sampling.normalizedCoordinates ? 1 : 0;
    case abi::TextureQuery::FilterMode:
      return static_cast<uint64_t>(texture.sampling.filter);
  }
  return 0;
}

/// Where an access goes. Null for one that is dropped.
Result<std::byte*> locateOnSurface(const Texture& surface, abi::SurfaceAccess access, Caller& caller) {
  const Texture::Level& level = surface.levels[0];
  const int32_t bytes = access.elementBytes * access.elements;
  std::array<int32_t, 3> at = {integerAt(caller, abi::kTextureX), 0, 0};
  if (abi::coordinateCount(access.geometry) > 1) at[1] = integerAt(caller, abi::kTextureY);
  if (access.geometry == Geometry::Volume) at[2] = integerAt(caller, abi::kTextureZ);
  if (hasLayers(access.geometry) || isCube(access.geometry)) at[2] = integerAt(caller, abi::kTextureLayer);
  if (at[0] % bytes != 0)
    return failure(CUDA_ERROR_MISALIGNED_ADDRESS,
                   "a surface's x counts bytes, and must be a multiple of the element's size");

  at[0] /= bytes;
  const std::array<int64_t, 3> sizes = {int64_t{level.width} * surface.format.bytes() / bytes, level.height,
                                        level.depth};
  for (size_t index = 0; index < at.size(); ++index) {
    if (at[index] >= 0 && at[index] < sizes[index]) continue;
    if (access.boundary == abi::SurfaceBoundary::Trap)
      return failure(CUDA_ERROR_ILLEGAL_ADDRESS, "an access lies outside its surface");
    if (access.boundary == abi::SurfaceBoundary::Zero || sizes[index] == 0) return nullptr;
    at[index] = at[index] < 0 ? 0 : static_cast<int32_t>(sizes[index] - 1);
  }
  return level.rows.row(at[1], at[2]) + int64_t{at[0]} * bytes;
}

Status accessSurface(const Texture& surface, abi::Service service, Caller& caller) {
  const auto access = std::bit_cast<abi::SurfaceAccess>(caller.word(abi::kTextureOperation));
  const Result<std::byte*> place = locateOnSurface(surface, access, caller);
  if (!place) return place.error();
  for (uint32_t index = 0; index < access.elements; ++index) {
    if (service == abi::Service::SurfaceLoad) caller.word(index) = 0;
    if (*place == nullptr) continue;
    std::byte* element = *place + size_t{index} * access.elementBytes;
    if (service == abi::Service::SurfaceLoad) {
      std::memcpy(&caller.word(index), element, access.elementBytes);
    } else {
      std::memcpy(element, &caller.word(abi::kSurfaceValues + index), access.elementBytes);
    }
  }
  return {};
}

}  // namespace

Status serveTexture(const TextureTable& table, abi::Service service, Caller& caller) {
  const uint64_t handle = caller.word(abi::kTextureHandle);
  const Texture* texture = table.find(handle);
  if (texture == nullptr)
    return failure(CUDA_ERROR_ILLEGAL_ADDRESS, fmt::format("{:#x} is no texture or surface object", handle));
  if (service == abi::Service::TextureQuery) {
    caller.word(0) = answerQuery(*texture, static_cast<abi::TextureQuery>(caller.word(0)), caller.word(2));
  } else if (service == abi::Service::Texture) {
    const Texel texel = readTexture(*texture, caller);
    for (uint32_t index = 0; index < texel.size(); ++index) caller.word(index) = texel[index];
  } else {
    return accessSurface(*texture, service, caller);
  }
  return {};
}

}  // namespace heddle::device
