#include "tools/trace/recording.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "device/code/module.h"
#include "device/device.h"

namespace heddle::trace {
namespace {

constexpr size_t kLongestPath = 64;

class BlockRecorder final : public device::BlockObserverOf<BlockRecorder> {
 public:
  BlockRecorder(const device::ObservedLaunch& launch, Recording& recording) : launch_(launch), recording_(recording) {}

  void onBlockStart(abi::Extent index) override {
    const auto [grid, block] = std::pair(launch_.shape.grid, launch_.shape.block);
    const size_t size = size_t{block.x} * block.y * block.z;
    const size_t number = (size_t{index.z} * grid.y + index.y) * grid.x + index.x - recording_.firstBlock;
    const bool isRecorded = number < recording_.threads.size() / size;
    threads_ = isRecorded ? std::span(recording_.threads).subspan(number * size, size) : std::span<RawThread>();
  }

  void onBlockEnd() override {
    for (RawThread& thread : threads_) readWritten(thread), thread.finished = true;
  }

  void onProbe(const abi::Probe& probe) {
    if (threads_.empty() || recording_.accesses > findings::kMostTracedAccesses) return;
    latestSite_ = probe.site;
    const abi::ProbeSite& site = launch_.probes->sites[probe.site];
    for (uint32_t lanes = probe.lanes; lanes != 0; lanes &= lanes - 1) {
      const uint32_t lane = std::countr_zero(lanes);
      RawThread& thread = threads_[probe.warp * abi::kWarpSize + lane];
      readWritten(thread);
      if (abi::isAccess(site.kind)) {
        add(thread, {probe.site, site.kind, site.space, site.bytes, probe.value(lane)},
            site.sync == static_cast<uint16_t>(abi::Sync::Tiles));
      } else if (site.kind == abi::ProbeKind::Value && !thread.accesses.empty()) {
        addValue(thread.accesses.back(), probe.value(lane));
      } else if (site.kind == abi::ProbeKind::Arrive && isForWholeBlock(site, probe.value(lane))) {
        ++thread.round;
        thread.barrier = probe.site;
      } else if (site.kind == abi::ProbeKind::Reach && thread.path.size() < kLongestPath) {
        thread.path.push_back(probe.site);
      }
    }
  }

  void onIssue(const device::AsyncIssue& issue) override {
    if (threads_.empty()) return;
    for (const device::Span& span : issue.spans) {
      using enum abi::ProbeKind;
      if (issue.isRepeated && !span.isWritten) continue;
      const abi::ProbeKind kind = !span.isWritten ? Load : issue.reduces ? Atomic : Store;
      add(threads_[issue.thread], {latestSite_, kind, span.space, span.bytes, span.address}, /*lacksValue=*/true);
    }
  }

 private:
  /// No probe tells what the copy engine and the tensor cores move, so that is read from memory.
  void add(RawThread& thread, RawAccess access, bool lacksValue) {
    recording_.accesses += (access.bytes + 15) / 16;
    if (recording_.accesses > findings::kMostTracedAccesses) return;
    if (lacksValue && access.kind != abi::ProbeKind::Store) read(access);
    if (lacksValue && access.kind == abi::ProbeKind::Store) unread_.emplace(&thread, thread.accesses.size());
    access.round = thread.round;
    access.barrier = thread.barrier;
    thread.accesses.push_back(std::move(access));
  }

  void readWritten(RawThread& thread) {
    const auto [first, end] = unread_.equal_range(&thread);
    for (auto each = first; each != end; ++each) read(thread.accesses[each->second]);
    unread_.erase(first, end);
  }

  void read(RawAccess& access) const {
    const std::byte* start = nullptr;
    if (access.space == abi::Space::Global) {
      const auto found =
          launch_.function.module().device().memory().resolve(device::DeviceAddress(access.address), access.bytes);
      if (found) start = *found;
    } else if (const uint32_t offset = access.address + block->rank * abi::kClusterStride;
               uint64_t{offset} + access.bytes <= block->launch->clusterWindowBytes) {
      start = block->clusterShared + offset;
    }
    if (start != nullptr)
      access.value.assign(reinterpret_cast<const uint8_t*>(start),
                          reinterpret_cast<const uint8_t*>(start + access.bytes));
  }

  bool isForWholeBlock(const abi::ProbeSite& site, uint64_t value) const {
    const auto sync = static_cast<abi::Sync>(site.sync);
    if (sync != abi::Sync::NamedBarrier) return sync != abi::Sync::NamedArrive;
    const uint64_t threads = value >> 8;
    return threads == 0 || threads >= threads_.size();
  }

  static void addValue(RawAccess& access, uint64_t word) {
    for (int shift = 0; shift < 64 && access.value.size() < access.bytes; shift += 8)
      access.value.push_back(word >> shift);
  }

  const device::ObservedLaunch& launch_;
  Recording& recording_;
  std::span<RawThread> threads_;
  uint32_t latestSite_ = 0;
  std::multimap<const RawThread*, size_t> unread_;  // Stores that lack their values, by their index.
};

/// The line of the first conditional branch from a basic block's start, by the PTX's own `.loc`.
uint32_t lineOfBranch(const std::string& ptx, size_t blockStart) {
  const size_t branch = ptx.find(" bra", ptx.find('@', ptx.rfind('\n', blockStart)));
  for (size_t at = branch;
       at != std::string::npos && at > 0 && (at = ptx.rfind(".loc", at - 1)) != std::string::npos;) {
    char* afterFile = nullptr;
    std::strtoul(ptx.c_str() + at + 4, &afterFile, 10);
    if (const auto line = static_cast<uint32_t>(std::strtoul(afterFile, nullptr, 10)); line != 0) return line;
  }
  return 0;
}

}  // namespace

std::unique_ptr<device::BlockObserver> recordBlocks(const device::ObservedLaunch& launch, Recording& recording) {
  return std::make_unique<BlockRecorder>(launch, recording);
}

std::optional<findings::SourcePlace> findGuard(const device::ObservedLaunch& launch, const Recording& recording,
                                               const RawThread& idle) {
  size_t together = 0;
  for (const RawThread& other : recording.threads) {
    const auto parting = std::ranges::mismatch(idle.path, other.path);
    if (other.accesses.empty() || parting.in2 == other.path.end()) continue;
    together = std::max<size_t>(together, parting.in1 - idle.path.begin());
  }
  if (together == 0) return {};
  const abi::ProbeSite& last = launch.probes->sites[idle.path[together - 1]];
  const uint32_t line = lineOfBranch(launch.function.source().text(), last.instruction);
  if (line == 0) return {};
  return findings::SourcePlace{launch.probes->places[last.place].file, line};
}

}  // namespace heddle::trace
