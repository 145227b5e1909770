// The buffers of a resident block, and what its threads can reach by address.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>

#include "abi/frame.h"
#include "device/execute/environment.h"
#include "support/error.h"

namespace heddle::device {

class BlockMemory {
 public:
  /// Points `block` at buffers that are large enough for the launch.
  Status bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment, abi::Block& block);

  /// Where global memory lies for the CPU, or null.
  std::byte* global(uint64_t address, uint32_t bytes) const;
  /// See Caller::read.
  bool read(uint32_t thread, uint64_t address, std::span<std::byte> bytes) const;
  /// The generic address of the start of an abi::Transfer::window.
  uint64_t windowBase(const std::byte* window) const;
  std::string_view contents() const { return {reinterpret_cast<const char*>(storage_.get()), capacity_}; }

 private:
  const std::byte* windowByte(uint32_t thread, uint64_t address) const;

  const abi::Kernel* kernel_ = nullptr;
  const abi::Block* block_ = nullptr;
  Environment* environment_ = nullptr;
  std::unique_ptr<std::byte, decltype(&std::free)> storage_{nullptr, &std::free};
  size_t capacity_ = 0;
};

constexpr uint32_t threadsOf(abi::Extent block) { return block.x * block.y * block.z; }

}  // namespace heddle::device
