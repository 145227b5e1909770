#include "os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace heddle::os {
namespace {

int bitsOf(Protection protection) {
  if (protection == Protection::None) return PROT_NONE;
  if (protection == Protection::ReadExecute) return PROT_READ | PROT_EXEC;
  return protection == Protection::Read ? PROT_READ : PROT_READ | PROT_WRITE;
}

void* mapPages(Placement placement, size_t bytes, Protection protection, int flags, int file, uint64_t offset) {
  if (placement.address != nullptr) flags |= placement.replaces ? MAP_FIXED : MAP_FIXED_NOREPLACE;
  void* got = mmap(placement.address, bytes, bitsOf(protection), flags, file, static_cast<off_t>(offset));
  if (got == MAP_FAILED) return nullptr;
  if (placement.address == nullptr || got == placement.address) return got;
  // Before Linux 4.17 the address is only a hint.
  munmap(got, bytes);
  return nullptr;
}

}  // namespace

size_t pageBytes() { return static_cast<size_t>(getpagesize()); }

void* mapZeros(size_t bytes, Placement placement, Protection protection) {
  return mapPages(placement, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void* mapFile(Descriptor file, uint64_t offset, size_t bytes, Placement placement) {
  return mapPages(placement, bytes, Protection::ReadWrite, MAP_SHARED, file, offset);
}

void* mapStack(size_t bytes) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK;
  void* bottom = mapPages(Placement::anywhere(), bytes, Protection::ReadWrite, kFlags, -1, 0);
  if (bottom != nullptr) protect(bottom, pageBytes(), Protection::None);
  return bottom;
}

void unmap(void* address, size_t bytes) { munmap(address, bytes); }

bool protect(void* address, size_t bytes, Protection protection) {
  return mprotect(address, bytes, bitsOf(protection)) == 0;
}

void adviseHugePages(void* address, size_t bytes, bool areWanted) {
  madvise(address, bytes, areWanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool findResidentPages(void* address, std::span<unsigned char> flags) {
  if (mincore(address, flags.size() * pageBytes(), flags.data()) != 0) return false;
  for (unsigned char& flag : flags) flag &= 1;
  return true;
}

}  // namespace heddle::os
