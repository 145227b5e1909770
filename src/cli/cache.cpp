#include "support/cache.h"

#include <fmt/core.h>

#include <set>

#include "cli/command_line.h"

namespace heddle::cli {

ExitStatus cacheCommand(const Words& words) {
  CommandLine commandLine("cache [options]", "Trim each folder of the cache to HEDDLE_CACHE_SIZE, and list them.",
                          "Deleting the cache is always safe.\n\nExample:\n  HEDDLE_CACHE_SIZE=50M heddle cache");
  HEDDLE_LET(rest, commandLine.parse(words));
  if (!rest) return 0;
  if (!rest->empty()) return Error{"`heddle cache` does not take " + rest->front()};
  // HEDDLE_CACHE_DIR may hold other things too.
  for (const char* name : kCacheFolders) {
    HEDDLE_LET(folder, CacheFolder::open(name));
    fmt::print("{:8.1f} MiB  {}\n", static_cast<double>(folder.trim()) / (1 << 20), (cacheRoot() / name).string());
  }
  return 0;
}

}  // namespace heddle::cli
