// Work that a library does on device memory with the CPU. See HeddleHostTask.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "api/driver/core/errors.h"
#include "device/device.h"
#include "device/memory/memory.h"
#include "device/observe/timing.h"
#include "heddle/driver_extension.h"

namespace heddle::driver {

class HostTask {
 public:
  /// From now on the object answers for releasing the task's data.
  explicit HostTask(const HeddleHostTask& task) : task_(task) {}
  HostTask(const HostTask&) = delete;
  ~HostTask();

  /// Copies the ranges, and finds their memory.
  Status locateRanges();
  void run(device::Device& device) const;
  const char* name() const { return task_.name != nullptr ? task_.name : "a library routine"; }
  /// Puts `run` in the queue.
  static void enqueue(std::shared_ptr<const HostTask> task, device::Queue& queue);

  bool waitsForOthers = false;
  device::Arithmetic arithmetic;
  /// For a framework's operator, which has this in place of a name and ranges.
  std::optional<device::Operator> described;

 private:
  std::vector<device::UsedRange> usedRanges() const;

  HeddleHostTask task_;
  std::vector<HeddleRange> ranges_;
  std::vector<void*> memory_;
};

device::UsedRange usedRangeOf(const HeddleRange& range);

/// Where the CPU finds bytes that lie in one allocation.
Result<std::byte*> locateAllocated(CUdeviceptr address, size_t bytes, device::Access access = device::Access::Read);

}  // namespace heddle::driver
