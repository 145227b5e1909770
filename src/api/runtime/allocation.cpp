// Allocating and freeing linear memory, and what is known of an address.
// Unlike the driver, the runtime allocates 0 bytes as a null pointer.
#include <cstdint>
#include <iterator>

#include "api/runtime/api.h"
#include "api/runtime/registry.h"

namespace heddle::runtime {
namespace {

template <class Allocate>
cudaError_t allocate(void** pointer, size_t bytes, Allocate fromDriver) {
  if (pointer == nullptr) return cudaErrorInvalidValue;
  void* allocated = nullptr;
  const cudaError_t error = bytes == 0 ? cudaSuccess : fromDriver(&allocated);
  *pointer = error == cudaSuccess ? allocated : nullptr;
  return error;
}

cudaMemoryType memoryType(unsigned driverType, bool managed) {
  if (managed) return cudaMemoryTypeManaged;
  if (driverType == CU_MEMORYTYPE_HOST) return cudaMemoryTypeHost;
  return driverType == CU_MEMORYTYPE_DEVICE ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
}

}  // namespace

cudaError_t api::cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, [&](void** to) { return DRIVER(cuMemAlloc_v2)(to, bytes); });
}

cudaError_t api::cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, [&](void** to) { return DRIVER(cuMemAllocManaged)(to, bytes, flags); });
}

cudaError_t api::cudaMallocHost(void** pointer, size_t bytes) {
  return api::cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t api::cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, [&](void** to) { return DRIVER(cuMemHostAlloc)(to, bytes, flags); });
}

cudaError_t api::cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return allocate(pointer, bytes, [&](void** to) { return DRIVER(cuMemAllocAsync)(to, bytes, stream); });
}

cudaError_t api::cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return allocate(pointer, bytes, [&](void** to) { return DRIVER(cuMemAllocFromPoolAsync)(to, bytes, pool, stream); });
}

cudaError_t api::cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (pitch == nullptr) return cudaErrorInvalidValue;
  constexpr unsigned kElementBytes = 4;
  *pitch = 0;
  return allocate(pointer, std::min(width, height),
                  [&](void** to) { return DRIVER(cuMemAllocPitch_v2)(to, pitch, width, height, kElementBytes); });
}

cudaError_t api::cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  if (memory == nullptr) return cudaErrorInvalidValue;
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return cudaErrorMemoryAllocation;
  *memory = {.xsize = extent.width, .ysize = extent.height};
  return api::cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, rows);
}

cudaError_t api::cudaFree(void* pointer) { return DRIVER(cuMemFree_v2)(pointer); }

cudaError_t api::cudaFreeHost(void* pointer) { return DRIVER(cuMemFreeHost)(pointer); }

cudaError_t api::cudaFreeAsync(void* pointer, cudaStream_t stream) { return DRIVER(cuMemFreeAsync)(pointer, stream); }

cudaError_t api::cudaMemGetInfo(size_t* freeBytes, size_t* totalBytes) {
  size_t unwanted = 0;
  return DRIVER(cuMemGetInfo_v2)(freeBytes != nullptr ? freeBytes : &unwanted,
                                 totalBytes != nullptr ? totalBytes : &unwanted);
}

cudaError_t api::cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (attributes == nullptr) return cudaErrorInvalidValue;
  cudaPointerAttributes found = {};
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                     CU_POINTER_ATTRIBUTE_HOST_POINTER};
  void* answers[] = {&type, &managed, &found.device, &found.devicePointer, &found.hostPointer};
  if (pointer != nullptr) HEDDLE_TRY(DRIVER(cuPointerGetAttributes)(std::size(questions), questions, answers, pointer));
  found.type = memoryType(type, managed != 0);
  if (found.type == cudaMemoryTypeUnregistered) {
    found.device = cudaInvalidDeviceId;
    found.hostPointer = const_cast<void*>(pointer);
  }
  *attributes = found;
  return cudaSuccess;
}

cudaError_t api::cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return pointer == nullptr ? cudaErrorInvalidValue : findVariablePart(symbol, 0, 0, *pointer);
}

cudaError_t api::cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  if (bytes == nullptr) return cudaErrorInvalidValue;
  DeviceVariable variable;
  HEDDLE_TRY(findVariable(symbol, variable));
  *bytes = variable.bytes;
  return cudaSuccess;
}

}  // namespace heddle::runtime
