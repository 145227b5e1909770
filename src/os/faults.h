// Accesses of host code to memory that it may not use, and the stack of host code.
#pragma once

#include <functional>
#include <span>

namespace heddle::os {

/// A thread that is stopped at an access. It is good only until the handler returns.
class Fault {
 public:
  Fault(const void* address, void* context) : address_(address), context_(context) {}

  const void* address() const { return address_; }
  const void* instruction() const;
  /// Where the CPU does not say, it counts as a read.
  bool isWrite() const;
  /// Has `then` called once the instruction is done. Does nothing on a CPU that cannot step, or where the thread blocks
  /// the signal for that. A debugger would take the step for its own.
  void afterInstruction(std::function<void()> then) const;
  /// Call this before jumping out of the handler, so that the thread can take its next fault.
  void prepareToLeave() const;

 private:
  const void* address_;
  void* context_;
};

/// The handler says whether the instruction may be tried again. If not, the fault goes on to whatever would have had
/// it. Call this once.
void handleFaults(bool (*handler)(const Fault& fault));

/// The return addresses of the calling thread, innermost first, as far as they fit.
std::span<void*> walkStack(std::span<void*> room);

}  // namespace heddle::os
