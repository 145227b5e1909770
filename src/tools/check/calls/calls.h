// Checks the program's API calls: frees that cannot succeed, and errors that nobody looks at.
#pragma once

#include <set>

#include "device/observe/observer.h"
#include "tools/check/process.h"

namespace heddle::check {

/// Each method speaks of the calling thread's own call.
class Calls {
 public:
  explicit Calls(Process& process) : process_(process) {}

  void start(const device::ApiCall& call);
  void end(int result, const char* errorName, std::string_view explanation);
  void discardError();
  /// The process ends with status 0, so it has coped with the errors that it looked at.
  void succeed();

  void requestFree(device::DeviceAddress address);
  static bool isFreeing();
  void requestCopy(const device::CopyRequest& request);
  void requestLaunch(const device::Function& function, const device::LaunchShape& shape);

  /// Where the program made the call. Empty outside one. The caller may hold no lock.
  findings::HostCall place();
  /// These may be called under a lock: the buffer learns the place when the call ends.
  void noteAllocated(BufferPointer buffer);
  void noteFreed(BufferPointer buffer);

 private:
  struct Thread;

  static Thread& thisThread();
  findings::Event eventAt(uint64_t address, const Buffer* buffer);
  void reportBadFree(uint64_t address);
  /// Whether the copy failed because it uses freed memory. That is reported at once.
  bool reportFreedEnd(const device::CopyRequest& request);
  findings::Finding explainFailure();
  void explainCopy(const device::CopyRequest& request, findings::Finding& finding);
  void withdrawSeen(int result);

  Process& process_;
  std::mutex mutex_;
  std::multiset<size_t> badFreesSeen_;  // Their numbers in the log.
};

}  // namespace heddle::check
