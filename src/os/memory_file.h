// Files that have no name and live in memory. Processes share them, and nothing is left when the last one ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace heddle::os {

/// The system's own number, since the driver API hands it to programs. Functions that fail give a negative one.
using Descriptor = int;

/// The label shows in listings of the process's mappings.
Descriptor createMemoryFile(const char* label, uint64_t bytes);
/// The file that another process of this user has open as `theirs`.
Descriptor openFileOfProcess(int32_t process, Descriptor theirs);
Descriptor duplicate(Descriptor file);
void closeFile(Descriptor file);

struct OpenFile {
  /// Tells the file from one that had the same descriptor before.
  uint64_t identity;
  uint64_t bytes;
};

/// Nothing if the descriptor is not open.
std::optional<OpenFile> describe(Descriptor file);

bool writeAll(Descriptor file, std::span<const std::byte> bytes);

}  // namespace heddle::os
