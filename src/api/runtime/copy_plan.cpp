#include "api/runtime/copy_plan.h"

#include "api/runtime/formats.h"
#include "api/runtime/registry.h"

namespace heddle::runtime {
namespace {

struct Direction {
  CUmemorytype from;
  CUmemorytype to;
};

/// By cudaMemcpyKind.
constexpr Direction kDirections[] = {
    {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},       {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},     {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED},
};

bool isKind(cudaMemcpyKind kind) { return static_cast<unsigned>(kind) < std::size(kDirections); }

cudaMemcpyKind kindOf(CUmemorytype from, CUmemorytype to) {
  if (from == CU_MEMORYTYPE_UNIFIED || to == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
  if (from == CU_MEMORYTYPE_HOST) return to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// Checks one end. The pitch of a single row, and the height of a single slice, are left to the driver.
cudaError_t resolveEnd(const CopyEnd& end, CUmemorytype& type, const cudaExtent& box) {
  if (end.array != nullptr) {
    if (type == CU_MEMORYTYPE_HOST) return cudaErrorInvalidMemcpyDirection;
    type = CU_MEMORYTYPE_ARRAY;
    return cudaSuccess;
  }
  const bool oneSlice = box.depth <= 1 && end.z == 0;
  const bool oneRow = oneSlice && box.height <= 1 && end.y == 0;
  const bool fits = (oneRow || box.width <= end.pitch) && (oneSlice || box.height <= end.rowsPerSlice);
  return fits ? cudaSuccess : cudaErrorInvalidPitchValue;
}

/// What one step along x is in a cudaMemcpy3DParms: an element of an array, or a byte.
cudaError_t stepBytes(cudaArray_const_t array, size_t& bytes) {
  bytes = 1;
  if (array == nullptr) return cudaSuccess;
  ArrayShape shape;
  HEDDLE_TRY(shapeOfArray(array, shape));
  bytes = shape.elementBytes;
  return cudaSuccess;
}

cudaError_t symbolAsEnd(CUmemorytype Direction::* end, const void* symbol, size_t offset, size_t bytes,
                        cudaMemcpyKind kind, void*& address) {
  HEDDLE_TRY(findVariablePart(symbol, offset, bytes, address));
  return isKind(kind) && kDirections[kind].*end != CU_MEMORYTYPE_HOST ? cudaSuccess : cudaErrorInvalidMemcpyDirection;
}

}  // namespace

cudaError_t planCopy(const CopyEnd& to, const CopyEnd& from, const cudaExtent& box, cudaMemcpyKind kind,
                     CUDA_MEMCPY3D& plan) {
  if (!isKind(kind)) return cudaErrorInvalidMemcpyDirection;
  Direction types = kDirections[kind];
  HEDDLE_TRY(resolveEnd(from, types.from, box));
  HEDDLE_TRY(resolveEnd(to, types.to, box));
  // The driver reads the one of an end's three addresses that its type names.
  plan = {.srcXInBytes = from.xBytes,
          .srcY = from.y,
          .srcZ = from.z,
          .srcMemoryType = types.from,
          .srcHost = from.pointer,
          .srcDevice = convert<CUdeviceptr>(from.pointer),
          .srcArray = convert<CUarray>(from.array),
          .srcPitch = from.pitch,
          .srcHeight = from.rowsPerSlice,
          .dstXInBytes = to.xBytes,
          .dstY = to.y,
          .dstZ = to.z,
          .dstMemoryType = types.to,
          .dstHost = const_cast<void*>(to.pointer),
          .dstDevice = convert<CUdeviceptr>(to.pointer),
          .dstArray = convert<CUarray>(to.array),
          .dstPitch = to.pitch,
          .dstHeight = to.rowsPerSlice,
          .WidthInBytes = box.width,
          .Height = box.height,
          .Depth = box.depth};
  return cudaSuccess;
}

cudaError_t planCopy(const cudaMemcpy3DParms* params, CUDA_MEMCPY3D& plan) {
  if (params == nullptr) return cudaErrorInvalidValue;
  auto [fromArray, fromAt, from, toArray, toAt, to, extent, kind] = *params;
  if ((fromArray == nullptr) == (from.ptr == nullptr) || (toArray == nullptr) == (to.ptr == nullptr)) {
    return cudaErrorInvalidValue;
  }
  size_t fromStep = 1;
  size_t toStep = 1;
  HEDDLE_TRY(stepBytes(fromArray, fromStep));
  HEDDLE_TRY(stepBytes(toArray, toStep));
  if (fromArray != nullptr && toArray != nullptr && fromStep != toStep) return cudaErrorInvalidValue;
  return planCopy({to.ptr, to.pitch, to.ysize, toArray, toAt.x * toStep, toAt.y, toAt.z},
                  {from.ptr, from.pitch, from.ysize, fromArray, fromAt.x * fromStep, fromAt.y, fromAt.z},
                  {extent.width * std::max(fromStep, toStep), extent.height, extent.depth}, kind, plan);
}

cudaError_t describeCopy(const CUDA_MEMCPY3D& plan, cudaMemcpy3DParms& params) {
  const auto pitched = [&](CUmemorytype type, const void* host, CUdeviceptr device, size_t pitch, size_t rows) {
    if (type == CU_MEMORYTYPE_ARRAY) return cudaPitchedPtr{};
    void* pointer = type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : convert<void*>(device);
    return cudaPitchedPtr{pointer, pitch, plan.WidthInBytes, rows};
  };
  params = {.srcArray = plan.srcMemoryType == CU_MEMORYTYPE_ARRAY ? convert<cudaArray_t>(plan.srcArray) : nullptr,
            .srcPtr = pitched(plan.srcMemoryType, plan.srcHost, plan.srcDevice, plan.srcPitch, plan.srcHeight),
            .dstArray = plan.dstMemoryType == CU_MEMORYTYPE_ARRAY ? convert<cudaArray_t>(plan.dstArray) : nullptr,
            .dstPtr = pitched(plan.dstMemoryType, plan.dstHost, plan.dstDevice, plan.dstPitch, plan.dstHeight),
            .kind = kindOf(plan.srcMemoryType, plan.dstMemoryType)};
  size_t fromStep = 1;
  size_t toStep = 1;
  HEDDLE_TRY(stepBytes(params.srcArray, fromStep));
  HEDDLE_TRY(stepBytes(params.dstArray, toStep));
  params.srcPos = {plan.srcXInBytes / fromStep, plan.srcY, plan.srcZ};
  params.dstPos = {plan.dstXInBytes / toStep, plan.dstY, plan.dstZ};
  params.extent = {plan.WidthInBytes / std::max(fromStep, toStep), plan.Height, plan.Depth};
  return cudaSuccess;
}

cudaError_t symbolAsTarget(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind, void*& address) {
  return symbolAsEnd(&Direction::to, symbol, offset, bytes, kind, address);
}

cudaError_t symbolAsSource(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind, void*& address) {
  return symbolAsEnd(&Direction::from, symbol, offset, bytes, kind, address);
}

}  // namespace heddle::runtime
