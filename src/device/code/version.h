// The code of one kernel for one block size and one set of probes, and the choice of its tier.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "device/code/kernel_cache.h"
#include "device/code/price.h"

namespace heddle::device {

class Platform;

/// What the choice of code needs to know of a launch.
struct Workload {
  std::span<const std::byte> parameters;
  uint64_t blocks;
  uint32_t threadsInBlock;
  bool startsAllBlocksAtOnce;
};

/// A kernel whose warp code is dear starts on the thread tier. Once the time spent there nears the price, or is bound
/// to, the warp code is compiled in the background. Every method may be called from any thread.
class Version : public std::enable_shared_from_this<Version> {
 public:
  Version(Platform& platform, std::shared_ptr<const KernelSource> source, const abi::CodeOptions& options);

  const abi::CodeOptions& options() const { return options_; }
  /// The code that a launch starts with. It takes no lock once there is final code.
  Result<const CompiledKernel*> codeFor(const Workload& launch);
  /// Whether `improve` may give something better.
  bool isInterim(const CompiledKernel* code) const { return code == interim_.load(std::memory_order_relaxed); }
  /// Between two blocks of interim code, of which one has just taken `spent`. Each worker has `blocksLeft` more.
  /// Gives the code for the next block. It waits for the compiler if that is quicker than going on.
  const CompiledKernel* improve(const Workload& launch, Seconds spent, uint64_t blocksLeft);

  /// What its launches have shown about it.
  std::atomic<bool> wasBrief = false;
  std::atomic<bool> hasParked = false;

 private:
  struct Final {
    std::atomic<const CompiledKernel*> code = nullptr;
    std::atomic<bool> wasSought = false;
    std::atomic<bool> isCompiling = false;
    std::atomic<bool> hasFailed = false;
  };

  Final& finalFor(abi::Reach reach) { return reach == abi::Reach::Arena ? inArena_ : anywhere_; }
  abi::CodeOptions optionsFor(abi::Reach reach) const;
  bool serves(const CompiledKernel& kernel, const Workload& launch) const;
  abi::Reach reachOf(const Workload& launch) const;
  bool startsOnThreadTier(const Workload& launch) const;
  Result<const CompiledKernel*> threadCode(abi::Tier tier, std::string_view why);
  Result<const CompiledKernel*> finish(abi::Reach reach, Compiler::Urgency urgency);
  void finishInBackground(abi::Reach reach);

  Platform& platform_;
  const std::shared_ptr<const KernelSource> source_;
  const abi::CodeOptions options_;
  const Price price_;
  Final inArena_, anywhere_;
  std::atomic<const CompiledKernel*> interim_ = nullptr;
  std::atomic<double> secondsSpent_ = 0;
  std::atomic<uint64_t> blocksRun_ = 0;
};

}  // namespace heddle::device
