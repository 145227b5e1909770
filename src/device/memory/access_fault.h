// Kernels that use a reserved range against its access rights, which the system's page protection catches.
#pragma once

#include <atomic>
#include <utility>

#include "abi/frame.h"
#include "os/faults.h"

namespace heddle::device {

class Memory;

/// Says, for as long as it lives, which block the calling thread runs.
class RunningBlock {
 public:
  RunningBlock(abi::Block& block, const abi::Kernel& kernel)
      : block_(&block), kernel_(kernel), outer_(std::exchange(current, this)) {}
  RunningBlock(const RunningBlock&) = delete;
  ~RunningBlock() { current = outer_; }

  /// Another block of the same cluster takes its turn.
  static void enter(abi::Block& block) { current->block_ = &block; }

  /// Ends the calling thread's kernel if the fault is its bug. Otherwise says whether the access may be tried again.
  static bool handle(const os::Fault& fault, const Memory& memory);

  /// See WithdrawnCode.
  static void setCodeWithdrawn(bool isWithdrawn) { isCodeWithdrawn = isWithdrawn; }
  /// Ends the calling thread's kernel if that is the cause of the fault.
  static void leaveWithdrawnCode(const os::Fault& fault);

 private:
  bool isPointedAt(const Memory& memory, uint64_t place) const;

  static inline thread_local constinit const RunningBlock* current = nullptr;
  static inline constinit std::atomic<bool> isCodeWithdrawn = false;
  mutable abi::Block* block_;
  const abi::Kernel& kernel_;
  const RunningBlock* outer_;
};

}  // namespace heddle::device
