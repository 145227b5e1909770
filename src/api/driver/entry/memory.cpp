// Device, managed and host memory.
#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/memory/allocation.h"

namespace heddle::driver {
namespace {

using device::MemoryKind;

constexpr uint64_t kPitchAlignment = 512;

Status allocate(Context& context, CUdeviceptr* address, MemoryKind kind, size_t bytes, unsigned flags = 0) {
  HEDDLE_NEED(address);
  if (bytes == 0) return invalidValue("the size is 0 bytes");
  HEDDLE_TRY(checkUnsafeCall());
  HEDDLE_LET(start, memory().allocate(context.device(), kind, bytes, flags));
  return answer(address, start.value());
}

Status allocatePinned(Context& context, void** pointer, size_t bytes, unsigned flags) {
  HEDDLE_NEED(pointer);
  HEDDLE_TRY(checkFlags(flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED));
  CUdeviceptr address = 0;
  if (bytes != 0) HEDDLE_TRY(allocate(context, &address, MemoryKind::Pinned, bytes, flags | CU_MEMHOSTALLOC_DEVICEMAP));
  return answer(pointer, addressOf(address).pointer());
}

Result<device::Allocation> hostAllocationAt(const void* pointer) {
  HEDDLE_LET(allocation, allocationAt(DeviceAddress(pointer)));
  const MemoryKind kind = allocation.kind;
  if (kind == MemoryKind::Pinned || kind == MemoryKind::Registered || kind == MemoryKind::Managed) return allocation;
  return invalidValue("the pointer is to device memory");
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo_v2(size_t* freeBytes, size_t* totalBytes) {
  return enter([&](Context& context) {
    const device::Memory::Usage usage = memory().usage(context.ordinal());
    offer(freeBytes, usage.freeBytes);
    offer(totalBytes, usage.totalBytes);
    return Status();
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return enter([&](Context& context) { return allocate(context, address, MemoryKind::Device, bytes); });
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t rowBytes, size_t height,
                            unsigned elementBytes) {
  return enter([&](Context& context) -> Status {
    if (elementBytes != 4 && elementBytes != 8 && elementBytes != 16)
      return invalidValue("an element has 4, 8 or 16 bytes");
    const uint64_t padded = device::roundUp(rowBytes, kPitchAlignment);
    size_t bytes = 0;
    if (padded < rowBytes || __builtin_mul_overflow(padded, height, &bytes)) bytes = SIZE_MAX;
    HEDDLE_TRY(answer(pitch, padded));
    return allocate(context, address, MemoryKind::Device, bytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return enter([&](Context& context) -> Status {
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST)
      return invalidValue("attach it globally or to the host");
    return allocate(context, address, MemoryKind::Managed, bytes, flags);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    if (address == 0) return {};
    if (device::observer() != nullptr) device::observer()->onFreeRequest(addressOf(address));
    Result<Context*> context = Context::current();
    if (!context) {  // The address says whose it is.
      const auto allocation = memory().find(addressOf(address));
      if (Context* owner = allocation ? Context::of(*allocation) : nullptr) context = owner;
    }
    HEDDLE_TRY(context);
    HEDDLE_TRY((*context)->checkUsable());
    return freeNow(**context, addressOf(address));
  });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  return enter([&](Context&) -> Status {
    const Result<device::Allocation> allocation = allocationAt(addressOf(address));
    if (!allocation) return failure(CUDA_ERROR_NOT_FOUND, allocation.error().message);
    if (allocation->access == device::Access::None) return failure(CUDA_ERROR_NOT_FOUND, "the mapping has no access");
    offer(start, allocation->address.value());
    offer(bytes, allocation->bytes);
    return {};
  });
}

CUresult cuMemAllocHost_v2(void** pointer, size_t bytes) {
  return enter([&](Context& context) { return allocatePinned(context, pointer, bytes, 0); });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return enter([&](Context& context) { return allocatePinned(context, pointer, bytes, flags); });
}

CUresult cuMemFreeHost(void* pointer) {
  return enter([&](Context& context) -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    if (pointer == nullptr) return {};
    if (device::observer() != nullptr) device::observer()->onFreeRequest(DeviceAddress(pointer));
    HEDDLE_LET(allocation,
               allocationFrom(DeviceAddress(pointer), {MemoryKind::Pinned}, "cuMemHostAlloc or cudaMallocHost"));
    HEDDLE_TRY(waitForUsers(context, allocation));
    return memory().free(allocation.address);
  });
}

CUresult cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(pointer);
    HEDDLE_TRY(checkFlags(flags, 2 * CU_MEMHOSTREGISTER_READ_ONLY - 1));
    if (bytes == 0) return invalidValue("the size is 0 bytes");
    HEDDLE_TRY(checkUnsafeCall());
    const auto access = (flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0 ? device::Access::Read : device::Access::Write;
    return memory().registerHost(context.device(), pointer, bytes, flags | CU_MEMHOSTREGISTER_DEVICEMAP, access);
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(pointer);
    if (const auto allocation = memory().find(DeviceAddress(pointer))) HEDDLE_TRY(waitForUsers(context, *allocation));
    return memory().unregisterHost(pointer);
  });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned flags) {
  return enter([&](Context&) -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    HEDDLE_TRY(hostAllocationAt(pointer));
    return answer(address, DeviceAddress(pointer).value());
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return enter([&](Context&) -> Status {
    HEDDLE_LET(allocation, hostAllocationAt(pointer));
    return answer(flags, allocation.flags);
  });
}

}  // extern "C"
}  // namespace heddle::driver
