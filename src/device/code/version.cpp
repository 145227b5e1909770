#include "device/code/version.h"

#include <fmt/core.h>

#include <cstring>

#include "device/platform.h"
#include "device/queue/scheduler.h"
#include "os/threads.h"

namespace heddle::device {
namespace {

using abi::Reach;

Error asDriverError(const KernelSource& source, const Error& error) {
  CUresult code = error.code.valueOr(CUDA_ERROR_INVALID_PTX);
  if (error.code == abi::JitStatus::Unsupported) code = CUDA_ERROR_NOT_SUPPORTED;
  if (error.code == abi::JitStatus::Failed || error.code == abi::JitStatus::Crashed) code = CUDA_ERROR_UNKNOWN;
  return failure(code, fmt::format("cannot compile kernel {}: {}", source.displayName, error.message));
}

}  // namespace

Version::Version(Platform& platform, std::shared_ptr<const KernelSource> source, const abi::CodeOptions& options)
    : platform_(platform),
      source_(std::move(source)),
      options_(options),
      price_(Price::of(source_->slice.module, options)) {}

abi::CodeOptions Version::optionsFor(Reach reach) const {
  abi::CodeOptions options = options_;
  options.reach = reach;
  return options;
}

bool Version::serves(const CompiledKernel& kernel, const Workload& launch) const {
  return std::ranges::all_of(std::span(kernel.code->pointerParameters, kernel.code->pointerParameterCount),
                             [&](uint32_t offset) {
                               uint64_t word = 0;
                               if (offset + sizeof word <= launch.parameters.size())
                                 std::memcpy(&word, &launch.parameters[offset], sizeof word);
                               return platform_.memory().isWithinArenaReach(word);
                             });
}

/// Until the compiler has said which parameters are pointers, any may be.
Reach Version::reachOf(const Workload& launch) const {
  if (const CompiledKernel* kernel = inArena_.code.load(std::memory_order_acquire))
    return serves(*kernel, launch) ? Reach::Arena : Reach::Anywhere;
  const bool hasOneReach = options_.tier == abi::Tier::Thread || options_.isForDebugger;
  return !hasOneReach && platform_.memory().footprintOf(launch.parameters).isFar ? Reach::Anywhere : Reach::Arena;
}

bool Version::startsOnThreadTier(const Workload& launch) const {
  if (options_.tier != abi::Tier::Auto || options_.isForDebugger) return false;
  if (platform_.settings().interimBlocks) return *platform_.settings().interimBlocks > 0;
  if (price_.isCheap()) return false;
  Seconds least = price_.threadOfRun * launch.threadsInBlock * launch.blocks;
  // A block ends on the tier that it started on. Where there are few, the size of their data must tell how long they
  // are.
  if (launch.startsAllBlocksAtOnce || launch.blocks <= 4 * platform_.scheduler().seats()) {
    constexpr std::chrono::nanoseconds kEachByte(50);
    least = std::max<Seconds>(least, kEachByte * platform_.memory().footprintOf(launch.parameters).bytesInLarge);
  }
  return least < price_.warpCode;
}

Result<const CompiledKernel*> Version::threadCode(abi::Tier tier, std::string_view why) {
  abi::CodeOptions options = options_;
  options.block = {};
  options.tier = tier;
  return platform_.cache().get(*source_, options, Compiler::Urgency::Now, why);
}

Result<const CompiledKernel*> Version::finish(Reach reach, Compiler::Urgency urgency) {
  std::string why = options_.tier == abi::Tier::Thread ? "that tier was asked for" : "";
  if (blocksRun_ > 0) why = fmt::format("after {:.2f} s on the thread tier", secondsSpent_.load());
  Final& final = finalFor(reach);
  Result<const CompiledKernel*> code = platform_.cache().get(*source_, optionsFor(reach), urgency, why);
  if (!code && code.error().code == abi::JitStatus::Crashed && options_.tier == abi::Tier::Auto &&
      !platform_.settings().verifiesCompiler) {
    if (!final.hasFailed.exchange(true)) {
      std::fputs(fmt::format("heddle: warning: kernel {} runs on the slower thread tier, because {}\n",
                             source_->displayName, code.error().message)
                     .c_str(),
                 stderr);
    }
    code = threadCode(abi::Tier::Thread, "the warp tier has failed");
  }
  if (code) final.code.store(*code, std::memory_order_release);
  if (!code) final.hasFailed = true;
  return code;
}

void Version::finishInBackground(Reach reach) {
  if (finalFor(reach).isCompiling.exchange(true)) return;
  platform_.cache().noteWanted(*source_, optionsFor(reach));
  using Job = std::pair<std::shared_ptr<Version>, Reach>;
  auto* job = new Job(shared_from_this(), reach);
  const auto body = [](void* argument) -> void* {
    const std::unique_ptr<Job> taken(static_cast<Job*>(argument));
    os::nameThisThread("heddle compiler");
    std::ignore =
        taken->first->finish(taken->second, Compiler::Urgency::Background);  // The next launch gets its error.
    return nullptr;
  };
  if (os::startThread(body, job, size_t{512} << 10)) return;
  delete job;
  finalFor(reach).isCompiling = false;
}

Result<const CompiledKernel*> Version::codeFor(const Workload& launch) {
  const Reach reach = reachOf(launch);
  Final& final = finalFor(reach);
  if (const CompiledKernel* code = final.code.load(std::memory_order_acquire)) [[likely]] {
    // It may have arrived since `reachOf` looked.
    if (reach == Reach::Anywhere || serves(*code, launch)) return code;
    return codeFor(launch);
  }
  if (interim_ == nullptr) platform_.scheduler().pauseClockIfIdle();
  if (final.hasFailed || !startsOnThreadTier(launch)) {
    platform_.scheduler().pauseClockIfIdle();
    const Result<const CompiledKernel*> code = finish(reach, Compiler::Urgency::Now);
    return code ? codeFor(launch) : asDriverError(*source_, code.error());
  }
  if (!final.wasSought.exchange(true) && !platform_.settings().interimBlocks) {
    if (const CompiledKernel* code = platform_.cache().find(*source_, optionsFor(reach))) {
      final.code.store(code, std::memory_order_release);
      return codeFor(launch);
    }
    if (platform_.cache().wasWanted(*source_, optionsFor(reach))) finishInBackground(reach);
  }
  if (const CompiledKernel* code = interim_.load(std::memory_order_acquire)) return code;
  Result<const CompiledKernel*> code = threadCode(
      abi::Tier::Interim,
      fmt::format("until it repays the {:.1f} s that warp code may take to compile", price_.warpCode.count()));
  if (!code) return asDriverError(*source_, code.error());
  interim_.store(*code, std::memory_order_release);
  return code;
}

const CompiledKernel* Version::improve(const Workload& launch, Seconds spent, uint64_t blocksLeft) {
  const Seconds total(secondsSpent_ += spent.count());
  const std::optional<uint64_t> mostBlocks = platform_.settings().interimBlocks;
  const bool isDue = ++blocksRun_ >= mostBlocks.value_or(UINT64_MAX);
  const Reach reach = reachOf(launch);
  Final& final = finalFor(reach);
  if (final.code.load(std::memory_order_acquire) == nullptr && !final.hasFailed) {
    // The first blocks also pay for cold caches and fresh pages, so they say little about the rest.
    // Nor does one that was interrupted.
    const Seconds each = std::min<Seconds>(spent, total / blocksRun_.load());
    const Seconds ahead = total < price_.warpCode / 8 ? Seconds() : each * blocksLeft;
    // An estimate may be twice too high, and the compiler may have a core to itself.
    if (mostBlocks ? isDue : ahead > price_.warpCode / 2) {
      std::ignore = finish(reach, Compiler::Urgency::Now);
    } else if (!mostBlocks && total + ahead > price_.warpCode / 2) {
      finishInBackground(reach);
    }
  }
  const CompiledKernel* code = final.code.load(std::memory_order_acquire);
  return code != nullptr && serves(*code, launch) ? code : interim_.load(std::memory_order_acquire);
}

}  // namespace heddle::device
