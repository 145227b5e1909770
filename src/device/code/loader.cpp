#include "device/code/loader.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <span>
#include <vector>

#include "abi/image.h"
#include "abi/result.h"
#include "device/memory/access_fault.h"
#include "device/memory/address.h"
#include "device/observe/debugger.h"
#include "os/library.h"
#include "os/memory.h"
#include "os/this_process.h"

namespace heddle::device {
namespace {

struct LoadedCode {
  std::mutex mutex;
  std::vector<std::span<std::byte>> pages;

  static LoadedCode& get() {
    static auto* const all = new LoadedCode;
    return *all;
  }

  void protect(os::Protection protection) {
    const std::lock_guard lock(mutex);
    for (const std::span<std::byte> code : pages) os::protect(code.data(), code.size(), protection);
  }
};

template <class Value>
Value takeFrom(std::string_view& bytes) {
  Value value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

void tellPerf(const std::byte* code, size_t bytes, const std::string& name) {
  static const bool isWanted = os::variable("HEDDLE_PERF_MAP") == "1";
  if (!isWanted) return;
  std::ofstream(fmt::format("/tmp/perf-{}.map", os::processId()), std::ios::app)
      << fmt::format("{:x} {:x} {}\n", DeviceAddress(code).value(), bytes, name);
}

}  // namespace

WithdrawnCode::WithdrawnCode() {
  RunningBlock::setCodeWithdrawn(true);
  LoadedCode::get().protect(os::Protection::Read);
}

WithdrawnCode::~WithdrawnCode() {
  LoadedCode::get().protect(os::Protection::ReadExecute);
  RunningBlock::setCodeWithdrawn(false);
}

std::byte* Loader::take(size_t bytes) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  bytes = roundUp(bytes, os::pageBytes());
  const std::lock_guard lock(mutex_);
  if (bytes > left_) {
    auto* chunk = static_cast<std::byte*>(os::mapZeros(std::max(bytes, kChunkBytes)));
    if (chunk == nullptr || bytes >= kChunkBytes) return chunk;
    next_ = chunk;
    left_ = kChunkBytes;
  }
  left_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

Result<CompiledKernel> Loader::load(std::string_view image, const std::string& name) {
  const auto header = takeFrom<abi::ImageHeader>(image);
  const char* imports = image.data() + header.fixups * sizeof(abi::Fixup);
  std::byte* contents = take(header.contentBytes);
  if (contents == nullptr) return failure(CUDA_ERROR_OUT_OF_MEMORY, "there is no memory left for a kernel's code");
  std::memcpy(contents, imports + header.importBytes, header.contentBytes);
  for (uint32_t count = 0; count < header.fixups; ++count) {
    const auto fixup = takeFrom<abi::Fixup>(image);
    const void* target = fixup.import == abi::Fixup::kContents ? contents : os::findHelper(imports + fixup.import);
    if (target == nullptr) {
      return failure(
          CUDA_ERROR_OPERATING_SYSTEM,
          fmt::format("a kernel's code calls {}, which this system's libraries lack", imports + fixup.import));
    }
    uint64_t word = 0;
    std::memcpy(&word, contents + fixup.offset, sizeof word);
    word += DeviceAddress(target).value();
    std::memcpy(contents + fixup.offset, &word, sizeof word);
  }
  __builtin___clear_cache(reinterpret_cast<char*>(contents), reinterpret_cast<char*>(contents + header.codeBytes));
  if (!os::protect(contents, roundUp(header.codeBytes, os::pageBytes()), os::Protection::ReadExecute))
    return failure(CUDA_ERROR_OPERATING_SYSTEM, "the system does not let this process run code that it has made");
  {
    const std::lock_guard lock(LoadedCode::get().mutex);
    LoadedCode::get().pages.emplace_back(contents, roundUp(header.codeBytes, os::pageBytes()));
  }
  if (header.objectFile != abi::ImageHeader::kAbsent)
    showToDebugger({contents + header.objectFile, contents + header.contentBytes});
  tellPerf(contents, header.codeBytes, name);
  return CompiledKernel{reinterpret_cast<const abi::Kernel*>(contents + header.kernel),
                        header.probes != abi::ImageHeader::kAbsent
                            ? reinterpret_cast<const abi::ProbeTable*>(contents + header.probes)
                            : nullptr};
}

}  // namespace heddle::device
