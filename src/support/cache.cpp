#include "support/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <charconv>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "os/files.h"
#include "os/this_process.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/immortal.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChecksumBytes = 32;
constexpr uint64_t kDefaultLimitBytes = uint64_t{512} << 20;
constexpr std::chrono::minutes kStillInUse(1);

Result<uint64_t> limitFromEnvironment() {
  const std::string text = os::variable("HEDDLE_CACHE_SIZE");
  if (text.empty()) return kDefaultLimitBytes;
  uint64_t number = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const size_t power = *unit == '\0' ? 0 : std::string_view("?KMG").find(static_cast<char>(std::toupper(*unit)), 1);
  const bool isWellFormed = error == std::errc() && power != std::string_view::npos && (power == 0 || unit[1] == '\0');
  if (isWellFormed && number <= UINT64_MAX >> (10 * power)) return number << (10 * power);
  return Error{fmt::format("HEDDLE_CACHE_SIZE is '{}', but must be a size such as 500M or 2G", text)};
}

/// How much this process may add to each folder before it trims that again.
struct Allowances {
  std::mutex mutex;
  std::map<fs::path, uint64_t> bytes;
};

}  // namespace

fs::path cacheRoot() {
  if (std::string own = os::variable("HEDDLE_CACHE_DIR"); !own.empty()) return own;
  if (const std::string cache = os::variable("XDG_CACHE_HOME"); !cache.empty()) return fs::path(cache) / "heddle";
  const std::string home = os::variable("HOME");
  return fs::path(home.empty() ? "/nonexistent" : home) / ".cache/heddle";
}

Result<CacheFolder> CacheFolder::open(std::string_view name) {
  assert(std::ranges::count(kCacheFolders, name) == 1);
  HEDDLE_LET(limit, limitFromEnvironment());
  std::error_code ignored;
  return CacheFolder(fs::absolute(cacheRoot() / name, ignored), limit);
}

CacheFolder::CacheFolder(fs::path folder, uint64_t limitBytes) : folder_(std::move(folder)), limitBytes_(limitBytes) {}

void CacheFolder::store(const std::string& name, std::string bytes) const {
  bytes += hashOf({name, bytes});
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  std::ignore = replaceFile(folder_ / name, bytes);
  noteGrowth(bytes.size());
}

std::optional<std::string> CacheFolder::read(const std::string& name) const {
  Result<std::string> bytes = readFile(folder_ / name);
  if (!bytes || bytes->size() < kChecksumBytes) return std::nullopt;
  const size_t size = bytes->size() - kChecksumBytes;
  if (!bytes->ends_with(hashOf({name, std::string_view(*bytes).substr(0, size)}))) return std::nullopt;
  os::markUsed(folder_ / name);
  bytes->resize(size);
  return std::move(*bytes);
}

std::optional<fs::path> CacheFolder::find(const std::string& name) const {
  return read(name) ? std::optional(folder_ / name) : std::nullopt;
}

std::optional<fs::path> CacheFolder::draft() const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  return os::createUniqueFile(folder_ / "draft-");
}

std::optional<fs::path> CacheFolder::publish(const fs::path& draft, const std::string& name) const {
  std::error_code failure;
  os::markUsed(draft);
  fs::rename(draft, folder_ / name, failure);
  if (failure) {
    fs::remove(draft, failure);
    return std::nullopt;
  }
  noteGrowth(fs::file_size(folder_ / name, failure));
  return folder_ / name;
}

std::optional<fs::path> CacheFolder::findPublished(const std::string& name) const {
  os::markUsed(folder_ / name);
  return os::canRead(folder_ / name) ? std::optional(folder_ / name) : std::nullopt;
}

/// Listing the folder is slow, so a process does it for its first entry and then now and again.
void CacheFolder::noteGrowth(uint64_t bytes) const {
  {
    auto& allowances = immortal<Allowances>();
    const std::lock_guard lock(allowances.mutex);
    uint64_t& left = allowances.bytes[folder_];
    if (bytes < left) return void(left -= bytes);
    left = limitBytes_ / 16;
  }
  trim();
}

uint64_t CacheFolder::trim() const {
  std::vector<std::pair<os::FileFacts, fs::path>> entries;
  uint64_t total = 0;
  std::error_code failure;
  for (fs::directory_iterator entry(folder_, failure), end; !failure && entry != end; entry.increment(failure)) {
    const std::optional<os::FileFacts> facts = os::factsOf(entry->path());
    if (facts) total += entries.emplace_back(*facts, entry->path()).first.bytes;
  }
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first.used; });
  const auto recently = std::chrono::system_clock::now() - kStillInUse;
  for (const auto& [facts, path] : entries) {
    if (total <= limitBytes_ || facts.used > recently) break;
    if (fs::remove(path, failure)) total -= facts.bytes;
  }
  return total;
}

}  // namespace heddle
