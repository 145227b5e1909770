#include "toolchain/cc/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "support/installation.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kDefaultShelfBytes = uint64_t{512} << 20;
/// An entry that was used this recently may be about to be opened by another process.
constexpr time_t kSecondsInUse = 60;

/// HEDDLE_CACHE_SIZE: a number of bytes, with K, M or G after it if wanted.
uint64_t shelfLimit() {
  const char* text = std::getenv("HEDDLE_CACHE_SIZE");
  if (text == nullptr || *text == '\0') return kDefaultShelfBytes;
  char* unit = nullptr;
  const uint64_t number = std::strtoull(text, &unit, 10);
  const size_t power = std::string_view("KMG").find(static_cast<char>(std::toupper(*unit)));
  return power == std::string_view::npos ? number : number << (10 * (power + 1));
}

}  // namespace

CacheShelf::CacheShelf(std::string_view name) {
  std::error_code ignored;
  folder_ = fs::absolute(cacheFolder() / name, ignored);
}

bool CacheShelf::use(std::string_view name) const {
  const std::array<timespec, 2> accessedNow = {{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
  utimensat(AT_FDCWD, file(name).c_str(), accessedNow.data(), 0);
  return access(file(name).c_str(), R_OK) == 0;
}

std::optional<fs::path> CacheShelf::draft() const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  std::string path = file("draft-XXXXXX");
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  close(descriptor);
  return path;
}

bool CacheShelf::publish(const fs::path& draft, std::string_view name) const {
  std::error_code failure;
  fs::rename(draft, file(name), failure);
  evict();
  return !failure;
}

void CacheShelf::evict() const {
  struct Entry {
    time_t used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code failure;
  for (fs::directory_iterator entry(folder_, failure), end; !failure && entry != end; entry.increment(failure)) {
    struct stat status{};
    if (stat(entry->path().c_str(), &status) != 0) continue;
    entries.push_back({status.st_atime, static_cast<uint64_t>(status.st_size), entry->path()});
    total += entries.back().bytes;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  const uint64_t limit = shelfLimit();
  for (const Entry& entry : entries) {
    if (total <= limit || std::time(nullptr) - entry.used < kSecondsInUse) break;
    if (fs::remove(entry.path, failure)) total -= entry.bytes;
  }
}

}  // namespace heddle::compiler
