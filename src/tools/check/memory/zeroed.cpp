#include "tools/check/memory/zeroed.h"

#include <cstdlib>
#include <cstring>

#include "os/memory.h"
#include "tools/findings/log.h"

namespace heddle::check {
namespace {

constexpr size_t kLeastMappedBytes = size_t{128} << 10;

findings::Log* shortages = nullptr;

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

void tellShortagesTo(findings::Log& log) { shortages = &log; }

void* allocateZeros(size_t bytes, bool isDense) {
  void* memory = bytes < kLeastMappedBytes ? allocateSmall(bytes) : mapZeros(bytes, isDense);
  if (memory == nullptr && shortages != nullptr)
    shortages->giveUp("the checker ran out of memory, and left an allocation unchecked; try a smaller input");
  return memory;
}

void freeZeros(void* memory, size_t bytes) {
  if (memory != nullptr) bytes < kLeastMappedBytes ? std::free(memory) : os::unmap(memory, bytes);
}

}  // namespace heddle::check
