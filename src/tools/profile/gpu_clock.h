// What `--clock gpu` adds to a profile, which takes each launch by itself: the host's time, a cache that stays warm,
// and the migration of managed memory.
#pragma once

#include "tools/profile/host_time.h"
#include "tools/profile/launch_profiler.h"
#include "tools/profile/managed_pages.h"
#include "tools/profile/warm_cache.h"

namespace heddle::profile {

class GpuClock {
 public:
  using Uses = std::vector<WarmCache::Use>;

  GpuClock(Session& session, const device::Model& model) : host(session), session_(session), model_(model) {}

  /// These two run under the memory's lock.
  void onAllocate(const device::Allocation& allocation);
  void onFree(const device::Allocation& allocation);

  /// For work on these allocations.
  std::unique_ptr<JobFinisher> finisher(uint32_t device, Uses uses);
  /// Keeps the job from being known until its work has run.
  std::unique_ptr<device::WorkObserver> watch(std::shared_ptr<Timeline::Job> job, uint32_t device, Uses uses);
  /// For a host function, which must see the program's clock although a worker runs it.
  static std::unique_ptr<device::WorkObserver> watchCallback();

  /// Nothing if the pages are there already.
  std::optional<findings::Span> prefetch(device::DeviceAddress start, uint64_t bytes, bool isToHost);

  HostTime host;

 private:
  class Finisher;

  Session& session_;
  const device::Model& model_;
  ManagedPages pages_;
  std::map<uint32_t, WarmCache> caches_;  // By device, under the session's lock.
};

/// Adds the allocation, unless it is there or is the host's.
void addUse(GpuClock::Uses& uses, const std::optional<device::Allocation>& allocation);

}  // namespace heddle::profile
