// Launches of kernels and host functions, with the oldest way among them, which PyCUDA still takes.
#include <cstring>

#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/queue/event.h"
#include "api/driver/queue/launch.h"

namespace heddle::driver {
namespace {

/// The events that fire once the kernel has started. Its end is as good a time.
Status recordLaunchEvents(Stream& stream, std::span<const CUlaunchAttribute> attributes) {
  for (const auto& [id, padding, value] : attributes) {
    if (id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT && id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) continue;
    HEDDLE_LET(event, Event::find(value.launchCompletionEvent.event));  // Both values begin with the event.
    HEDDLE_TRY(stream.isCapturing() ? captureRecord(stream, *event) : stream.submit(EventRecord{event->share()}));
  }
  return {};
}

Status prepareArgument(CUfunction handle, int offset, const void* value, size_t bytes) {
  HEDDLE_LET(function, Function::resolve(handle));
  if (bytes == 0) return {};
  HEDDLE_NEED(value);
  if (offset < 0 || offset + bytes > model().parameterBytes) return invalidValue("the offset is out of range");
  std::vector<std::byte>& arguments = function->prepared.arguments;
  arguments.resize(std::max(arguments.size(), offset + bytes));
  std::memcpy(arguments.data() + offset, value, bytes);
  return {};
}

Status launchPrepared(Stream& stream, CUfunction handle, unsigned width, unsigned height) {
  HEDDLE_LET(function, Function::resolve(handle));
  auto [shape, arguments] = function->prepared;
  shape.grid = {width, height, 1};
  size_t bytes = arguments.size();
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  return launch(stream, {handle, shape, nullptr, extra});
}

}  // namespace

extern "C" {

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream handle, void** parameters,
                        void** extra) {
  return enter(handle, [&](Stream& stream) {
    return launch(stream,
                  {function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes}, parameters, extra});
  });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream handle,
                                   void** parameters) {
  return enter(handle, [&](Stream& stream) {
    const device::LaunchShape shape{{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, true};
    return launch(stream, {function, shape, parameters});
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void** extra) {
  return enter(config != nullptr ? config->hStream : nullptr, [&](Stream& stream) -> Status {
    HEDDLE_LET(shape, shapeOf(config));
    const std::span<const CUlaunchAttribute> attributes(config->attrs, config->numAttrs);
    HEDDLE_TRY(launch(stream, {function, shape, parameters, extra, attributes}));
    return recordLaunchEvents(stream, attributes);
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_LET(call, makeHostCall({function, data}));
    return stream.submit(call);
  });
}

CUresult cuFuncSetBlockShape(CUfunction handle, int x, int y, int z) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    const device::LaunchShape shape{
        .block = {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)}};
    HEDDLE_TRY(function->code().check(shape));
    function->prepared.shape.block = shape.block;
    return {};
  });
}

CUresult cuFuncSetSharedSize(CUfunction handle, unsigned bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    function->prepared.shape.dynamicSharedBytes = bytes;
    return {};
  });
}

CUresult cuParamSetSize(CUfunction handle, unsigned bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    if (bytes > model().parameterBytes) return invalidValue("the arguments are too large");
    function->prepared.arguments.resize(bytes);
    return {};
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return enter([&] { return prepareArgument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return enter([&] { return prepareArgument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  return enter([&] { return prepareArgument(function, offset, value, bytes); });
}

CUresult cuLaunch(CUfunction function) {
  return enter(kDefaultStream, [&](Stream& stream) { return launchPrepared(stream, function, 1, 1); });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return enter(kDefaultStream, [&](Stream& stream) { return launchPrepared(stream, function, width, height); });
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return launchPrepared(stream, function, width, height); });
}

}  // extern "C"
}  // namespace heddle::driver
