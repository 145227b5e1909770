#include "api/libs/common/task.h"

#include <cstdio>
#include <vector>

namespace heddle::libs {
namespace {

struct WildAddress {};

thread_local bool takesHostOperands = false;

struct Task {
  const char* name;
  TaskBody body;
};

CUresult runTask(void* data, void* const* memory) {
  const Task& task = *static_cast<Task*>(data);
  try {
    task.body(memory);
    return CUDA_SUCCESS;
  } catch (const WildAddress&) {
    std::fprintf(stderr, "heddle: %s: a pointer of the batch does not lead to enough device memory\n", task.name);
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "heddle: %s: %s\n", task.name, exception.what());
    return CUDA_ERROR_LAUNCH_FAILED;
  }
}

/// Takes the ranges that the device does not know out of the driver's sight, and gives them to the body as they are.
TaskBody withHostOperands(TaskBody body, std::span<HeddleRange> ranges) {
  std::vector<void*> own;
  for (HeddleRange& range : ranges) {
    const bool isOfHost = client::extension()->hostAddress(range.address, 1) == nullptr;
    own.push_back(isOfHost ? reinterpret_cast<void*>(range.address) : nullptr);
    if (isOfHost) range.bytes = 0;
  }
  return [body = std::move(body), own](void* const* memory) {
    std::vector<void*> places = own;
    for (size_t i = 0; i < places.size(); ++i) places[i] = own[i] != nullptr ? own[i] : memory[i];
    body(places.data());
  };
}

}  // namespace

HostOperands::HostOperands() { takesHostOperands = true; }
HostOperands::~HostOperands() { takesHostOperands = false; }

void* hostAddress(const void* address, size_t bytes) {
  void* place = client::extension()->hostAddress(reinterpret_cast<CUdeviceptr>(address), bytes);
  if (place == nullptr && bytes != 0) throw WildAddress{};
  return place;
}

Status launchTask(CUstream stream, std::span<const Operand> operands, TaskBody body) {
  std::vector<HeddleRange> ranges;
  ranges.reserve(operands.size());
  for (const Operand& operand : operands) {
    if (operand.fault != nullptr) return invalidValue(operand.fault);
    ranges.push_back(operand.range);
  }
  HEDDLE_TRY(ensureContext());
  if (takesHostOperands) body = withHostOperands(std::move(body), ranges);
  const HeddleHostTask task{.name = currentCall(),
                            .ranges = ranges.data(),
                            .rangeCount = ranges.size(),
                            .run = runTask,
                            .release = [](void* data) { delete static_cast<Task*>(data); },
                            .data = new Task{currentCall(), std::move(body)}};
  return client::explain(client::extension()->launchHostTask(stream, &task));
}

}  // namespace heddle::libs
