#include "api/driver/queue/launch.h"
#include <fmt/core.h>

#include "api/driver/graph/capture.h"
#include "device/observe/observer.h"

namespace heddle::driver {
namespace {

Result<device::Arguments> argumentsOf(const LaunchRequest& request, const device::KernelFacts& facts) {
  if (request.extra == nullptr) return device::Arguments{.pointers = request.parameters};
  const std::byte* buffer = nullptr;
  const size_t* bytes = nullptr;
  for (void** option = request.extra; *option != CU_LAUNCH_PARAM_END; option += 2) {
    if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(option[1]);
    } else if (*option == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = static_cast<const size_t*>(option[1]);
    } else {
      return invalidValue("`extra` has an unknown option, or lacks CU_LAUNCH_PARAM_END");
    }
  }
  if (buffer == nullptr) return device::Arguments{.pointers = request.parameters};
  if (request.parameters != nullptr) return invalidValue("the arguments are in both `kernelParams` and `extra`");
  if (bytes == nullptr) return invalidValue("`extra` has a buffer but not its size");
  if (*bytes > facts.parameterBytes) {
    return failure(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                   fmt::format("the kernel takes {} bytes of arguments, not {}", facts.parameterBytes, *bytes));
  }
  return device::Arguments{.packed = {buffer, *bytes}};
}

Result<Operation> capturedLaunch(Stream& stream, const LaunchRequest& request) {
  HEDDLE_LET(kept, makeKernelCall(request, &stream.context()));
  kept.attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority = stream.priority();
  for (const CUlaunchAttribute& attribute : request.attributes) kept.attributes[attribute.id] = attribute.value;
  return Operation(std::move(kept));
}

}  // namespace

Status launch(Stream& stream, const LaunchRequest& request) {
  HEDDLE_LET(function, Function::resolve(request.function, &stream.context()));
  if (function->owner() != &stream.context()) {
    return failure(CUDA_ERROR_INVALID_HANDLE, "the function and the stream are of different contexts");
  }
  if (device::observer() != nullptr) device::observer()->onLaunchRequest(function->code(), request.shape);
  if (stream.isCapturing()) [[unlikely]] {
    return captureOperation(stream, capturedLaunch(stream, request));
  }
  HEDDLE_TRY(stream.checkDirect());
  HEDDLE_LET(arguments, argumentsOf(request, function->code().facts()));
  return stream.queue().launch(function->code(), request.shape, arguments);
}

Result<KernelCall> makeKernelCall(const LaunchRequest& request, Context* context) {
  HEDDLE_LET(function, Function::resolve(request.function, context));
  HEDDLE_LET(arguments, argumentsOf(request, function->code().facts()));
  const device::Function& code = function->code();
  HEDDLE_TRY(code.check(request.shape));
  auto block = std::make_shared<ArgumentBlock>();
  block->bytes.resize(code.facts().parameterBytes);
  HEDDLE_TRY(code.pack(arguments, block->bytes.data()));
  for (const device::Parameter& parameter : code.facts().parameters) {
    block->pointers.push_back(block->bytes.data() + parameter.offset);
  }
  return KernelCall{function->share(), request.shape, std::move(block), {}};
}

Result<device::LaunchShape> shapeOf(const CUlaunchConfig* config) {
  HEDDLE_NEED(config);
  if (config->numAttrs != 0) HEDDLE_NEED(config->attrs);
  device::LaunchShape shape{{config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ},
                            config->sharedMemBytes};
  for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs))
    HEDDLE_TRY(applyAttribute(attribute.id, attribute.value, shape));
  return shape;
}

Status applyAttribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, device::LaunchShape& shape) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      shape.cooperative = value.cooperative != 0;
      return {};
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
      shape.cluster = abi::Extent{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      if (shape.cluster == abi::Extent{0, 0, 0}) shape.cluster.reset();
      return {};
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
      shape.mayOverlap = value.programmaticStreamSerializationAllowed != 0;
      return {};
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
      if (value.deviceUpdatableKernelNode.deviceUpdatable == 0) return {};
      return notSupported("a kernel node that the device updates");
    default:
      if (id <= CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING) return {};
      return invalidValue("there is no such launch attribute");
  }
}

}  // namespace heddle::driver
