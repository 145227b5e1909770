// Virtual memory management: the arguments of its calls, and who may use a mapping
// link: -lcuda
#include <cuda.h>

#include "probe.h"

constexpr size_t kPage = 2 << 20;
constexpr auto kNone = CU_MEM_ACCESS_FLAGS_PROT_NONE, kRead = CU_MEM_ACCESS_FLAGS_PROT_READ,
               kWrite = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
constexpr CUmemLocation kGpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

__global__ void reads(const int* from, int* to) { *to = *from; }
__global__ void writes(int* to) { *to = 7; }
__global__ void adds(int* to) { atomicAdd(to, 1); }

CUmemAllocationProp pinnedAt(CUmemLocation location) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = location;
  return properties;
}

CUmemGenericAllocationHandle pages(size_t count, CUmemLocation location = kGpu) {
  const CUmemAllocationProp properties = pinnedAt(location);
  CUmemGenericAllocationHandle handle = 0;
  cuMemCreate(&handle, count * kPage, &properties, 0);
  return handle;
}

CUdeviceptr reserved(size_t count) {
  cudaFree(nullptr);
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, count * kPage, 0, 0, 0);
  return start;
}

CUresult allow(CUdeviceptr start, size_t bytes, int flags, CUmemLocation location = kGpu) {
  const CUmemAccessDesc access = {location, CUmemAccess_flags(flags)};
  return cuMemSetAccess(start, bytes, &access, 1);
}

/// One page, of a range of two. With kNone, its access was never set.
CUdeviceptr mapped(int flags) {
  const CUdeviceptr start = reserved(2);
  cuMemMap(start, kPage, 0, pages(1), 0);
  if (flags != kNone) allow(start, kPage, flags);
  return start;
}

void describe(const char* title, CUdeviceptr address) {
  std::printf("%s:", title);
  for (const auto attribute :
       {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, CU_POINTER_ATTRIBUTE_MAPPED,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
        CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES}) {
    unsigned long long value = 0;
    const int status = cuPointerGetAttribute(&value, attribute, address);
    std::printf(" %d/%llu", status, value);
  }
  unsigned long long flags = 9;
  const int status = cuMemGetAccess(&flags, &kGpu, address);
  cudaPointerAttributes attributes = {};
  cudaPointerGetAttributes(&attributes, reinterpret_cast<void*>(address));
  size_t bytes = 0;
  const int range = cuMemGetAddressRange(nullptr, &bytes, address);
  std::printf("; access %d/%llu; type %d; range %d/%zu\n", status, flags, attributes.type, range, bytes);
}

void arguments() {
  CUdeviceptr start = reserved(8), other = 0;
  SHOW(cuMemAddressReserve(&other, 0, 0, 0, 0));
  SHOW(cuMemAddressReserve(&other, 4096, 0, 0, 0));
  SHOW(cuMemAddressReserve(&other, kPage + 1, 0, 0, 0));
  SHOW(cuMemAddressReserve(&other, kPage, 3, 0, 0));
  SHOW(cuMemAddressReserve(&other, kPage, 4096, 0, 0));
  SHOW(cuMemAddressReserve(&other, kPage, 0, 4096, 0));
  SHOW(cuMemAddressReserve(&other, kPage, 0, 0, 1));
  CUmemGenericAllocationHandle handle;
  CUmemAllocationProp properties = pinnedAt(kGpu);
  SHOW(cuMemCreate(&handle, 0, &properties, 0));
  SHOW(cuMemCreate(&handle, 4096, &properties, 0));
  SHOW(cuMemCreate(&handle, size_t{1} << 40, &properties, 0));
  properties.location.id = 99;
  SHOW(cuMemCreate(&handle, kPage, &properties, 0));

  const auto one = pages(1), two = pages(2);
  SHOW(cuMemMap(start, kPage, kPage, two, 0));
  SHOW(cuMemMap(start + 6 * kPage, kPage, 0, two, 0));
  SHOW(cuMemMap(start, 2 * kPage, 0, one, 0));
  SHOW(cuMemMap(start, 0, 0, one, 0));
  SHOW(cuMemMap(start + 4096, kPage, 0, one, 0));
  SHOW(cuMemMap(start + 7 * kPage, 2 * kPage, 0, two, 0));
  SHOW(cuMemMap(start, 2 * kPage, 0, two, 0));
  SHOW(cuMemMap(start, kPage, 0, one, 0));
  SHOW(cuMemMap(start + 2 * kPage, kPage, 0, one, 0));

  SHOW(allow(start + 4096, kPage, kWrite));
  SHOW(allow(start, 4096, kWrite));
  SHOW(allow(start, kPage, kWrite));
  SHOW(allow(start + kPage, kPage, kWrite));
  SHOW(allow(start, 0, kWrite));
  SHOW(allow(start, 2 * kPage, 2));
  SHOW(allow(start, 2 * kPage, 7));
  SHOW(allow(start, 4 * kPage, kWrite));
  SHOW(allow(start + 4 * kPage, kPage, kWrite));
  SHOW(allow(start, 2 * kPage, kWrite, {CU_MEM_LOCATION_TYPE_DEVICE, 99}));
  SHOW(allow(start, 2 * kPage, kWrite, {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}));
  SHOW(allow(start, 3 * kPage, kWrite));
  SHOW(allow(CUdeviceptr(device<char>(kPage)), kPage, kRead));
  SHOW(cuMemsetD8(start, 1, 3 * kPage));
  SHOW(cuMemsetD8(start, 1, 3 * kPage + 1));
  SHOW(cuCtxSynchronize());

  CUipcMemHandle ipc;
  SHOW(cuIpcGetMemHandle(&ipc, start));
  SHOW(cuMemAddressFree(start, 8 * kPage));
  SHOW(cuMemUnmap(start, kPage));
  SHOW(cuMemUnmap(start + 4 * kPage, kPage));
  SHOW(cuMemUnmap(start, 3 * kPage));
  SHOW(cuMemUnmap(start, 3 * kPage));
  SHOW(cuMemAddressFree(start, kPage));
  SHOW(cuMemAddressFree(start, 8 * kPage));
  SHOW(cuMemFree(mapped(kWrite)));
}

void attributes() {
  describe("reserved", reserved(1));
  describe("no access", mapped(kNone));
  describe("read-only", mapped(kRead));
  describe("writable", mapped(kWrite));
  describe("allocated", CUdeviceptr(device<char>(kPage)));
}

void copies(CUdeviceptr start) {
  int word = 0;
  const auto plain = CUdeviceptr(device<int>(1));
  SHOW(cuMemcpyDtoH(&word, start, 4));
  SHOW(cuMemcpyDtoD(plain, start, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuMemcpyHtoD(start, &word, 4));
  SHOW(cuMemcpyDtoD(start, plain, 4));
  SHOW(cuMemsetD32(start, 1, 1));
  SHOW(cuMemsetD32Async(start, 1, 1, nullptr));
  SHOW(cuCtxSynchronize());
}

void hostMapping() {
  const CUdeviceptr start = reserved(1);
  const CUmemLocation host = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  SHOW(cuMemMap(start, kPage, 0, pages(1, host), 0));
  SHOW(allow(start, kPage, kWrite));
  SHOW(allow(start, kPage, kWrite, host));
}

int* readOnlyOnHost() {
  void* page = std::aligned_alloc(4096, 4096);
  SHOW(cudaHostRegister(std::memset(page, 0, 4096), 4096, cudaHostRegisterReadOnly));
  return static_cast<int*>(page);
}

int* ints(CUdeviceptr start) { return reinterpret_cast<int*>(start); }

#define KERNEL(...)                \
  apart(#__VA_ARGS__, [] {         \
    __VA_ARGS__;                   \
    SHOW(cudaDeviceSynchronize()); \
  })

int main() {
  apart("arguments", arguments);
  apart("attributes", attributes);
  apart("copies without access", [] { copies(mapped(kNone)); });
  apart("copies with read access", [] { copies(mapped(kRead)); });
  apart("copies in a reserved range", [] { copies(reserved(1)); });
  apart("copies of read-only host memory", [] { copies(CUdeviceptr(readOnlyOnHost())); });
  apart("host memory", hostMapping);
  KERNEL(reads<<<1, 1>>>(ints(mapped(kNone)), device<int>(1)));
  KERNEL(reads<<<1, 1>>>(ints(mapped(kRead)), device<int>(1)));
  KERNEL(writes<<<1, 1>>>(ints(mapped(kRead))));
  KERNEL(adds<<<1, 1>>>(ints(mapped(kRead))));
  KERNEL(writes<<<1, 1>>>(ints(mapped(kWrite) + kPage)));
  KERNEL(writes<<<1, 1>>>(readOnlyOnHost()));
  apart("a kernel after the mapping has gone", [] {
    const CUdeviceptr start = mapped(kWrite);
    writes<<<1, 1>>>(ints(start));
    SHOW(cudaDeviceSynchronize());
    cuMemUnmap(start, kPage);
    writes<<<1, 1>>>(ints(start));
    SHOW(cudaDeviceSynchronize());
  });
  apart("a kernel after the access has gone", [] {
    const CUdeviceptr start = mapped(kWrite);
    SHOW(allow(start, kPage, kNone));
    writes<<<1, 1>>>(ints(start));
    SHOW(cudaDeviceSynchronize());
  });
}
