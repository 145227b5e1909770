// The checks of one launch: what its workers share.
#pragma once

#include "device/observe/observer.h"
#include "tools/check/memory/region.h"
#include "tools/check/process.h"
#include "tools/check/races/releases.h"
#include "tools/check/races/workers.h"
#include "tools/check/tally.h"

namespace heddle::check {

findings::Launch describeLaunch(const device::Function& function, const device::LaunchShape& shape,
                                findings::HostCall call);

class LaunchCheck final : public device::LaunchObserver {
 public:
  LaunchCheck(Process& process, const device::ObservedLaunch& launch, std::shared_ptr<Work> work);

  void onStart() override;
  std::unique_ptr<device::BlockObserver> observeBlocks(const abi::Kernel& code) override;
  bool admitsHelpers() const override { return workers_.admitsHelpers(); }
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
  /// Whether a thread may pass a barrier without waiting there.
  bool hasArrivals() const { return hasArrivals_; }

  /// The buffer that a parameter points into, or that a variable is. Null if there is none.
  const BufferPointer& bufferOf(uint32_t object) const { return objectBuffers_[object]; }
  Region& regionOf(const BufferPointer& buffer);
  /// Notes that the site accesses the region, and gives the footprint that it has to add to, or null.
  const Footprint* enter(Region& region, uint32_t site);

  /// The program's own line, where the site lies in a library that was inlined there.
  findings::SourcePlace placeOf(uint32_t site) const;
  /// Thrust and CUB move and combine the unwritten end of a partial tile, and then throw the result away.
  bool isInLibrary(uint32_t site) const;
  findings::Object describe(const abi::ProbeObject& object) const;
  findings::Object describe(Buffer& buffer) const;
  std::optional<uint32_t> argumentOf(uint32_t site) const;

  void absorb(Tally& tally);
  void log(findings::Finding finding);

 private:
  /// The sites that may touch a buffer.
  struct Reach {
    bool reads = false, writes = false, writesStrongly = false;
  };

  void readSites();
  void bindObjects();
  void finishRegion(Region& region);

  Process& process_;
  const device::Function& function_;
  const abi::Launch frame_;
  const abi::ProbeTable& table_;
  const std::shared_ptr<Work> work_;
  std::vector<uint64_t> objectAddresses_;
  bool hasArrivals_ = false;

  TickSource::Start ticks_ = {};
  std::vector<BufferPointer> objectBuffers_;
  std::map<const Buffer*, Reach> reaches_;  // Null stands for the sites whose buffer is not known.
  Releases releases_;
  Workers workers_{process_.kernels.of(&function_), allThreads()};

  std::mutex mutex_;
  std::map<const Buffer*, Region> regions_;
  Tally tally_;
};

}  // namespace heddle::check
