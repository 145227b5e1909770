// Fills, and copies of boxes, as work in a stream.
#pragma once

#include <array>

#include "api/opencl/driver.h"

namespace heddle::opencl {

/// A copy of the pattern, if it has a size that OpenCL allows and both numbers are multiples of that.
Result<std::string> fillPattern(const void* pattern, size_t patternBytes, size_t start, size_t bytes);

Status fill(CUstream stream, CUdeviceptr start, size_t bytes, const std::string& pattern);

/// Bytes in a row, rows and slices.
using Region = std::array<size_t, 3>;

Result<Region> regionOf(const size_t* region);

/// Where a region lies in linear memory.
struct Box {
  /// A pitch of 0 stands for the tightest.
  static Result<Box> of(const size_t* origin, const Region& region, size_t rowPitch, size_t slicePitch);

  size_t offset;
  size_t rowPitch;
  size_t slicePitch;
  /// From its first byte to its last.
  size_t span;
};

/// The offsets must count from the same address.
bool overlap(const Box& a, const Box& b, const Region& region);

/// Each address is that of the memory that its box lies in, on the host or on a device.
Status copyBox(CUstream stream, CUdeviceptr to, const Box& toBox, CUdeviceptr from, const Box& fromBox,
               const Region& region);

inline CUdeviceptr addressOf(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace heddle::opencl
