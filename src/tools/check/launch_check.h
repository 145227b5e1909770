// The checks of one launch: what its workers share.
#pragma once

#include "abi/check_sites.h"
#include "device/observe/observer.h"
#include "tools/check/memory/region.h"
#include "tools/check/process.h"
#include "tools/check/races/releases.h"
#include "tools/check/races/workers.h"
#include "tools/check/tally.h"

namespace heddle::check {

class Cluster;

findings::Launch describeLaunch(const device::Function& function, const device::LaunchShape& shape,
                                findings::HostCall call);

class LaunchCheck final : public device::LaunchObserver {
 public:
  LaunchCheck(Process& process, const device::ObservedLaunch& launch, std::shared_ptr<Work> work);

  void onStart() override;
  std::unique_ptr<device::BlockObserver> observeBlocks(const abi::Kernel& code) override;
  bool admitsHelpers() const override { return workers_.admitsHelpers(); }
  uint32_t furtherProbes() const override { return furtherProbes_.load(std::memory_order_relaxed); }
  std::shared_ptr<void> onChild(const device::ChildRequest& request) override;
  void onEnd() override;

  // The rest is for its workers, which may call it at once.

  Process& process() const { return process_; }
  const device::Function& function() const { return function_; }
  const abi::Launch& frame() const { return frame_; }
  const abi::ProbeTable& table() const { return table_; }
  const findings::Launch& described() const { return *work_->event.launch; }
  TickSource::Start ticks() const { return ticks_; }
  Workers& workers() { return workers_; }
  Releases& releases() { return releases_; }
  uint32_t threads() const { return frame_.block.x * frame_.block.y * frame_.block.z; }
  uint64_t allThreads() const { return uint64_t{frame_.grid.x} * frame_.grid.y * frame_.grid.z * threads(); }
  uint32_t clusterBlocks() const { return frame_.cluster.x * frame_.cluster.y * frame_.cluster.z; }
  /// What the blocks with this abi::Block::clusterShared have in common.
  std::shared_ptr<Cluster> clusterAt(const std::byte* shared);
  bool hasAsyncWork() const { return hasAsyncWork_; }
  bool hasMbarriers() const { return hasMbarriers_; }
  /// Whether a strong read of the space may decide a branch.
  bool watchesFlags(abi::Space space) const { return watchesFlags_[space == abi::Space::Shared ? 1 : 0]; }
  /// What is amiss if a block has seen another's flag, and still races with it.
  findings::Ordering flagOrdering() const { return flagOrdering_; }
  /// The one that its threads start in.
  Stage firstStage() const { return firstStage_; }
  bool signalsDevice() const { return work_->signalsDevice; }
  /// Whether a thread may pass a barrier without waiting there.
  bool hasArrivals() const { return hasArrivals_; }

  /// The buffer that a parameter points into, or that a variable is. Null if there is none.
  const BufferPointer& bufferOf(uint32_t object) const { return objectBuffers_[object]; }
  /// Whether that pointer lies in the midst of its buffer.
  bool mayBeBiased(uint32_t object) const {
    return objectAddresses_[object] - objectBuffers_[object]->address() - 1 < objectBuffers_[object]->bytes() - 1;
  }
  Region& regionOf(const BufferPointer& buffer);
  /// Notes that the site accesses the region, and gives the footprint that it has to add to, or null.
  const Footprint* enter(Region& region, uint32_t site, Stage stage);

  /// The program's own line, where the site lies in a library that was inlined there.
  findings::SourcePlace placeOf(uint32_t site) const;

  findings::Object describe(const abi::ProbeObject& object) const;
  findings::Object describe(Buffer& buffer) const;
  std::optional<uint32_t> argumentOf(uint32_t site) const;

  /// Whether the block that runs is the first of several that are alike. It then runs alone.
  bool awaitsExample() const { return awaitsExample_; }
  /// If it `isClean`, the other blocks need not repeat its checks.
  void takeExample(uint64_t steps, bool isClean, std::vector<uint8_t> earlyMarks);
  /// What each block has written of its shared memory by its first barrier.
  std::span<const uint8_t> earlyMarks() const { return earlyMarks_; }

  /// The site is about to launch a kernel with the parameters at that address.
  void expectChild(uint64_t parameters, uint32_t site);

  void absorb(Tally& tally);
  /// The first of its key that a worker has met.
  void logEarly(findings::Finding finding);

 private:
  /// The sites that may touch a buffer.
  struct Reach {
    bool reads = false, updates = false, writes = false, writesStrongly = false;
  };

  void log(findings::Finding finding);
  void readSites();
  void readFlags();
  void bindObjects();
  void finishRegion(Region& region);

  Process& process_;
  const device::Function& function_;
  const abi::Launch frame_;
  const abi::ProbeTable& table_;
  const std::shared_ptr<Work> work_;
  std::vector<uint64_t> objectAddresses_;
  const uint64_t number_;  // In the log.
  bool hasArrivals_ = false, hasAsyncWork_ = false, hasMbarriers_ = false;
  std::array<bool, 2> watchesFlags_ = {};
  findings::Ordering flagOrdering_ = findings::Ordering::AtomicWithoutFence;
  Stage firstStage_ = Stage::Ordinary;

  TickSource::Start ticks_ = {};
  std::vector<BufferPointer> objectBuffers_;
  std::map<const Buffer*, Reach> reaches_;  // Null stands for the sites whose buffer is not known.
  Releases releases_;
  KernelRecord& record_ = process_.kernels.of(&function_);
  Workers workers_{record_, allThreads()};
  bool awaitsExample_ = table_.likeness != abi::Likeness::None && clusterBlocks() == 1;
  std::vector<uint8_t> earlyMarks_;
  std::atomic<uint32_t> furtherProbes_ = 0;

  std::mutex mutex_;
  std::map<const Buffer*, Region> regions_;
  std::map<const std::byte*, std::shared_ptr<Cluster>> clusters_;
  std::map<uint64_t, uint32_t> childSites_;
  uint64_t looseChildren_ = 0;
  Tally tally_;
};

}  // namespace heddle::check
