#include "os/page_use.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "os/memory.h"

namespace heddle::os {

std::vector<bool> usedPages(const void* start, size_t bytes) {
  std::vector<uint64_t> entries((bytes + pageBytes() - 1) / pageBytes());
  const int table = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (table < 0) return {};
  const auto place = static_cast<off_t>(reinterpret_cast<uintptr_t>(start) / pageBytes() * sizeof entries[0]);
  const ssize_t count = pread(table, entries.data(), entries.size() * sizeof entries[0], place);
  close(table);
  if (count != static_cast<ssize_t>(entries.size() * sizeof entries[0])) return {};
  std::vector<bool> used(entries.size());
  for (size_t page = 0; page < entries.size(); ++page) used[page] = entries[page] >> 63 != 0;
  return used;
}

void forgetUse(void* start, size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }

}  // namespace heddle::os
