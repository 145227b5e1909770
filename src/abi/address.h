// The address spaces of a kernel.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr uint32_t kWarpSize = 32;

/// Generic, Global and Constant addresses have 64 bits, and are the pointers that the host API hands out.
/// The others are 32-bit offsets into the block's shared memory, the thread's local memory and the launch's parameters.
enum class Space : uint8_t { Generic, Global, Constant, Shared, Local, Parameter };

constexpr bool isWindowed(Space space) {
  return space == Space::Shared || space == Space::Local || space == Space::Parameter;
}

/// The generic address of offset 0 of a windowed space. Each window spans 2^32 bytes.
constexpr uint64_t windowBase(Space space) { return 0x0f00'0000'0000 + (static_cast<uint64_t>(space) << 32); }

/// A function's address is this, with a hash of its name in kFunctionBits.
inline constexpr uint64_t kFunctionBase = 0x0e00'0000'0000;
inline constexpr uint64_t kFunctionBits = 0x7fff'00ff'ffff'fff0;

/// Shared variables start at this offset, as on an H100, and as many spare bytes follow the last one. Small overruns
/// thus pass as they do on hardware, and a warp's idle lanes seldom fail a bounds test.
inline constexpr uint32_t kSharedMargin = 1024;

/// The size of the shared window. `staticBytes` runs from the first variable to where dynamic shared memory starts.
constexpr uint32_t sharedWindowBytes(uint32_t staticBytes, uint32_t dynamicBytes) {
  return (kSharedMargin + staticBytes + dynamicBytes + kSharedMargin + 63) & ~63U;
}

/// The shared windows of a cluster's blocks lie this far apart, by rank. So an address in another block's differs from
/// one in the own by a multiple of it, and may be negative.
inline constexpr uint32_t kClusterStride = 256 << 10;

/// The warp tier interleaves local memory word by word. This is where byte `offset` of `lane` lies in its warp's share.
constexpr uint64_t interleavedOffset(uint32_t offset, uint32_t lane) {
  return uint64_t{offset & ~3U} * kWarpSize + lane * 4 + (offset & 3);
}

}  // namespace heddle::abi
