#include "api/opencl/transfer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "api/opencl/features.h"

namespace heddle::opencl {
namespace {

constexpr size_t kWidestMemset = 4;

/// The shortest pattern that gives the same bytes.
std::string_view period(std::string_view pattern) {
  while (pattern.size() > 1 && pattern.ends_with(pattern.substr(0, pattern.size() / 2))) {
    pattern.remove_suffix(pattern.size() / 2);
  }
  return pattern;
}

Status fillWords(CUstream stream, CUdeviceptr start, size_t bytes, std::string_view pattern) {
  uint32_t value = 0;
  std::memcpy(&value, pattern.data(), pattern.size());
  if (pattern.size() == 1) return DRIVER(cuMemsetD8Async, start, value, bytes, stream);
  if (pattern.size() == 2) return DRIVER(cuMemsetD16Async, start, value, bytes / 2, stream);
  return DRIVER(cuMemsetD32Async, start, value, bytes / 4, stream);
}

size_t rowStart(const Box& box, const Region& region, size_t row) {
  return box.offset + row / region[1] * box.slicePitch + row % region[1] * box.rowPitch;
}

}  // namespace

Result<std::string> fillPattern(const void* pattern, size_t patternBytes, size_t start, size_t bytes) {
  if (pattern == nullptr) return invalidValue("the pattern is null");
  if (!std::has_single_bit(patternBytes) || patternBytes > kBufferAlignment) {
    return invalidValue("the size of a pattern is a power of two from 1 to 128");
  }
  if (start % patternBytes != 0 || bytes % patternBytes != 0) {
    return invalidValue("the start and the size must be multiples of the size of the pattern");
  }
  return std::string(period({static_cast<const char*>(pattern), patternBytes}));
}

Status fill(CUstream stream, CUdeviceptr start, size_t bytes, const std::string& pattern) {
  if (bytes == 0) return {};
  if (pattern.size() <= kWidestMemset) return fillWords(stream, start, bytes, pattern);
  // The first repeat is written by words, and each copy then doubles what is done.
  for (size_t at = 0; at < pattern.size(); at += kWidestMemset) {
    HEDDLE_TRY(fillWords(stream, start + at, kWidestMemset, std::string_view(pattern).substr(at, kWidestMemset)));
  }
  for (size_t done = pattern.size(); done < bytes; done *= 2) {
    HEDDLE_TRY(DRIVER(cuMemcpyAsync, start + done, start, std::min(done, bytes - done), stream));
  }
  return {};
}

Result<Region> regionOf(const size_t* region) {
  if (region == nullptr || region[0] == 0 || region[1] == 0 || region[2] == 0) {
    return invalidValue("the region is null, or one of its sizes is 0");
  }
  return Region{region[0], region[1], region[2]};
}

Result<Box> Box::of(const size_t* origin, const Region& region, size_t rowPitch, size_t slicePitch) {
  if (origin == nullptr) return invalidValue("an origin is null");
  bool overflows = false;
  const auto multiplyAdd = [&](size_t count, size_t pitch, size_t sum) {
    overflows |= __builtin_mul_overflow(count, pitch, &count) || __builtin_add_overflow(count, sum, &sum);
    return sum;
  };
  if (rowPitch == 0) rowPitch = region[0];
  const size_t tightestSlice = multiplyAdd(region[1], rowPitch, 0);
  if (slicePitch == 0) slicePitch = tightestSlice;
  if (rowPitch < region[0] || slicePitch < tightestSlice) return invalidValue("a pitch is too small for the region");
  const Box box{.offset = multiplyAdd(origin[2], slicePitch, multiplyAdd(origin[1], rowPitch, origin[0])),
                .rowPitch = rowPitch,
                .slicePitch = slicePitch,
                .span = multiplyAdd(region[2] - 1, slicePitch, multiplyAdd(region[1] - 1, rowPitch, region[0]))};
  if (overflows) return invalidValue("the region runs past the end of all memory");
  return box;
}

bool overlap(const Box& a, const Box& b, const Region& region) {
  if (a.offset >= b.offset + b.span || b.offset >= a.offset + a.span) return false;
  const size_t rows = region[1] * region[2];
  for (size_t inA = 0, inB = 0; inA < rows && inB < rows;) {
    const size_t startA = rowStart(a, region, inA);
    const size_t startB = rowStart(b, region, inB);
    if (std::max(startA, startB) - std::min(startA, startB) < region[0]) return true;
    ++(startA < startB ? inA : inB);
  }
  return false;
}

// By slices, because the driver's slice pitch is a number of rows.
Status copyBox(CUstream stream, CUdeviceptr to, const Box& toBox, CUdeviceptr from, const Box& fromBox,
               const Region& region) {
  for (size_t slice = 0; slice < region[2]; ++slice) {
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .srcDevice = from + fromBox.offset + slice * fromBox.slicePitch,
                                .srcPitch = fromBox.rowPitch,
                                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .dstDevice = to + toBox.offset + slice * toBox.slicePitch,
                                .dstPitch = toBox.rowPitch,
                                .WidthInBytes = region[0],
                                .Height = region[1]};
    HEDDLE_TRY(DRIVER(cuMemcpy2DAsync_v2, &copy, stream));
  }
  return {};
}

}  // namespace heddle::opencl
