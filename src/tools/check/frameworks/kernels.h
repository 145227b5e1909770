// Kernels that a framework has described.
#pragma once

#include <optional>

#include "device/observe/observer.h"
#include "tools/findings/finding.h"

namespace heddle::check {

/// Adds the kernel's language, and its arguments.
void nameArguments(findings::Launch& described, const device::ObservedLaunch& launch);

/// One side of a race in a block.
struct Racer {
  uint32_t site;
  uint32_t thread;
};

/// What a race between two threads of one Triton program is to its author, who wrote no threads. The compiler gives a
/// tensor that is smaller than the block to several threads at once, and its reductions store each copy.
std::optional<findings::Problem> judgeWithinProgram(findings::Problem problem, const abi::ProbeTable& table, Racer one,
                                                    Racer other);

}  // namespace heddle::check
