// Memory pools, and allocation in stream order.

#include <cstring>

#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
#include "api/driver/graph/graph_memory.h"
#include "api/driver/memory/allocation.h"
#include "api/driver/memory/pool.h"
#include "os/memory_file.h"

namespace heddle::driver {
namespace {

constexpr auto kPinned = CU_MEM_ALLOCATION_TYPE_PINNED;

CUmemLocation onDevice(CUdevice device) { return {CU_MEM_LOCATION_TYPE_DEVICE, device}; }

Status allocateInOrder(Stream& stream, CUdeviceptr* address, size_t bytes, Pool& pool) {
  HEDDLE_TRY(answer(address, 0));
  if (bytes == 0) return {};
  if (stream.isCapturing()) {
    const CUmemPoolProps properties{.allocType = kPinned, .location = pool.properties().location};
    const GraphLock lock;
    const auto& [capture, frontier] = stream.capturePoint();
    if (!capture) return failure(CUDA_ERROR_ILLEGAL_STATE, "the stream's capture has just ended");
    HEDDLE_LET(allocation,
               planAllocation({.poolProps = properties, .bytesize = bytes}, *capture->graph, frontier.nodes));
    HEDDLE_TRY(stream.submit(allocation));
    return answer(address, allocation.request.dptr);
  }
  HEDDLE_TRY(stream.checkUnsafe());
  HEDDLE_LET(start, pool.allocate(stream, bytes));
  return answer(address, start.value());
}

Status checkExportable(const Pool& pool) {
  if (pool.properties().handleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) return {};
  return invalidValue("the pool was created without a type of handle to share it by");
}

Status checkPoolHandleType(CUmemAllocationHandleType type, unsigned long long flags) {
  if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    return notSupported("sharing by any handle but a file descriptor");
  return checkFlags(flags, 0);
}

}  // namespace

extern "C" {

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_LET(pool, Pool::currentAt(onDevice(stream.context().ordinal()), kPinned));
    return allocateInOrder(stream, address, bytes, *pool);
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool poolHandle, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_LET(pool, Pool::find(poolHandle));
    return allocateInOrder(stream, address, bytes, *pool);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return freeInOrder(stream, addressOf(address)); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_NEED(pool);
    HEDDLE_NEED(properties);
    return handOut(pool, Pool::createFrom(*properties));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_LET(pool, Pool::find(handle));
    return pool->close();
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return enter([&] { return handOut(pool, Pool::defaultAt(onDevice(device), kPinned)); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return enter([&] { return handOut(pool, Pool::currentAt(onDevice(device), kPinned)); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(pool, Pool::find(handle));
    return Pool::setCurrentAt(onDevice(device), kPinned, *pool);
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return enter([&]() -> Status {
    HEDDLE_NEED(location);
    return handOut(pool, Pool::defaultAt(*location, type));
  });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return enter([&]() -> Status {
    HEDDLE_NEED(location);
    return handOut(pool, Pool::currentAt(*location, type));
  });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool handle) {
  return enter([&]() -> Status {
    HEDDLE_NEED(location);
    HEDDLE_LET(pool, Pool::find(handle));
    return Pool::setCurrentAt(*location, type, *pool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool handle, size_t bytes) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_LET(pool, Pool::find(handle));
    pool->trimTo(bytes);
    return {};
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_LET(pool, Pool::find(handle));
    return pool->attribute(attribute, value);
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    HEDDLE_LET(pool, Pool::find(handle));
    return pool->setAttribute(attribute, value);
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool handle, CUmemLocation* location) {
  return enter([&]() -> Status {
    HEDDLE_NEED(location);
    HEDDLE_LET(pool, Pool::find(handle));
    return answer(flags, pool->access(*location));
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* accesses, size_t count) {
  return enter([&]() -> Status {
    HEDDLE_NEED(accesses);
    HEDDLE_LET(pool, Pool::find(handle));
    for (const CUmemAccessDesc& access : std::span(accesses, count)) HEDDLE_TRY(pool->setAccess(access));
    return {};
  });
}

// Each exported pointer names its own memory, so a pool's descriptor is an empty file.
CUresult cuMemPoolExportToShareableHandle(void* file, CUmemoryPool handle, CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(file);
    HEDDLE_LET(pool, Pool::find(handle));
    HEDDLE_TRY(checkPoolHandleType(type, flags));
    HEDDLE_TRY(checkExportable(*pool));
    const int created = os::createMemoryFile("heddle-pool", 0);
    if (created < 0) return failure(CUDA_ERROR_OPERATING_SYSTEM, "the process has no file descriptor left");
    return answerAs<int>(file, created);
  });
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* file, CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(pool);
    HEDDLE_TRY(checkPoolHandleType(type, flags));
    if (!os::describe(static_cast<os::Descriptor>(reinterpret_cast<intptr_t>(file))))
      return invalidValue("the file is not open");
    const CUmemPoolProps properties{.allocType = kPinned, .location = onDevice(context.ordinal())};
    return answer(pool, Pool::create(properties, context.ordinal(), Pool::Origin::Imported).handle());
  });
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  return enter([&]() -> Status {
    HEDDLE_TRY(answer(data, CUmemPoolPtrExportData{}));
    const std::shared_ptr<Pool> pool = Pool::of(addressOf(address));
    if (!pool) return invalidValue("the address did not come from a pool");
    HEDDLE_TRY(checkExportable(*pool));
    Context::drainAll();
    HEDDLE_LET(exported, memory().exportIpc(addressOf(address)));
    std::memcpy(data, &exported, sizeof exported);
    return {};
  });
}

CUresult cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool handle, CUmemPoolPtrExportData* data) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(address);
    HEDDLE_NEED(data);
    HEDDLE_LET(pool, Pool::find(handle));
    if (pool->origin() != Pool::Origin::Imported) return invalidValue("the pool was not imported");
    device::IpcHandle exported{};
    std::memcpy(&exported, data, sizeof exported);
    HEDDLE_LET(start, memory().openIpc(context.device(), exported));
    return answer(address, start.value());
  });
}

}  // extern "C"
}  // namespace heddle::driver
