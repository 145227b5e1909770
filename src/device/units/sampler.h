// Addressing and filtering, as a GPU's texture unit does them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "device/memory/texture.h"

namespace heddle::device {

/// Four floats or four integers, by their bits.
using Texel = std::array<uint32_t, 4>;

struct TexturePlace {
  uint32_t dimensions = 1;
  std::array<float, 3> coordinates = {};
  std::array<int32_t, 3> offsets = {};
  int32_t slice = 0;  ///< The layer or face, which the texture must have.
};

inline constexpr int32_t kCubeFaces = 6;

/// A filter takes subnormals as zeros.
inline double filterInput(float value) { return std::fabs(value) < std::numeric_limits<float>::min() ? 0 : value; }
/// The nearest multiple of 1 / `steps`.
inline float inSteps(double value, int steps) { return static_cast<float>(std::floor(value * steps + 0.5) / steps); }

/// Turns a direction into a face of the cube that `place.slice` counts, and a place on that face.
void projectOnCube(TexturePlace& place);
/// The texel at whole coordinates, which are the place's offsets.
Texel fetchTexel(const Texture& texture, const TexturePlace& place);

/// `level` is the level of detail, before the texture's bias and bounds.
Texel sample(const Texture& texture, const TexturePlace& place, float level);

/// One component of each of the four texels that a linear filter would mix.
Texel gather(const Texture& texture, const TexturePlace& place, uint32_t component);

}  // namespace heddle::device
