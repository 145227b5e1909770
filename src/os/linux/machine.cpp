#include "os/machine.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <string_view>
#include <vector>

namespace heddle::os {
namespace {

using Path = std::filesystem::path;

/// The number after `label` on the first line that starts with it. Nothing for a word such as "max", or for -1.
std::optional<uint64_t> numberIn(const Path& file, std::string_view label = "") {
  std::ifstream input(file);
  for (std::string line; std::getline(input, line);) {
    if (!line.starts_with(label)) continue;
    const size_t start = std::min(line.find_first_not_of(" \t", label.size()), line.size());
    uint64_t value = 0;
    if (std::from_chars(line.data() + start, line.data() + line.size(), value).ec == std::errc()) return value;
    break;
  }
  return std::nullopt;
}

/// The folders of the process's control groups and of their ancestors, in both versions of the hierarchy.
std::vector<Path> controlGroups(const Path& root, const std::string& controller) {
  std::vector<Path> folders;
  std::ifstream input(root / "proc/self/cgroup");
  for (std::string line; std::getline(input, line);) {
    const size_t first = line.find(':'), second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string names = line.substr(first + 1, second - first - 1);
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / names);
    for (const Path& part : Path(line.substr(second + 1)).relative_path()) folders.push_back(folders.back() / part);
  }
  return folders;
}

std::optional<uint64_t> coresOfGroup(const Path& group) {
  uint64_t quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    quota = numberIn(group / "cpu.cfs_quota_us").value_or(0);
    period = numberIn(group / "cpu.cfs_period_us").value_or(0);
  }
  if (quota == 0 || period == 0) return std::nullopt;
  return (quota + period - 1) / period;
}

struct MemoryFiles {
  const char *limit, *usage, *inactiveCache, *activeCache;
};

constexpr MemoryFiles kMemoryFiles[] = {
    {"memory.max", "memory.current", "inactive_file ", "active_file "},
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ", "total_active_file "},
};

uint64_t bytesLeftInGroup(const Path& group, const MemoryFiles& files) {
  constexpr uint64_t kNoLimit = uint64_t{1} << 62;
  const uint64_t limit = numberIn(group / files.limit).value_or(kNoLimit);
  if (limit >= kNoLimit) return UINT64_MAX;
  // The usage counts cached files, which the system drops before it kills anything.
  const uint64_t room = limit + numberIn(group / "memory.stat", files.inactiveCache).value_or(0) +
                        numberIn(group / "memory.stat", files.activeCache).value_or(0);
  return room - std::min(room, numberIn(group / files.usage).value_or(0));
}

uint32_t coresOfProcess(pid_t process, const Path& root) {
  cpu_set_t allowed;
  uint64_t count = sched_getaffinity(process, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  for (const Path& group : controlGroups(root, "cpu")) count = std::min(count, coresOfGroup(group).value_or(count));
  return static_cast<uint32_t>(count);
}

/// Slurm's list, such as "4(x2),3", begins with the most that a node has.
uint32_t ranksOnMachine() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "LOCAL_WORLD_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
    const char* text = std::getenv(name);
    uint32_t ranks = 0;
    if (text != nullptr) std::from_chars(text, text + std::strlen(text), ranks);
    if (ranks != 0) return ranks;
  }
  return 1;
}

}  // namespace

uint32_t cores(const Path& root) { return coresOfProcess(0, root); }

uint32_t coresOfRank() {
  const uint32_t own = cores(), ranks = ranksOnMachine();
  // The launcher may have bound this rank to its share already. The first process shows what all of them have.
  return ranks == 1 ? own : std::clamp(std::max(own, coresOfProcess(1, "/")) / ranks, 1U, own);
}

uint64_t availableBytes(const Path& root) {
  const auto kibibytes = numberIn(root / "proc/meminfo", "MemAvailable:");
  uint64_t bytes =
      kibibytes ? (*kibibytes + numberIn(root / "proc/meminfo", "SwapFree:").value_or(0)) << 10 : INT64_MAX;
  for (const Path& group : controlGroups(root, "memory")) {
    for (const MemoryFiles& files : kMemoryFiles) bytes = std::min(bytes, bytesLeftInGroup(group, files));
  }
  return bytes;
}

uint64_t addressSpaceLeft() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  const uint64_t used = numberIn("/proc/self/status", "VmSize:").value_or(0) << 10;
  return limit.rlim_cur - std::min<uint64_t>(used, limit.rlim_cur);
}

uint64_t cacheBytes() {
  for (const char* level : {"index3/size", "index2/size"}) {
    if (const auto kibibytes = numberIn(Path("/sys/devices/system/cpu/cpu0/cache") / level)) return *kibibytes << 10;
  }
  return uint64_t{16} << 20;
}

std::string cpuIdentity() {
  constexpr std::string_view kLabels[] = {"vendor_id", "cpu family", "model", "flags", "Features", "CPU "};
  std::string identity;
  std::ifstream input("/proc/cpuinfo");
  for (std::string line; std::getline(input, line) && !line.empty();) {
    if (std::ranges::any_of(kLabels, [&](std::string_view label) { return line.starts_with(label); })) identity += line;
  }
  return identity;
}

uint32_t threadsInProcess() { return numberIn("/proc/self/status", "Threads:").value_or(UINT32_MAX); }

}  // namespace heddle::os
