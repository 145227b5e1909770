#include "device/code/cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "support/files.h"
#include "support/hash.h"

namespace heddle::device {
namespace {

constexpr size_t kHashBytes = 32;

struct StoredFile {
  std::filesystem::file_time_type used;
  uint64_t bytes;
  std::filesystem::path path;
};

}  // namespace

std::optional<std::filesystem::path> CacheFolder::find(const std::string& key) const {
  std::filesystem::path file = fileOf(key);
  const auto bytes = readFile(file);
  if (!bytes || bytes->size() < kHashBytes) return std::nullopt;
  if (!bytes->ends_with(hashOf({key, std::string_view(*bytes).substr(0, bytes->size() - kHashBytes)})))
    return std::nullopt;
  utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
  return file;
}

void CacheFolder::store(const std::string& key, std::string bytes) {
  bytes += hashOf({key, bytes});
  if (bytes.size() > limitBytes_) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  std::ignore = replaceFile(fileOf(key), bytes);
  // Listing the folder is slow, so a process does it for its first entry and then now and again.
  if ((bytesUntilEviction_ -= static_cast<int64_t>(bytes.size())) >= 0) return;
  bytesUntilEviction_ = static_cast<int64_t>(limitBytes_ / 16);
  evict();
}

void CacheFolder::evict() const {
  std::vector<StoredFile> files;
  std::error_code error, gone;
  for (std::filesystem::directory_iterator next(folder_, error), end; !error && next != end; next.increment(error)) {
    const uint64_t bytes = next->file_size(gone);
    if (!gone) files.push_back({next->last_write_time(gone), bytes, next->path()});
  }
  std::ranges::sort(files, std::greater(), &StoredFile::used);
  uint64_t kept = 0;
  for (const StoredFile& file : files) {
    if ((kept += file.bytes) > limitBytes_) std::filesystem::remove(file.path, gone);
  }
}

}  // namespace heddle::device
