#include "os/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

namespace heddle::os {

Descriptor createMemoryFile(const char* label, uint64_t bytes) {
  const int file = memfd_create(label, MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) == 0) return file;
  close(file);
  return -1;
}

Descriptor openFileOfProcess(int32_t process, Descriptor theirs) {
  return open(("/proc/" + std::to_string(process) + "/fd/" + std::to_string(theirs)).c_str(), O_RDWR | O_CLOEXEC);
}

Descriptor duplicate(Descriptor file) { return fcntl(file, F_DUPFD_CLOEXEC, 0); }

void closeFile(Descriptor file) {
  if (file >= 0) close(file);
}

std::optional<OpenFile> describe(Descriptor file) {
  struct stat facts = {};
  if (fstat(file, &facts) != 0) return std::nullopt;
  return OpenFile{facts.st_ino, static_cast<uint64_t>(facts.st_size)};
}

bool writeAll(Descriptor file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

}  // namespace heddle::os
