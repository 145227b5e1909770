// The compiler's folders in the cache. Entries appear whole, by renaming, and a cache that fails costs only time.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace heddle::compiler {

class CacheShelf {
 public:
  /// A folder of this name in the cache.
  explicit CacheShelf(std::string_view name);

  std::filesystem::path file(std::string_view name) const { return folder_ / name; }

  /// Whether the entry exists. If so it counts as just used.
  bool use(std::string_view name) const;

  /// A path of this process's own on which to make an entry, or nothing if the cache cannot be written.
  std::optional<std::filesystem::path> draft() const;

  /// Makes the draft the entry, and removes the entries longest unused while the folder is over its limit.
  bool publish(const std::filesystem::path& draft, std::string_view name) const;

 private:
  void evict() const;

  std::filesystem::path folder_;
};

}  // namespace heddle::compiler
