#include "tools/trace/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "device/code/module.h"
#include "os/this_process.h"
#include "tools/findings/results.h"
#include "tools/trace/regions.h"

namespace heddle::trace {
namespace {

using findings::TracedAccess;

using BlockIndex = std::array<uint32_t, 3>;

constexpr std::chrono::seconds kLongestWaitAtExit{5};

class LaunchRecorder final : public device::LaunchObserver {
 public:
  /// Without `results` the launch is passed over.
  LaunchRecorder(const device::ObservedLaunch& launch, const findings::ResultsFile* results, bool isOneTooMany,
                 const std::optional<BlockIndex>& onlyBlock, std::shared_ptr<void> pending)
      : launch_(launch), results_(results), pending_(std::move(pending)) {
    const auto [grid, block] = std::pair(launch.shape.grid, launch.shape.block);
    traced_ = {
        .symbol = launch.function.facts().name, .grid = {grid.x, grid.y, grid.z}, .block = {block.x, block.y, block.z}};
    const double threads = (onlyBlock ? 1.0 : 1.0 * grid.x * grid.y * grid.z) * block.x * block.y * block.z;
    const auto [x, y, z] = onlyBlock.value_or(BlockIndex{});
    if (isOneTooMany) {
      traced_.omission = fmt::format("a trace ends after {} launches; choose among them by the kernel's name",
                                     findings::kMostTracedLaunches);
    } else if (x >= grid.x || y >= grid.y || z >= grid.z) {
      traced_.omission = fmt::format("it has no block ({},{},{})", x, y, z);
    } else if (threads > findings::kMostTracedThreads) {
      traced_.omission = fmt::format(
          "it has {:.0f} threads, and a trace shows at most {}; choose one block with --block, or try a smaller input",
          threads, findings::kMostTracedThreads);
    } else if (results != nullptr) {
      recording_.threads.resize(static_cast<size_t>(threads));
      recording_.firstBlock = (uint64_t{z} * grid.y + y) * grid.x + x;
      if (grid.x > 1 || grid.y > 1 || grid.z > 1) traced_.onlyBlock = onlyBlock;
    }
  }

  bool watches(uint64_t block) override {
    const bool mayWait = launch_.code.polls != 0 || launch_.shape.cluster;
    return mayWait || !traced_.onlyBlock || block == recording_.firstBlock;
  }

  std::unique_ptr<device::BlockObserver> observeBlocks(const abi::Kernel& /*code*/) override {
    return recordBlocks(launch_, recording_);
  }

  void onStart() override {
    if (recording_.threads.empty()) return;
    for (const device::Parameter& parameter : launch_.function.facts().parameters) {
      std::memcpy(&traced_.parameters.emplace_back(), launch_.frame.parameters + parameter.offset,
                  std::min(parameter.bytes, 8U));
    }
    regions_.emplace(launch_, traced_.parameters);
  }

  void onEnd() override {
    if (results_ == nullptr) return;
    if (recording_.accesses > findings::kMostTracedAccesses) {
      traced_.omission =
          fmt::format("it makes more than {} accesses; try a smaller input", findings::kMostTracedAccesses);
    } else if (regions_) {
      for (const RawThread& thread : recording_.threads) addThread(thread);
      traced_.regions = regions_->withFinalContents();
    }
    results_->append(toJson(traced_));
    pending_.reset();
  }

 private:
  uint32_t indexOf(const findings::SourcePlace& place) {
    const auto found = std::ranges::find(traced_.places, place) - traced_.places.begin();
    if (found == std::ssize(traced_.places)) traced_.places.push_back(place);
    return found;
  }

  uint32_t placeOf(uint32_t site) {
    const abi::SourcePlace& place = launch_.probes->places[launch_.probes->sites[site].place];
    return indexOf({place.file, place.line});
  }

  void addThread(const RawThread& raw) {
    findings::TracedThread thread{.finished = raw.finished};
    traced_.failed = traced_.failed || !raw.finished;
    for (const RawAccess& access : raw.accesses) {
      abi::ProbeSite site = launch_.probes->sites[access.site];
      site.kind = access.kind, site.space = access.space;
      const auto [region, offset] = regions_->locate(site, access.address);
      const TracedAccess::Kind kind = site.kind == abi::ProbeKind::Load    ? TracedAccess::Kind::Read
                                      : site.kind == abi::ProbeKind::Store ? TracedAccess::Kind::Write
                                                                           : TracedAccess::Kind::Atomic;
      const int32_t barrier = access.barrier == abi::kNoIndex ? -1 : static_cast<int32_t>(placeOf(access.barrier));
      thread.accesses.push_back(
          {kind, region, offset, access.bytes, access.value, placeOf(access.site), access.round, barrier});
    }
    if (const auto guard = raw.accesses.empty() ? findGuard(launch_, recording_, raw) : std::nullopt) {
      thread.guard = static_cast<int32_t>(indexOf(*guard));
    }
    traced_.threads.push_back(std::move(thread));
  }

  const device::ObservedLaunch launch_;
  const findings::ResultsFile* results_;
  std::shared_ptr<void> pending_;
  Recording recording_;
  std::optional<Regions> regions_;
  findings::TracedLaunch traced_;
};

class Recorder final : public device::Observer {
 public:
  Recorder(findings::ResultsFile results, std::optional<BlockIndex> onlyBlock)
      : results_(std::move(results)), onlyBlock_(onlyBlock) {
    if (const char* wanted = std::getenv(findings::kTracedKernelVariable)) wanted_ = wanted;
  }

  Needs needs() const override {
    return {.probes = abi::kProbeAccesses | abi::kProbeBarriers | abi::kProbeFlow | abi::kProbeValues,
            .literalImage = true};
  }

  std::unique_ptr<device::LaunchObserver> onLaunch(device::Queue&, const device::ObservedLaunch& launch) override {
    const std::string name = launch.function.displayName();
    const bool isWanted = name.substr(0, name.find('[')).find(wanted_) != std::string::npos;
    const uint64_t number = isWanted ? launches_++ : UINT64_MAX;
    return std::make_unique<LaunchRecorder>(launch, number <= findings::kMostTracedLaunches ? &results_ : nullptr,
                                            number == findings::kMostTracedLaunches, onlyBlock_,
                                            number <= findings::kMostTracedLaunches ? pending_ : nullptr);
  }

  /// A first program often ends without waiting for its kernel.
  void onExit() override {
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
    while (pending_.use_count() > 1 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

 private:
  findings::ResultsFile results_;
  std::optional<BlockIndex> onlyBlock_;
  std::string wanted_;
  /// Each launch holds a copy until it is written down.
  std::shared_ptr<void> pending_ = std::make_shared<char>();
  std::atomic<uint64_t> launches_ = 0;
};

}  // namespace

Result<std::unique_ptr<device::Observer>> makeRecorder() {
  std::optional<BlockIndex> onlyBlock;
  if (const std::string text = os::variable(findings::kTracedBlockVariable); !text.empty()) {
    HEDDLE_LET(index, findings::parseBlockIndex(text));
    onlyBlock = index;
  }
  Result<findings::ResultsFile> results = findings::ResultsFile::create("trace");
  HEDDLE_TRY(results);
  return std::unique_ptr<device::Observer>(std::make_unique<Recorder>(std::move(*results), onlyBlock));
}

}  // namespace heddle::trace
