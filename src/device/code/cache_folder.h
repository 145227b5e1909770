// A folder of shared objects that many processes use at once. Whatever goes wrong with it is only a miss.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace heddle::device {

/// Each file ends with a hash of the rest, which the loader ignores.
class CacheFolder {
 public:
  CacheFolder(std::filesystem::path folder, uint64_t limitBytes)
      : folder_(std::move(folder)), limitBytes_(limitBytes) {}

  /// The entry's file, if it is there and whole. It then counts as just used.
  std::optional<std::filesystem::path> find(const std::string& key) const;
  /// Removes the entries that were used longest ago, where the folder has grown past its limit.
  void store(const std::string& key, std::string bytes);

 private:
  std::filesystem::path fileOf(const std::string& key) const { return folder_ / (key + ".so"); }
  void evict() const;

  std::filesystem::path folder_;
  uint64_t limitBytes_;
  std::atomic<int64_t> bytesUntilEviction_ = 0;
};

}  // namespace heddle::device
