// The launches that one kernel makes. They run in order after it has ended, which CUDA allows for every kind of stream,
// and before the work that follows it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "device/code/module.h"
#include "device/execute/environment.h"

namespace heddle::device {

class LaunchObserver;

/// The operands of each service are in abi/service.h. Any thread may call these.
class ChildLaunches {
 public:
  /// `observer` is the parent's, or null.
  ChildLaunches(Module& module, LaunchObserver* observer) : module_(module), observer_(observer) {}

  uint64_t makeBuffer(Caller& caller);
  uint64_t launch(Caller& caller);
  uint64_t lastError(Caller& caller);

  /// Once the parent has ended.
  Status submitTo(Queue& queue);

 private:
  struct Child {
    Function* function;
    LaunchShape shape;
    std::shared_ptr<const Allocation> buffer;
    std::vector<std::byte> arguments;
    bool isTail = false;
    std::shared_ptr<void> descent;
  };
  using ThreadId = std::array<uint32_t, 6>;

  static ThreadId idOf(const Caller& caller);

  Module& module_;
  LaunchObserver* observer_;
  std::mutex mutex_;
  std::map<uint64_t, Child> prepared_;  // By the address of the buffer.
  std::vector<Child> launched_;
  uint64_t tailLaunches_ = 0;
  std::map<ThreadId, uint64_t> errors_;
};

}  // namespace heddle::device
