#include "api/driver/queue/host_task.h"

#include <fmt/format.h>

#include "api/driver/core/system.h"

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
    HEDDLE_LET(start, locateAllocated(
                          range.address, range.bytes,
                          (range.access & HEDDLE_RANGE_WRITE) != 0 ? device::Access::Write : device::Access::Read));
    memory_.back() = start;
  }
  return {};
}

void HostTask::run(device::Device& device) const {
  const CUresult result = task_.run(task_.data, memory_.data());
  if (result == CUDA_SUCCESS) return;
  device.fail(failure(result, fmt::format("{} failed", described ? described->name : name())));
}

void HostTask::enqueue(std::shared_ptr<const HostTask> task, device::Queue& queue) {
  const HostTask& held = *task;
  auto work = [task = std::move(task), &device = queue.device()] { task->run(device); };
  if (held.described) return queue.call(work, *held.described);
  if (device::timeObserver() != nullptr) device::timeObserver()->onArithmetic(held.arithmetic);
  if (held.waitsForOthers) return queue.callWaiting(work, held.name(), held.usedRanges());
  queue.call(work, held.name(), held.usedRanges());
}

std::vector<device::UsedRange> HostTask::usedRanges() const {
  std::vector<device::UsedRange> used;
  for (const HeddleRange& range : ranges_) {
    if (range.bytes != 0) used.push_back(usedRangeOf(range));
  }
  return used;
}

device::UsedRange usedRangeOf(const HeddleRange& range) {
  return {addressOf(range.address), range.bytes, (range.access & HEDDLE_RANGE_READ) != 0,
          (range.access & HEDDLE_RANGE_WRITE) != 0};
}

Result<std::byte*> locateAllocated(CUdeviceptr address, size_t bytes, device::Access access) {
  if (!memory().find(addressOf(address))) {
    return invalidValue(fmt::format("{:#x} lies in no memory that the device can reach", address));
  }
  return memory().resolve(addressOf(address), bytes, access);
}

}  // namespace heddle::driver
