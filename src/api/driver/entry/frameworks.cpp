#include "api/driver/entry/frameworks.h"

#include "api/driver/code/module.h"
#include "api/driver/core/enter.h"
#include "api/driver/queue/host_task.h"

namespace heddle::driver {
namespace {

/// A framework's thread may have no context yet, or that of another device.
Result<Stream*> usableStream(CUdevice device, CUstream handle) {
  HEDDLE_LET(primary, Context::primary(device));
  if (handle == nullptr && !primary->isActive()) primary->retain();
  HEDDLE_LET(stream, handle != nullptr ? Stream::resolve(handle) : Result<Stream*>(&primary->legacyStream()));
  HEDDLE_TRY(stream->context().checkUsable());
  return stream;
}

device::ArrayName arrayNameOf(const HeddleOperand& operand) {
  return {operand.name, operand.elementType, operand.elementBytes};
}

device::Operator operatorOf(const HeddleOperator& request) {
  device::Operator described = {.name = request.name, .arithmetic = request.arithmetic};
  for (const HeddleOperand& operand : std::span(request.operands, request.operandCount)) {
    if (std::ranges::count(std::span(operand.sizes, operand.rank), 0U) != 0) continue;
    device::Operand& array = described.operands.emplace_back(arrayNameOf(operand), addressOf(operand.address));
    for (unsigned axis = 0; axis < operand.rank; ++axis) {
      array.axes.push_back({operand.sizes[axis], operand.strides[axis] * operand.elementBytes});
    }
    array.reads = (operand.access & HEDDLE_RANGE_READ) != 0;
    array.writes = (operand.access & HEDDLE_RANGE_WRITE) != 0;
    array.needsValues = operand.needsValues != 0;
  }
  return described;
}

std::shared_ptr<HostTask> taskOf(const HeddleOperator& request) {
  const auto run = [](void* data, void* const* /*memory*/) {
    const auto& kept = *static_cast<HeddleOperator*>(data);
    return kept.run != nullptr ? kept.run(kept.data) : CUDA_SUCCESS;
  };
  const auto release = [](void* data) { delete static_cast<HeddleOperator*>(data); };
  auto task =
      std::make_shared<HostTask>(HeddleHostTask{.run = run, .release = release, .data = new HeddleOperator(request)});
  task->described = operatorOf(request);
  return task;
}

}  // namespace

void* locate(CUdeviceptr address, size_t bytes) {
  if (!checkInitialized()) return nullptr;
  const Result<std::byte*> start = locateAllocated(address, bytes);
  return start ? *start : nullptr;
}

CUresult awaitStream(CUdevice device, CUstream handle) {
  bool isCapturing = false;
  const CUresult result = enter([&]() -> Status {
    HEDDLE_LET(stream, usableStream(device, handle));
    isCapturing = stream->isCapturing();
    if (isCapturing) return {};
    HEDDLE_TRY(stream->checkDirect());
    return stream->queue().drain();
  });
  return isCapturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : result;
}

CUresult launchOperator(CUdevice device, CUstream handle, const HeddleOperator* request) {
  return enter([&]() -> Status {
    HEDDLE_NEED(request);
    HEDDLE_LET(stream, usableStream(device, handle));
    return stream->submit(LibraryCall{taskOf(*request)});
  });
}

CUresult describeKernel(CUfunction kernel, const char* language, const HeddleOperand* parameters, size_t count) {
  return enter([&]() -> Status {
    HEDDLE_NEED(language);
    HEDDLE_LET(function, Function::resolve(kernel));
    device::KernelNames& names = function->code().names = {language};
    for (const HeddleOperand& parameter : std::span(parameters, count)) {
      names.parameters.push_back(arrayNameOf(parameter));
    }
    return {};
  });
}

void bypassPool() {
  if (device::observer() != nullptr) device::observer()->onPoolBypassed();
}

}  // namespace heddle::driver
