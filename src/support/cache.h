// The cache on disk. Any number of processes use it at once, and whatever goes wrong with it is only a miss.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"

namespace heddle {

/// $HEDDLE_CACHE_DIR, or heddle's folder in the user's cache. It may not exist, or be read-only.
std::filesystem::path cacheRoot();

inline constexpr std::array kCacheFolders = {"headers", "kernels", "opencl", "programs", "registers", "sources"};

/// The files of one kind. They appear whole, by renaming. Past its limit, the folder loses those that were used longest
/// ago, though none that was used in the last minute: another process may be about to open that.
class CacheFolder {
 public:
  /// One of kCacheFolders, with HEDDLE_CACHE_SIZE as its limit. Fails if that is no size.
  static Result<CacheFolder> open(std::string_view name);
  CacheFolder(std::filesystem::path folder, uint64_t limitBytes);

  /// Adds a checksum after the bytes, where a loader of programs ignores it.
  void store(const std::string& name, std::string bytes) const;
  /// The bytes or the file of an entry that `store` made, if it is there and whole. It then counts as just used.
  std::optional<std::string> read(const std::string& name) const;
  std::optional<std::filesystem::path> find(const std::string& name) const;

  /// For an entry that another program writes: a new path to make it on, or nothing if the cache cannot be written.
  std::optional<std::filesystem::path> draft() const;
  /// Makes the draft the entry, or else removes it. It gets no checksum, so its reader must notice damage.
  std::optional<std::filesystem::path> publish(const std::filesystem::path& draft, const std::string& name) const;
  std::optional<std::filesystem::path> findPublished(const std::string& name) const;

  /// Enforces the limit now, and gives the bytes that are left.
  uint64_t trim() const;

 private:
  void noteGrowth(uint64_t bytes) const;

  std::filesystem::path folder_;
  uint64_t limitBytes_;
};

}  // namespace heddle
