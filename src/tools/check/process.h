// What all parts of the checker share.
#pragma once

#include "tools/check/memory/buffers.h"
#include "tools/check/races/ticks.h"
#include "tools/check/races/workers.h"
#include "tools/check/streams/stream_order.h"
#include "tools/check/streams/stream_races.h"
#include "tools/findings/log.h"

namespace heddle::check {

struct Process {
  Process(findings::ResultsFile file, bool isDebugged) : log(std::move(file)), isDebugged(isDebugged) {
    tellShortagesTo(log);
  }

  findings::Log log;
  /// A debugger stops at each finding, so none may wait for the end of its launch.
  const bool isDebugged;
  Buffers buffers;
  TickSource ticks;
  KernelRecords kernels;
  StreamOrder order;
  StreamRaces races{order, log};
  /// A kernel has a finding, which also accounts for the sticky error that it may have ended with.
  std::atomic<bool> hasKernelError = false;
  std::atomic<bool> hasStickyError = false;
  std::atomic<bool> hasLiteralKernel = false;
  /// That of the largest allocation so far.
  std::atomic<uint64_t> mostBytes = 0;
};

}  // namespace heddle::check
