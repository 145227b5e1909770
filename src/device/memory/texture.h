// Texture and surface objects.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "device/memory/array.h"
#include "support/error.h"

namespace heddle::device {

/// In the order of CUaddress_mode.
enum class AddressMode : uint8_t { Wrap, Clamp, Mirror, Border };
enum class Filter : uint8_t { Point, Linear };

struct Sampling {
  std::array<AddressMode, 3> addressModes = {};
  Filter filter = Filter::Point;
  Filter mipmapFilter = Filter::Point;
  bool normalizedCoordinates = false;
  bool readsIntegers = false;  ///< Otherwise integers of 8 and 16 bits become floats in [0, 1] or [-1, 1].
  bool isSrgb = false;
  bool isSeamless = false;  ///< A cube's filter reaches into the next face.
  float levelBias = 0, minLevel = 0, maxLevel = 0;
  std::array<float, 4> border = {};
};

/// Device memory that is read as a texture. `height` is 0 for linear memory, which takes integer coordinates.
struct LinearTexels {
  DeviceAddress start;
  TexelFormat format;
  uint64_t width = 0, height = 0, pitch = 0;
};

/// What a handle stands for.
struct Texture {
  /// Each size is at least 1. `depth` counts the layers or faces, if any.
  struct Level {
    Rows rows;
    int32_t width, height, depth;
  };

  TexelFormat format;
  Sampling sampling;
  std::vector<Level> levels;
  bool isLayered = false;
  bool isCubemap = false;
  std::vector<std::shared_ptr<Array>> arrays;  ///< Keeps the levels alive.
};

/// The objects of all devices, by the handles that kernels use. Every method may be called from any thread.
class TextureTable {
 public:
  TextureTable();
  ~TextureTable();

  /// An array is one level. A surface is a texture of one array with the default sampling.
  Result<uint64_t> create(std::vector<std::shared_ptr<Array>> levels, const Sampling& sampling);
  Result<uint64_t> create(const Device& device, const LinearTexels& texels, const Sampling& sampling);
  /// The caller first waits for work that uses it.
  Status destroy(uint64_t handle);
  /// Null for a bad handle. Takes no lock.
  const Texture* find(uint64_t handle) const;

 private:
  static constexpr size_t kPageSlots = 1024;
  static constexpr size_t kPages = 1024;
  using Page = std::array<std::atomic<const Texture*>, kPageSlots>;

  Result<uint64_t> add(std::unique_ptr<Texture> texture);

  std::mutex mutex_;
  std::array<std::atomic<Page*>, kPages> pages_ = {};
  std::vector<uint64_t> freeHandles_;
  uint64_t nextHandle_ = 1;
};

}  // namespace heddle::device
