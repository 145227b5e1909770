// The buffers of a resident block, and what its threads can reach by address.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>

#include "abi/frame.h"
#include "device/execute/environment.h"
#include "support/error.h"

namespace heddle::device {

/// What a unit of the device throws to end the kernel. It never passes through generated code.
struct UnitFault {
  abi::Fault kind;
  uint64_t address;
};

/// Memory with abi::kSharedReachBytes of readable bytes at both ends.
class PaddedBuffer {
 public:
  /// Whether there was room. Its contents are lost if it grows.
  bool reserve(size_t bytes);
  std::byte* data() const;
  size_t size() const { return size_; }

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> whole_{nullptr, &std::free};
  size_t size_ = 0;
};

class BlockMemory {
 public:
  /// Points `block`, whose rank is set, at buffers that are large enough for the launch. `clusterShared` is null for a
  /// cluster of one.
  Status bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment, abi::Block& block,
              std::byte* clusterShared);

  const abi::Launch& launch() const { return *block_->launch; }
  /// Where global memory lies for the CPU, or null.
  std::byte* global(uint64_t address, uint32_t bytes) const {
    const abi::Launch& launch = *block_->launch;
    const uint64_t host = address & ~launch.deviceBit;
    const uint64_t offset = host - launch.arenaBase;
    if (offset < launch.arenaBytes && bytes <= launch.arenaBytes - offset) return reinterpret_cast<std::byte*>(host);
    return environment_->translate(address, bytes);
  }
  /// The same for global or the block's own shared memory.
  std::byte* generic(uint64_t address, uint64_t bytes) const;
  // These throw a UnitFault.
  /// In any block of the cluster.
  std::byte* shared(uint32_t address, uint32_t bytes, uint32_t alignment) const {
    const uint32_t place = address + block_->rank * abi::kClusterStride;
    const abi::Launch& launch = *block_->launch;
    if ((address & (alignment - 1)) != 0 || place >= launch.clusterWindowBytes ||
        uint64_t{place % abi::kClusterStride} + bytes > launch.sharedWindowBytes) [[unlikely]]
      fault(abi::windowBase(abi::Space::Shared) + address, alignment);
    return block_->clusterShared + place;
  }
  std::byte* globalOrFault(uint64_t address, uint32_t bytes, uint32_t alignment) const {
    std::byte* place = (address & (alignment - 1)) == 0 ? global(address, bytes) : nullptr;
    if (place == nullptr) [[unlikely]]
      fault(address, alignment);
    return place;
  }
  /// It must be aligned to its size.
  std::byte* genericOrFault(uint64_t address, uint32_t bytes) const;
  /// See Caller::read.
  bool read(uint32_t thread, uint64_t address, std::span<std::byte> bytes) const;
  /// The generic address of the start of an abi::Transfer::window.
  uint64_t windowBase(const std::byte* window) const;
  std::string_view contents() const { return {reinterpret_cast<const char*>(storage_.data()), storage_.size()}; }

 private:
  [[noreturn]] static void fault(uint64_t address, uint32_t alignment);
  const std::byte* windowByte(uint32_t thread, uint64_t address) const;

  const abi::Kernel* kernel_ = nullptr;
  const abi::Block* block_ = nullptr;
  Environment* environment_ = nullptr;
  PaddedBuffer storage_;
};

constexpr uint32_t threadsOf(abi::Extent block) { return block.x * block.y * block.z; }

}  // namespace heddle::device
