#include "tools/profile/gpu_clock.h"

#include <algorithm>
#include <cmath>

#include "tools/profile/host_costs.h"

namespace heddle::profile {
namespace {

using Side = ManagedPages::Side;

class KnownWork final : public device::WorkObserver {
 public:
  KnownWork(Session& session, std::shared_ptr<Timeline::Job> job, std::unique_ptr<JobFinisher> finisher)
      : session_(session), job_(std::move(job)), finisher_(std::move(finisher)) {}

  void onStart() override { finisher_->start(); }

  void onEnd() override {
    const std::lock_guard lock(session_.mutex);
    finisher_->finish(*job_, {job_->span.time, static_cast<double>(job_->span.subject)});
    job_->isKnown = true;
    session_.timeline().advance();
  }

 private:
  Session& session_;
  std::shared_ptr<Timeline::Job> job_;
  std::unique_ptr<JobFinisher> finisher_;
};

class ProgramsClock final : public device::WorkObserver {
 public:
  void onStart() override { os::hostClock()->bypass(-1); }
  void onEnd() override { os::hostClock()->bypass(1); }
};

bool isPinned(const device::Allocation& allocation) {
  return allocation.kind == device::MemoryKind::Pinned || allocation.kind == device::MemoryKind::Registered;
}

void spendOn(const device::Allocation& allocation, costs::Linear pinning) {
  if (!allocation.isInternal)
    HostTime::spend(isPinned(allocation) ? pinning.of(allocation.bytes) : costs::kDeviceAllocation);
}

}  // namespace

class GpuClock::Finisher final : public JobFinisher {
 public:
  Finisher(GpuClock& clock, uint32_t device, Uses uses) : clock_(clock), device_(device), uses_(std::move(uses)) {}

  /// The host's own faults have taken their time on this machine already.
  void start() override { clock_.pages_.followUse(Side::Host); }

  void finish(Timeline::Job& job, Warmth warmth) override {
    const ManagedPages::Arrivals arrivals = clock_.pages_.followUse(Side::Device);
    // A copy takes managed memory from where it is.
    if (job.span.work != findings::Work::ToDevice && job.span.work != findings::Work::ToHost) {
      job.migration = {.work = findings::Work::Migration,
                       .time = costs::kFaults.of(arrivals.moved) + costs::kFirstTouch.of(arrivals.fresh),
                       .subject = arrivals.moved + arrivals.fresh};
    }
    WarmCache& cache = clock_.caches_.try_emplace(device_, clock_.model_).first->second;
    job.span.time = std::lerp(job.span.time, warmth.time, cache.use(std::move(uses_), warmth.traffic));
    if (job.isInGraph) job.span.time -= costs::kSavedInGraph;
  }

 private:
  GpuClock& clock_;
  uint32_t device_;
  Uses uses_;
};

void GpuClock::onAllocate(const device::Allocation& allocation) {
  pages_.add(allocation);
  spendOn(allocation, costs::kPinning);
}

void GpuClock::onFree(const device::Allocation& allocation) {
  pages_.remove(allocation);
  spendOn(allocation, costs::kUnpinning);
}

std::unique_ptr<JobFinisher> GpuClock::finisher(uint32_t device, Uses uses) {
  return std::make_unique<Finisher>(*this, device, std::move(uses));
}

std::unique_ptr<device::WorkObserver> GpuClock::watch(std::shared_ptr<Timeline::Job> job, uint32_t device, Uses uses) {
  return std::make_unique<KnownWork>(session_, std::move(job), finisher(device, std::move(uses)));
}

std::unique_ptr<device::WorkObserver> GpuClock::watchCallback() {
  return os::hostClock() != nullptr ? std::make_unique<ProgramsClock>() : nullptr;
}

std::optional<findings::Span> GpuClock::prefetch(device::DeviceAddress start, uint64_t bytes, bool isToHost) {
  pages_.followUse(Side::Host);
  const uint64_t moved = pages_.move(start, bytes, isToHost ? Side::Host : Side::Device).moved;
  if (moved == 0) return std::nullopt;
  return findings::Span{.work = findings::Work::Migration,
                        .time = (isToHost ? costs::kPrefetchToHost : costs::kPrefetchToDevice).of(moved),
                        .subject = moved};
}

void addUse(GpuClock::Uses& uses, const std::optional<device::Allocation>& allocation) {
  if (allocation && !isPinned(*allocation) &&
      std::ranges::count(uses, allocation->id, &WarmCache::Use::allocation) == 0)
    uses.push_back({allocation->id, static_cast<double>(allocation->bytes)});
}

}  // namespace heddle::profile
