#include "device/execute/whereabouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "device/code/module.h"
#include "device/execute/block_loop.h"
#include "device/execute/block_runner.h"
#include "os/files.h"
#include "os/threads.h"

namespace heddle::device {
namespace {

constinit SpinLock listLock;
constinit ListedLoop* listedLoops = nullptr;

class SiteRecorder final : public BlockObserverOf<SiteRecorder> {
 public:
  explicit SiteRecorder(std::atomic<uint32_t>& latest) : latest_(latest) {}
  void onProbe(const abi::Probe& probe) { latest_.store(probe.site, std::memory_order_relaxed); }

 private:
  std::atomic<uint32_t>& latest_;
};

/// A block that runs again and again on a thread of its own, until the process ends.
struct Replay {
  BlockRunner runner;
  abi::Extent index;
  std::atomic<uint32_t> site = abi::kNoIndex;

  static void* run(void* self) {
    Replay& replay = *static_cast<Replay*>(self);
    for (Outcome outcome = Outcome::Done; outcome == Outcome::Done || outcome == Outcome::Parked;)
      outcome = outcome == Outcome::Done ? replay.runner.run(replay.index, 1) : replay.runner.resume();
    return nullptr;
  }
};

/// The line of the program's own at which the replay is found most often. Empty without line tables.
std::string commonestLine(const Replay& replay, const abi::ProbeTable& probes) {
  constexpr int kLooks = 200;
  std::map<std::string, int> counts;
  for (int look = 0; look < kLooks; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const uint32_t site = replay.site;
    if (site == abi::kNoIndex || probes.sites[site].place == abi::kNoIndex) continue;
    const abi::SourcePlace* place = &probes.places[probes.sites[site].place];
    while (place->caller != abi::kNoIndex && std::string_view(place->file).find("/include/") != std::string_view::npos)
      place = &probes.places[place->caller];
    if (place->line != 0)
      ++counts[fmt::format("{}:{}", std::filesystem::path(place->file).filename().string(), place->line)];
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most != counts.end() ? most->first : "";
}

}  // namespace

ListedLoop::ListedLoop(const BlockLoop& loop) : loop_(loop) {
  const std::lock_guard lock(listLock);
  next_ = std::exchange(listedLoops, this);
}

ListedLoop::~ListedLoop() {
  const std::lock_guard lock(listLock);
  ListedLoop** link = &listedLoops;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

void BlockLoop::tellPlace() const {
  const BlockRunner* running = running_.load(std::memory_order_relaxed);
  const abi::Launch& launch = task_.launch_;
  const abi::Extent block = running != nullptr ? running->firstBlock() : abi::Extent{0, 0, 0};
  os::writeToStandardError(fmt::format("heddle: kernel `{}` was still running, in block ({},{},{}) of ({},{},{})\n",
                                       task_.function_.displayName(), block.x, block.y, block.z, launch.grid.x,
                                       launch.grid.y, launch.grid.z));
  Version& probed =
      task_.function_.versionFor({.grid = launch.grid, .block = launch.block}, abi::kProbeFlow | abi::kProbeAccesses);
  const Result<const CompiledKernel*> compiled = probed.codeFor(task_.workload());
  auto* replay =
      new Replay{.index = {block.x / launch.cluster.x, block.y / launch.cluster.y, block.z / launch.cluster.z}};
  if (!compiled || !replay->runner.bind(*(*compiled)->code, launch, task_)) return delete replay;
  replay->runner.setObservers([&] { return new SiteRecorder(replay->site); });
  if (!os::startThread(Replay::run, replay, size_t{16} << 20)) return delete replay;
  if (const std::string line = commonestLine(*replay, *(*compiled)->probes); !line.empty())
    os::writeToStandardError(fmt::format("heddle: that block spends its time at {}\n", line));
}

void tellWhereabouts() {
  listLock.lock();
  const ListedLoop* oldest = listedLoops;
  if (oldest == nullptr) return listLock.unlock();
  while (oldest->next_ != nullptr) oldest = oldest->next_;
  oldest->loop_.tellPlace();
}

}  // namespace heddle::device
