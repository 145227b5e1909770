#include "tools/profile/launch_profiler.h"

#include <algorithm>
#include <bit>

#include "device/code/module.h"
#include "device/device.h"
#include "tools/profile/block_sampler.h"
#include "tools/profile/counter.h"
#include "tools/profile/regroup.h"

namespace heddle::profile {
namespace {

bool maySample(const device::ObservedLaunch& launch) {
  return launch.code.polls == 0 && !launch.function.module().device().platform().settings().shuffle;
}

class LaunchProfiler final : public device::LaunchObserver {
 public:
  LaunchProfiler(Session& session, ProfiledKernel& kernel, std::shared_ptr<Timeline::Job> job,
                 const device::ObservedLaunch& launch, std::unique_ptr<JobFinisher> finisher)
      : session_(session),
        kernel_(kernel),
        sites_(kernel.sitesOf(*launch.probes)),
        job_(std::move(job)),
        finisher_(std::move(finisher)),
        shape_(launch.shape),
        serial_(launch.frame.gridId),
        multiprocessors_(launch.frame.multiprocessors),
        runsThreads_(launch.code.form == abi::Form::Threads),
        polls_(launch.code.polls != 0),
        sampler_(launch.function.module().device(), blocks(), maySample(launch)) {}

  /// A launch that is refused after all must not hold the timeline up.
  ~LaunchProfiler() override {
    if (job_ != nullptr) onEnd();
  }

  std::unique_ptr<device::BlockObserver> observeBlocks(const abi::Kernel& code) override;

  bool watches(uint64_t block) override { return sampler_.watches(block); }

  /// A block that waits for an earlier one would otherwise count the turns that it spins while another worker gets
  /// there.
  bool admitsHelpers() const override { return !polls_; }

  void onStart() override {
    if (finisher_ != nullptr) finisher_->start();
    const std::lock_guard lock(session_.mutex);
    sampler_.setEarlierWork(kernel_.work);
  }

  void onEnd() override {
    const std::lock_guard lock(session_.mutex);
    const std::shared_ptr<Timeline::Job> job = std::move(job_);
    if (total_ || pilot_) {
      const ProfiledKernel::Entry entry = entryOfLaunch();
      job->span.subject = entry.index;
      job->span.time = entry.time;
      job->share = std::min(1.0, 1.0 * blocks() / multiprocessors_);
      if (finisher_ != nullptr) finisher_->finish(*job, entry.warmth);
    }
    job->isKnown = true;
    job->isDropped = job->isDropped || !total_;
    session_.timeline().advance();
  }

 private:
  friend class BlockProfiler;

  uint64_t blocks() const { return uint64_t{shape_.grid.x} * shape_.grid.y * shape_.grid.z; }
  uint32_t warps() const {
    return (shape_.block.x * shape_.block.y * shape_.block.z + abi::kWarpSize - 1) / abi::kWarpSize;
  }

  void collect(Tally&& tally) {
    const std::lock_guard lock(mutex_);
    if (total_) return total_->merge(tally);
    total_ = std::move(tally);
  }

  ProfiledKernel::Entry entryOfLaunch() {
    if (total_ && !total_->faulted && total_->blocks != 0 && pilot_) total_->scaleTo(blocks() - 1);
    if (pilot_) collect(std::move(*pilot_));
    kernel_.work += total_->instructions(kernel_.listing());
    uint64_t key = total_->fingerprint();
    for (const uint32_t size : {shape_.grid.x, shape_.grid.y, shape_.grid.z, shape_.block.x, shape_.block.y,
                                shape_.block.z, shape_.dynamicSharedBytes}) {
      key = std::rotl((key ^ size) * 0x9e3779b97f4a7c15, 29);
    }
    if (const ProfiledKernel::Entry* same = kernel_.findSame(key)) return *same;
    Warmth warmth;
    findings::Measurement measurement = kernel_.measure(shape_, sites_, *total_, warmth);
    measurement.wasRegrouped = runsThreads_;
    const ProfiledKernel::Entry entry = {session_.add(measurement), measurement.time, warmth};
    kernel_.remember(key, entry);
    return entry;
  }

  Session& session_;
  ProfiledKernel& kernel_;
  const SiteMap& sites_;
  std::shared_ptr<Timeline::Job> job_;
  std::unique_ptr<JobFinisher> finisher_;
  device::LaunchShape shape_;
  uint64_t serial_;
  uint32_t multiprocessors_;
  bool runsThreads_;
  bool polls_;
  BlockSampler sampler_;
  std::mutex mutex_;
  std::optional<Tally> total_;
  /// Of block 0 in a launch that is sampled. It is always watched and often unlike the rest, so it stands for itself.
  std::optional<Tally> pilot_;
};

class BlockProfiler final : public device::BlockObserverOf<BlockProfiler> {
 public:
  BlockProfiler(LaunchProfiler& launch, const abi::Kernel& code)
      : launch_(launch),
        tally_(launch.sites_, launch.blocks() * launch.warps()),
        counter_(launch.kernel_.listing(), launch.sites_, tally_) {
    if (code.form == abi::Form::Threads) regrouper_.emplace(launch.sites_, counter_);
  }
  ~BlockProfiler() override {
    if (hasStarted_) launch_.collect(std::move(tally_));
  }

  void onIssue(const device::AsyncIssue& issue) override { counter_.countIssue(latestSite_, issue); }

  void onProbe(const abi::Probe& probe) {
    latestSite_ = probe.site;
    if (regrouper_) [[unlikely]]
      return regrouper_->add(probe);
    counter_.count(probe);
  }

  void onBlockStart(abi::Extent index) override {
    const abi::Extent grid = launch_.shape_.grid;
    block_ = (uint64_t{index.z} * grid.y + index.y) * grid.x + index.x;
    counter_.startBlock(launch_.serial_, block_, launch_.warps());
    hasStarted_ = true;
  }
  void onBlockEnd() override {
    if (regrouper_) regrouper_->drain();
    counter_.endBlock();
    if (block_ != 0) return;
    launch_.sampler_.endPilot(tally_.instructions(launch_.kernel_.listing()));
    if (launch_.sampler_.isSampling())
      launch_.pilot_ = std::exchange(tally_, Tally(launch_.sites_, launch_.blocks() * launch_.warps()));
  }
  void onFault(const device::BlockFault& /*fault*/) override { endEarly(); }
  void onDeadlock(std::span<const device::Wait> /*waits*/) override { endEarly(); }

 private:
  void endEarly() {
    tally_.faulted = true;
    onBlockEnd();
  }

  LaunchProfiler& launch_;
  Tally tally_;
  BlockCounter counter_;
  std::optional<Regrouper> regrouper_;

  uint64_t block_ = 0;
  uint32_t latestSite_ = 0;
  bool hasStarted_ = false;
};

std::unique_ptr<device::BlockObserver> LaunchProfiler::observeBlocks(const abi::Kernel& code) {
  return std::make_unique<BlockProfiler>(*this, code);
}

}  // namespace

std::unique_ptr<device::LaunchObserver> profileLaunch(Session& session, std::shared_ptr<Timeline::Job> job,
                                                      const device::ObservedLaunch& launch,
                                                      std::unique_ptr<JobFinisher> finisher) {
  ProfiledKernel& kernel = session.kernelOf(launch.function);
  return std::make_unique<LaunchProfiler>(session, kernel, std::move(job), launch, std::move(finisher));
}

}  // namespace heddle::profile
