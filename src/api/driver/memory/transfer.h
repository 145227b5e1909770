// Copies and fills: their checks, and the rules for when the host waits.
#pragma once

#include <cstdint>

#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// Whether the call's name lacks "Async". What that means depends on the memory.
enum class Timing : uint8_t { Synchronous, Asynchronous };

/// One end of a copy of one dimension.
struct Place {
  CUmemorytype type = CU_MEMORYTYPE_UNIFIED;
  CUdeviceptr address = 0;  ///< Or the offset in the array.
  CUarray array = nullptr;

  static Place anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
  static Place onDevice(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
  static Place onHost(const void* pointer) { return {CU_MEMORYTYPE_HOST, reinterpret_cast<CUdeviceptr>(pointer)}; }
  static Place inArray(CUarray array, size_t offset) { return {CU_MEMORYTYPE_ARRAY, offset, array}; }
};

/// Every copy is a case of the one of three dimensions.
CUDA_MEMCPY3D requestFor(const Place& to, const Place& from, size_t bytes);
CUDA_MEMCPY3D requestFor(const CUDA_MEMCPY2D& plane);
CUDA_MEMCPY3D requestFor(const CUDA_MEMCPY3D_PEER& peer);
Result<CUDA_MEMCPY3D> requestFor(const CUDA_MEMCPY3D_BATCH_OP& operation);

Result<Transfer> makeTransfer(const CUDA_MEMCPY3D& request);
Status copy(Stream& stream, const CUDA_MEMCPY3D& request, Timing timing);
Status copyOfBatch(Stream& stream, const CUDA_MEMCPY3D& request, CUmemcpySrcAccessOrder order);

/// Whether the calls that are not asynchronous wait for their work on this allocation, even if it is device memory.
bool isAlwaysAwaited(const device::Allocation& allocation);
void setAlwaysAwaited(const device::Allocation& allocation, bool isAwaited);

Result<Memset> makeMemset(const CUDA_MEMSET_NODE_PARAMS& request);
Status fill(Stream& stream, const CUDA_MEMSET_NODE_PARAMS& request, Timing timing);

}  // namespace heddle::driver
