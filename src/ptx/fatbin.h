// Fat binaries: the container in which a program carries its device code, as several images.
// heddle writes the container that nvcc writes, so NVIDIA's driver loads its fast images.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace heddle::ptx {

enum class ImageKind : uint8_t {
  Ptx,          ///< PTX text. In heddle's own binaries this is the fast image.
  MachineCode,  ///< A cubin, which only a GPU runs.
  Literal,      ///< heddle's unoptimised bitcode, for `check` and `debug`. See ptx/literal_image.h.
  Relocatable,  ///< heddle's bitcode of one file, which awaits the device link.
  Other,
};

enum class Compression : uint8_t { None, Lz4, Zstd };

/// One image. It points into the bytes that it was read from.
struct Image {
  ImageKind kind = ImageKind::Ptx;
  /// 75 for sm_75.
  unsigned architecture = 0;
  /// As stored: `imageBytes` gives the contents.
  std::string_view stored;
  Compression compression = Compression::None;
  size_t uncompressedSize = 0;
  /// As sm_90a is: newer GPUs cannot run it.
  bool isSpecific = false;
};

/// What a program passes to __cudaRegisterFatBinary.
struct FatBinaryWrapper {
  static constexpr uint32_t kMagic = 0x466243b1;
  uint32_t magic;
  /// 1; or 2 after nvcc's device link, when `parts` is a null-terminated list of the containers that were linked.
  uint32_t version;
  const void* data;
  const void* const* parts;
};

bool isFatBinary(std::string_view bytes);

/// The extent of what cuModuleLoadData may be given: a wrapper (looked through), a container, or null-terminated PTX.
/// Of a cubin it gives only the first bytes, which is enough for `readImages` to name it.
std::string_view moduleBytes(const void* image);

/// The images of a container. Bare PTX and a bare cubin read as one image each.
Result<std::vector<Image>> readImages(std::string_view bytes);

/// The containers that lie one after another in an executable's .nv_fatbin section.
std::vector<std::string_view> splitFatBinaries(std::string_view section);

/// The image's contents, decompressed; PTX comes without its padding.
Result<std::string> imageBytes(const Image& image);

/// The image of this kind that a GPU would run: the one for just its architecture, or else the newest that is not
/// newer. Failing that the oldest, since the CPU device runs any. Null when there is none of the kind.
const Image* bestImage(std::span<const Image> images, ImageKind kind, unsigned deviceArchitecture);

/// readImages, bestImage and imageBytes in one. Without PTX, the Error says how to rebuild the program.
Result<std::string> bestPtx(std::string_view bytes, unsigned deviceArchitecture);

/// A container of these images, whose `stored` bytes must be uncompressed. Bitcode is compressed on the way in.
std::string writeFatBinary(std::span<const Image> images);

}  // namespace heddle::ptx
