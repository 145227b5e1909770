#include "device/execute/block_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "abi/result.h"
#include "abi/tiles.h"

#include "abi/jit.h"

namespace heddle::device {
namespace {

constexpr size_t kBufferAlignment = 64;

constexpr size_t paddedTo(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

bool PaddedBuffer::reserve(size_t bytes) {
  if (bytes <= size_) return true;
  whole_.reset(static_cast<std::byte*>(std::aligned_alloc(kBufferAlignment, bytes + 2 * abi::kSharedReachBytes)));
  size_ = whole_ ? bytes : 0;
  return whole_ != nullptr;
}

std::byte* PaddedBuffer::data() const { return whole_ ? whole_.get() + abi::kSharedReachBytes : nullptr; }

Status BlockMemory::bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment,
                         abi::Block& block, std::byte* clusterShared) {
  kernel_ = &kernel;
  block_ = &block;
  environment_ = &environment;

  const size_t lanes = paddedTo(std::max(kernel.lanes, threadsOf(launch.block)), abi::kWarpSize);
  const uint32_t localBytes = kernel.localBytes + (kernel.recurses != 0 ? launch.stackBytes : 0);
  const size_t tiles = clusterShared != nullptr ? 0 : paddedTo(launch.sharedWindowBytes, kBufferAlignment);
  const size_t tileWords = kernel.tileWords != 0 ? abi::kTransientWords + lanes / abi::kWarpSize * kernel.tileWords : 0;
  const size_t saved = tiles + tileWords * abi::kTileWordBytes;
  const size_t exchange = saved + paddedTo(kernel.savedBytes, kBufferAlignment);
  const size_t local = exchange + lanes * kernel.exchangeWords * sizeof(uint64_t);
  const size_t bytes = paddedTo(local + lanes * localBytes, kBufferAlignment);
  if (!storage_.reserve(bytes))
    return failure(CUDA_ERROR_OUT_OF_MEMORY,
                   fmt::format("there is no room for the {} bytes that a block needs", bytes));
  if (clusterShared == nullptr) clusterShared = storage_.data();
  block = {.launch = &launch,
           .localBytes = localBytes,
           .shared = clusterShared + size_t{block.rank} * abi::kClusterStride,
           .clusterShared = clusterShared,
           .tiles = reinterpret_cast<uint32_t*>(storage_.data() + tiles),
           .rank = block.rank,
           .local = storage_.data() + local,
           .saved = storage_.data() + saved,
           .exchange = reinterpret_cast<uint64_t*>(storage_.data() + exchange)};
  return {};
}

void BlockMemory::fault(uint64_t address, uint32_t alignment) {
  throw UnitFault{address % alignment != 0 ? abi::Fault::Misaligned : abi::Fault::IllegalAddress, address};
}

std::byte* BlockMemory::generic(uint64_t address, uint64_t bytes) const {
  const uint64_t offset = address - abi::windowBase(abi::Space::Shared);
  if (offset <= UINT32_MAX)
    return offset + bytes <= block_->launch->sharedWindowBytes ? block_->shared + offset : nullptr;
  return bytes <= UINT32_MAX ? global(address, bytes) : nullptr;
}

std::byte* BlockMemory::genericOrFault(uint64_t address, uint32_t bytes) const {
  return address - abi::windowBase(abi::Space::Shared) <= UINT32_MAX ? shared(address, bytes, bytes)
                                                                     : globalOrFault(address, bytes, bytes);
}

const std::byte* BlockMemory::windowByte(uint32_t thread, uint64_t address) const {
  const abi::Launch& launch = *block_->launch;
  const uint32_t offset = address;
  const auto isIn = [&](abi::Space space, uint32_t bytes) { return address - abi::windowBase(space) < bytes; };
  if (isIn(abi::Space::Shared, launch.sharedWindowBytes)) return block_->shared + offset;
  if (isIn(abi::Space::Parameter, kernel_->parameterBytes)) return launch.parameters + offset;
  if (!isIn(abi::Space::Local, block_->localBytes)) return nullptr;
  if (kernel_->form == abi::Form::Threads) return block_->local + size_t{thread} * block_->localBytes + offset;
  const uint32_t lane = thread % abi::kWarpSize;
  return block_->local + size_t{thread - lane} * block_->localBytes + abi::interleavedOffset(offset, lane);
}

bool BlockMemory::read(uint32_t thread, uint64_t address, std::span<std::byte> bytes) const {
  if (windowByte(thread, address) == nullptr) {
    const std::byte* source = global(address, bytes.size());
    if (source != nullptr) std::memcpy(bytes.data(), source, bytes.size());
    return source != nullptr;
  }
  for (std::byte& byte : bytes) {
    const std::byte* source = windowByte(thread, address++);
    if (source == nullptr) return false;
    byte = *source;
  }
  return true;
}

uint64_t BlockMemory::windowBase(const std::byte* window) const {
  if (window == nullptr) return 0;
  if (window == block_->shared || window == block_->clusterShared) return abi::windowBase(abi::Space::Shared);
  return abi::windowBase(window == block_->launch->parameters ? abi::Space::Parameter : abi::Space::Local);
}

}  // namespace heddle::device
