#include "ptx/fatbin.h"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "abi/result.h"

namespace heddle::ptx {
namespace {

constexpr uint32_t kContainerMagic = 0xba55ed50;
constexpr std::string_view kElfMagic = "\177ELF";
constexpr size_t kContainerAlignment = 8;
constexpr size_t kLargestImage = size_t{1} << 30;

// The driver API's codes.

struct ContainerHeader {
  uint32_t magic = kContainerMagic;
  uint16_t version = 1;
  uint16_t headerSize = 16;
  uint64_t entriesSize = 0;
};

constexpr uint16_t kPtxEntry = 1;
constexpr uint16_t kCubinEntry = 2;
constexpr uint64_t kLinux64Flags = 0x11;
constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;
constexpr uint64_t kSpecificFlag = 0x100000;

struct EntryHeader {
  uint16_t kind = kPtxEntry;
  uint16_t version = 0x101;
  uint32_t headerSize = 0;
  uint64_t payloadSize = 0;
  uint32_t compressedSize = 0;
  uint32_t optionsOffset = 0;
  uint16_t isaMinor = 0;
  uint16_t isaMajor = 0;
  uint32_t architecture = 0;
  uint32_t nameOffset = 0;
  uint32_t nameSize = 0;
  uint64_t flags = kLinux64Flags;
  uint64_t reserved = 0;
  uint64_t uncompressedSize = 0;
};

/// Follows the header of a PTX entry, and says where its options for the assembler are.
struct EntryOptions {
  uint32_t offset = sizeof(EntryHeader) + 8;
  uint32_t size = 0;
  uint64_t text = 0;
};

// heddle's own images have entries for an architecture that no GPU has. NVIDIA's driver refuses a container that lists
// one, so it is nested at the end of the header of the PTX entry before it, where NVIDIA's tools do not look.
constexpr uint32_t kOwnArchitecture = 9990;
/// Raise it when older images can no longer be read. Images of another version count as ImageKind::Other.
constexpr uint32_t kOwnVersion = 1;

/// Opens the payload of one of heddle's own images.
struct OwnHeader {
  uint32_t version = kOwnVersion;
  uint32_t kind = 0;
  uint32_t architecture = 0;
  uint32_t compressedSize = 0;
  uint64_t uncompressedSize = 0;
};

template <class T>
bool readRecord(std::string_view bytes, T& record) {
  if (bytes.size() < sizeof record) return false;
  std::memcpy(&record, bytes.begin(), sizeof record);
  return true;
}

template <class T>
std::string recordBytes(const T& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

Error damaged(std::string_view how) {
  return {fmt::format("the fat binary is damaged: {}; rebuild the program", how), CUDA_ERROR_INVALID_IMAGE};
}

/// The number that follows `directive` in PTX text, and the text after that number.
unsigned numberAfter(std::string_view& text, std::string_view directive) {
  const size_t start = text.find(directive);
  if (start == std::string_view::npos) return 0;
  text.remove_prefix(start + directive.size());
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Image ownImage(std::string_view payload) {
  OwnHeader header;
  if (!readRecord(payload, header) || header.version != kOwnVersion) return {.kind = ImageKind::Other};
  const bool isLiteral = header.kind == static_cast<uint32_t>(ImageKind::Literal);
  return {isLiteral ? ImageKind::Literal : ImageKind::Relocatable, header.architecture,
          payload.substr(sizeof header, header.compressedSize), Compression::Zstd, header.uncompressedSize};
}

Image entryImage(const EntryHeader& entry, std::string_view payload) {
  if (entry.architecture == kOwnArchitecture) return ownImage(payload);
  Image image{ImageKind::Other, entry.architecture, payload};
  image.isSpecific = (entry.flags & kSpecificFlag) != 0;
  if (entry.kind == kPtxEntry) image.kind = ImageKind::Ptx;
  if (entry.kind == kCubinEntry) image.kind = ImageKind::MachineCode;
  if ((entry.flags & (kLz4Flag | kZstdFlag)) != 0) {
    image.compression = (entry.flags & kZstdFlag) != 0 ? Compression::Zstd : Compression::Lz4;
    image.stored = payload.substr(0, entry.compressedSize);
    image.uncompressedSize = entry.uncompressedSize;
  }
  return image;
}

/// Reads the header that opens `bytes`, if all of its entry is there.
bool readEntry(std::string_view bytes, EntryHeader& entry) {
  return readRecord(bytes, entry) && entry.headerSize >= sizeof entry && entry.headerSize <= bytes.size() &&
         entry.payloadSize <= bytes.size() - entry.headerSize;
}

void addNestedImages(std::string_view header, std::vector<Image>& images) {
  std::string_view rest = header.substr(std::min(header.size(), sizeof(EntryHeader) + sizeof(EntryOptions)));
  for (EntryHeader entry; readEntry(rest, entry) && entry.architecture == kOwnArchitecture;) {
    images.push_back(ownImage(rest.substr(entry.headerSize, entry.payloadSize)));
    rest.remove_prefix(entry.headerSize + entry.payloadSize);
  }
}

/// The size of the container that opens `bytes`, or 0 if there is none or it is cut short.
size_t containerSize(std::string_view bytes) {
  ContainerHeader header;
  if (!readRecord(bytes, header) || header.magic != kContainerMagic) return 0;
  if (header.headerSize != sizeof header || header.entriesSize > bytes.size() - sizeof header) return 0;
  return sizeof header + header.entriesSize;
}

Result<std::string> decompress(const Image& image) {
  if (image.uncompressedSize > kLargestImage || image.stored.size() > kLargestImage) {
    return damaged("an image claims to be larger than the limit of 1 GiB");
  }
  // Neither format expands by more than this, so a false size is refused before it is allocated.
  constexpr size_t kGreatestRatio = 1 << 16;
  if (image.uncompressedSize / kGreatestRatio > image.stored.size()) return damaged("an image's size is false");
  std::string bytes(image.uncompressedSize, '\0');
  const size_t size = image.compression == Compression::Zstd
                          ? ZSTD_decompress(bytes.data(), bytes.size(), image.stored.data(), image.stored.size())
                          : static_cast<size_t>(LZ4_decompress_safe(image.stored.data(), bytes.data(),
                                                                    static_cast<int>(image.stored.size()),
                                                                    static_cast<int>(bytes.size())));
  // Both report a failure as a number that is huge when read without a sign.
  if (size > bytes.size()) return damaged("an image does not decompress");
  bytes.resize(size);
  return bytes;
}

std::string ownPayload(const Image& image) {
  std::string packed(ZSTD_compressBound(image.stored.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), image.stored.data(), image.stored.size(), 1));
  return recordBytes(OwnHeader{.kind = static_cast<uint32_t>(image.kind),
                               .architecture = image.architecture,
                               .compressedSize = static_cast<uint32_t>(packed.size()),
                               .uncompressedSize = image.stored.size()}) +
         packed;
}

bool isOwnImage(const Image& image) { return image.kind == ImageKind::Literal || image.kind == ImageKind::Relocatable; }

std::string entryBytes(const Image& image, const std::string& nested = "") {
  const bool isOwn = isOwnImage(image);
  std::string payload = isOwn ? ownPayload(image) : std::string(image.stored);
  // PTX must end in a null character.
  payload.resize((payload.size() / kContainerAlignment + 1) * kContainerAlignment, '\0');
  EntryHeader entry{.headerSize = sizeof(EntryHeader), .payloadSize = payload.size()};
  entry.architecture = isOwn ? kOwnArchitecture : image.architecture;
  if (image.isSpecific) entry.flags |= kSpecificFlag;
  if (image.kind == ImageKind::MachineCode) {
    entry.kind = kCubinEntry;
    return recordBytes(entry) + payload;
  }
  std::string_view text = isOwn ? ".version 8.1" : image.stored;
  entry.isaMajor = static_cast<uint16_t>(numberAfter(text, ".version "));
  entry.isaMinor = static_cast<uint16_t>(numberAfter(text, "."));
  entry.optionsOffset = sizeof(EntryHeader);
  entry.headerSize += sizeof(EntryOptions) + nested.size();
  return recordBytes(entry) + recordBytes(EntryOptions{}) + nested + payload;
}

/// Compares byte by byte, so that it never reads past the end of a short string.
template <class T>
bool opensWith(const void* data, const T& magic) {
  return std::strncmp(static_cast<const char*>(data), reinterpret_cast<const char*>(&magic), sizeof magic) == 0;
}

}  // namespace

bool isFatBinary(std::string_view bytes) {
  uint32_t magic = 0;
  return readRecord(bytes, magic) && magic == kContainerMagic;
}

std::string_view moduleBytes(const void* image) {
  if (opensWith(image, FatBinaryWrapper::kMagic)) image = static_cast<const FatBinaryWrapper*>(image)->data;
  const auto* start = static_cast<const char*>(image);
  if (!opensWith(image, kContainerMagic)) return start;
  ContainerHeader header;
  std::memcpy(&header, start, sizeof header);
  return {start, header.headerSize + header.entriesSize};
}

Result<std::vector<Image>> readImages(std::string_view bytes) {
  if (bytes.starts_with(kElfMagic)) return std::vector<Image>{{ImageKind::MachineCode, 0, bytes}};
  if (!isFatBinary(bytes)) {
    std::string_view text = bytes;
    return std::vector<Image>{{ImageKind::Ptx, numberAfter(text, ".target sm_"), bytes}};
  }
  const size_t size = containerSize(bytes);
  if (size == 0) return damaged("it is shorter than its header says");
  std::vector<Image> images;
  for (std::string_view rest = bytes.substr(0, size).substr(sizeof(ContainerHeader)); !rest.empty();) {
    EntryHeader entry;
    if (!readEntry(rest, entry)) return damaged(fmt::format("image {} runs past its end", images.size() + 1));
    images.push_back(entryImage(entry, rest.substr(entry.headerSize, entry.payloadSize)));
    addNestedImages(rest.substr(0, entry.headerSize), images);
    rest.remove_prefix(entry.headerSize + entry.payloadSize);
  }
  return images;
}

std::vector<std::string_view> splitFatBinaries(std::string_view section) {
  const std::string opening = recordBytes(ContainerHeader{}).substr(0, offsetof(ContainerHeader, entriesSize));
  std::vector<std::string_view> containers;
  for (size_t start = section.find(opening); start != std::string_view::npos;) {
    const size_t size = containerSize(section.substr(start));
    if (size > sizeof(ContainerHeader)) containers.push_back(section.substr(start, size));
    start = section.find(opening, start + std::max(size, opening.size()));
  }
  return containers;
}

Result<std::string> imageBytes(const Image& image) {
  Result<std::string> bytes = image.compression == Compression::None ? std::string(image.stored) : decompress(image);
  if (bytes && image.kind == ImageKind::Ptx) bytes->resize(std::strlen(bytes->c_str()));
  return bytes;
}

const Image* bestImage(std::span<const Image> images, ImageKind kind, unsigned deviceArchitecture) {
  const auto merit = [&](const Image& image) {
    const bool fits =
        image.isSpecific ? image.architecture == deviceArchitecture : image.architecture <= deviceArchitecture;
    return fits ? 2 * int64_t{image.architecture} + (image.isSpecific ? 1 : 0) : -int64_t{image.architecture};
  };
  const Image* best = nullptr;
  for (const Image& image : images) {
    if (image.kind == kind && (best == nullptr || merit(image) > merit(*best))) best = &image;
  }
  return best;
}

Result<std::string> bestPtx(std::string_view bytes, unsigned deviceArchitecture) {
  const Result<std::vector<Image>> images = readImages(bytes);
  HEDDLE_TRY(images);
  if (const Image* best = bestImage(*images, ImageKind::Ptx, deviceArchitecture)) return imageBytes(*best);
  return Error{
      "the program's device code is machine code for a GPU, with no PTX; rebuild it with `heddle cc`, or with "
      "`nvcc -cudart shared -arch=compute_90` and without -rdc",
      CUDA_ERROR_NO_BINARY_FOR_GPU};
}

std::string writeFatBinary(std::span<const Image> images) {
  std::string entries;
  for (auto next = images.begin(); next != images.end();) {
    const Image& image = *next++;
    std::string nested;
    while (image.kind == ImageKind::Ptx && next != images.end() && isOwnImage(*next)) nested += entryBytes(*next++);
    entries += entryBytes(image, nested);
  }
  return recordBytes(ContainerHeader{.entriesSize = entries.size()}) + entries;
}

}  // namespace heddle::ptx
