// How a kernel describes a texture or surface instruction to the device.
#pragma once

#include <bit>
#include <cstdint>

namespace heddle::abi {

enum class Geometry : uint8_t { Line, Plane, Volume, LayeredLine, LayeredPlane, Cube, LayeredCube };

/// How many coordinates a texture fetch has, apart from the layer.
constexpr uint32_t coordinateCount(Geometry geometry) {
  if (geometry == Geometry::Line || geometry == Geometry::LayeredLine) return 1;
  return geometry == Geometry::Plane || geometry == Geometry::LayeredPlane ? 2 : 3;
}

constexpr bool isLayered(Geometry geometry) {
  return geometry == Geometry::LayeredLine || geometry == Geometry::LayeredPlane || geometry == Geometry::LayeredCube;
}

enum class Mipmap : uint8_t { Base, Level, Gradient };

/// `tex` and `tld4`. All fields are constants of the instruction.
struct TextureFetch {
  Geometry geometry = Geometry::Line;
  Mipmap mipmap = Mipmap::Base;
  bool integerCoordinates = false;
  bool hasOffsets = false;
  bool gathers = false;   ///< `tld4`: the result is one component of each of four texels.
  uint8_t component = 0;  ///< The component that is gathered.
  uint16_t unused = 0;
};

/// The exchange words of Service::Texture. Floats travel as their bits. Words that the fetch does not use may be left
/// unwritten. The four results are 32 bits each: floats or integers, as the texture's format and read mode say.
enum TextureWord : uint32_t {
  kTextureOperation,  ///< pack(TextureFetch) or pack(SurfaceAccess)
  kTextureHandle,
  kTextureX,
  kTextureY,
  kTextureZ,
  kTextureLayer,
  kTextureLevel,                            ///< For Mipmap::Level.
  kTextureOffsets,                          ///< Three signed integers.
  kTextureGradientX = kTextureOffsets + 3,  ///< Three floats.
  kTextureGradientY = kTextureGradientX + 3,
  /// Service::SurfaceLoad and SurfaceStore use the words up to kTextureLayer, and a store's elements follow.
  kSurfaceValues = kTextureLayer + 1,
};

enum class SurfaceBoundary : uint8_t { Trap, Clamp, Zero };

/// `suld.b` and `sust.b`. The x coordinate counts bytes. A cubemap's face is a layer.
struct SurfaceAccess {
  Geometry geometry = Geometry::Line;
  SurfaceBoundary boundary = SurfaceBoundary::Trap;
  uint8_t elementBytes = 4;  ///< 1, 2, 4 or 8. Each element has a word to itself.
  uint8_t elements = 1;      ///< 1, 2 or 4.
  uint32_t unused = 0;
};

/// `txq` and `suq`.
enum class TextureQuery : uint32_t { Width, Height, Depth, Layers, Levels, NormalizedCoordinates, FilterMode };

constexpr uint64_t pack(TextureFetch fetch) { return std::bit_cast<uint64_t>(fetch); }
constexpr uint64_t pack(SurfaceAccess access) { return std::bit_cast<uint64_t>(access); }

}  // namespace heddle::abi
