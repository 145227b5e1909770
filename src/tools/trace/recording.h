// The raw events of one launch, as its threads made them.
#pragma once

#include <atomic>
#include <vector>

#include "device/observe/observer.h"
#include "tools/findings/traced_launch.h"

namespace heddle::trace {

struct RawAccess {
  uint32_t site;
  abi::ProbeKind kind;
  abi::Space space;
  uint32_t bytes;
  uint64_t address;
  findings::Bytes value;
  uint32_t round = 0;
  uint32_t barrier = abi::kNoIndex;
};

struct RawThread {
  bool finished = false;
  /// The barriers of its whole block that it has come to, and the site of the last.
  uint32_t round = 0;
  uint32_t barrier = abi::kNoIndex;
  std::vector<RawAccess> accesses;
  /// The first basic blocks that it entered, by their sites.
  std::vector<uint32_t> path;
};

/// A block's threads are written only by the worker that runs it.
struct Recording {
  /// The linear index of the block that `threads` start with.
  uint64_t firstBlock = 0;
  std::vector<RawThread> threads;
  std::atomic<uint64_t> accesses = 0;
};

std::unique_ptr<device::BlockObserver> recordBlocks(const device::ObservedLaunch& launch, Recording& recording);

/// The branch at which `idle`, which made no access, left the last of the threads that made some.
std::optional<findings::SourcePlace> findGuard(const device::ObservedLaunch& launch, const Recording& recording,
                                               const RawThread& idle);

}  // namespace heddle::trace
