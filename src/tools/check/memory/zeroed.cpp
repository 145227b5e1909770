#include "tools/check/memory/zeroed.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "os/memory.h"

namespace heddle::check {
namespace {

constexpr size_t kLeastMappedBytes = size_t{128} << 10;

void* allocateSmall(size_t bytes) {
  constexpr size_t kLineBytes = 64;
  void* memory = std::aligned_alloc(kLineBytes, (bytes / kLineBytes + 1) * kLineBytes);
  return memory != nullptr ? std::memset(memory, 0, bytes) : nullptr;
}

void* mapZeros(size_t bytes, bool isDense) {
  void* memory = os::mapZeros(bytes);
  if (memory != nullptr) os::adviseHugePages(memory, bytes, isDense);
  return memory;
}

}  // namespace

void* allocateZeros(size_t bytes, bool isDense) {
  void* memory = bytes < kLeastMappedBytes ? allocateSmall(bytes) : mapZeros(bytes, isDense);
  if (static std::atomic<bool> hasWarned = false; memory == nullptr && !hasWarned.exchange(true)) {
    std::fputs("heddle: the checker is out of memory, and skips some checks; try a smaller input\n", stderr);
  }
  return memory;
}

void freeZeros(void* memory, size_t bytes) {
  if (memory != nullptr) bytes < kLeastMappedBytes ? std::free(memory) : os::unmap(memory, bytes);
}

}  // namespace heddle::check
