// The C library's heap, as the program uses it.
#pragma once

#include <cstddef>
#include <optional>

namespace heddle::os {

/// `caller` is the return address of the call that frees the block.
using FreeWatcher = void(const void* block, size_t bytes, const void* caller);

/// Has `watcher` told of each block that the files which are loaded now free or move. It must be the same each time.
/// Nothing is told in a program that has an allocator of its own.
void watchFrees(FreeWatcher* watcher);

/// The room in the block that starts at `start`, if that is surely less than `bytes`. The first `bytes` may be invalid.
/// It knows the large blocks, and the others that the first thread has allocated.
std::optional<size_t> roomIfLess(const void* start, size_t bytes);

}  // namespace heddle::os
