#include "driver/host_task.h"

#include <fmt/format.h>

#include "driver/system.h"

namespace heddle::driver {

HostTask::~HostTask() {
  if (task_.release != nullptr) task_.release(task_.data);
}

Status HostTask::locateRanges() {
  HEDDLE_NEED(task_.run);
  if (task_.rangeCount != 0) HEDDLE_NEED(task_.ranges);
  ranges_.assign(task_.ranges, task_.ranges + task_.rangeCount);
  task_.ranges = ranges_.data();
  for (const HeddleRange& range : ranges_) {
    memory_.push_back(nullptr);
    if (range.bytes == 0) continue;
    HEDDLE_LET(start, locateAllocated(range.address, range.bytes));
    memory_.back() = start;
  }
  return {};
}

void HostTask::run(device::Device& device) const {
  const CUresult result = task_.run(task_.data, memory_.data());
  if (result == CUDA_SUCCESS) return;
  device.fail(failure(result, fmt::format("{} failed", task_.name != nullptr ? task_.name : "a library routine")));
}

Result<std::byte*> locateAllocated(CUdeviceptr address, size_t bytes) {
  if (!memory().find(addressOf(address))) {
    return invalidValue(fmt::format("{:#x} lies in no memory that the device can reach", address));
  }
  return memory().resolve(addressOf(address), bytes);
}

}  // namespace heddle::driver
