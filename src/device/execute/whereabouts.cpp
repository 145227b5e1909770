#include "device/execute/whereabouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <thread>

#include "abi/result.h"
#include "device/code/loader.h"
#include "device/code/module.h"
#include "device/device.h"
#include "device/execute/block_loop.h"
#include "device/execute/block_runner.h"
#include "os/files.h"
#include "os/threads.h"

namespace heddle::device {
namespace {

constinit SpinLock listLock;
constinit ListedLoop* listedLoops = nullptr;
constinit uint64_t loopsListed = 0;

class SiteRecorder final : public BlockObserverOf<SiteRecorder> {
 public:
  explicit SiteRecorder(std::atomic<uint32_t>& latest) : latest_(latest) {}
  void onProbe(const abi::Probe& probe) { latest_.store(probe.site, std::memory_order_relaxed); }

 private:
  std::atomic<uint32_t>& latest_;
};

/// A block that runs again and again on a thread of its own, until it fails or the process ends.
struct Replay {
  BlockRunner runner;
  abi::Extent index;
  std::atomic<uint32_t> site = abi::kNoIndex;
  std::deque<SiteRecorder> recorders;

  static void* run(void* self) {
    const std::unique_ptr<std::shared_ptr<Replay>> share(static_cast<std::shared_ptr<Replay>*>(self));
    Replay& replay = **share;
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
  serial_ = ++loopsListed;
  next_ = std::exchange(listedLoops, this);
}

ListedLoop::~ListedLoop() {
  const std::lock_guard lock(listLock);
  ListedLoop** link = &listedLoops;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

std::shared_ptr<void> BlockLoop::tellPlace() const {
  const BlockRunner* running = running_.load(std::memory_order_relaxed);
  const abi::Launch& launch = task_.launch_;
  const abi::Extent block = running != nullptr ? running->firstBlock() : abi::Extent{0, 0, 0};
  const std::string& name = task_.function_.displayName();
  os::writeToStandardError(fmt::format("heddle: kernel `{}` was still running, in block ({},{},{}) of ({},{},{})\n",
                                       name.substr(0, name.find("[abi:")), block.x, block.y, block.z, launch.grid.x,
                                       launch.grid.y, launch.grid.z));
  Version& probed =
      task_.function_.versionFor({.grid = launch.grid, .block = launch.block}, abi::kProbeFlow | abi::kProbeAccesses);
  const Result<const CompiledKernel*> compiled = probed.codeFor(task_.workload());
  const auto replay = std::make_shared<Replay>();
  replay->index = {block.x / launch.cluster.x, block.y / launch.cluster.y, block.z / launch.cluster.z};
  if (!compiled || !replay->runner.bind(*(*compiled)->code, launch, task_)) return replay;
  replay->runner.setObservers([&] { return &replay->recorders.emplace_back(replay->site); });
  auto* share = new std::shared_ptr(replay);
  if (!os::startThread(Replay::run, share, size_t{16} << 20)) return delete share, replay;
  if (const std::string line = commonestLine(*replay, *(*compiled)->probes); !line.empty())
    os::writeToStandardError(fmt::format("heddle: that block spends its time at {}\n", line));
  return replay;
}

/// All need `listLock`.
class LoopList {
 public:
  static const BlockLoop* oldest(uint64_t listedBy = UINT64_MAX) {
    const ListedLoop* last = listedLoops;
    while (last != nullptr && last->next_ != nullptr) last = last->next_;
    return last != nullptr && last->serial_ <= listedBy ? &last->loop_ : nullptr;
  }

  static void failDevices(const Error& error) {
    for (const ListedLoop* each = listedLoops; each != nullptr; each = each->next_) each->loop_.device().fail(error);
  }
};

void tellWhereabouts() {
  listLock.lock();
  if (LoopList::oldest() == nullptr) return listLock.unlock();
  LoopList::oldest()->tellPlace();
}

void stopLongKernels(std::chrono::milliseconds patience) {
  constexpr std::chrono::milliseconds kPause(1);
  std::unique_lock lock(listLock);
  const uint64_t listed = loopsListed;
  const auto pause = [&] {
    lock.unlock();
    std::this_thread::sleep_for(kPause);
    lock.lock();
  };
  for (; patience.count() > 0 && LoopList::oldest(listed) != nullptr; patience -= kPause) pause();
  if (LoopList::oldest(listed) == nullptr) return;
  const std::shared_ptr<void> replay = LoopList::oldest()->tellPlace();
  LoopList::failDevices(failure(CUDA_ERROR_LAUNCH_TIMEOUT, "an interrupt stopped a kernel"));
  const WithdrawnCode withdrawn;
  // The replay uses the launch, which cannot end while the list is locked.
  while (replay.use_count() > 1) std::this_thread::sleep_for(kPause);
  for (const uint64_t running = loopsListed; LoopList::oldest(running) != nullptr;) pause();
}

}  // namespace heddle::device
