// Copies, pointers, pools, managed ranges, virtual memory and arrays, through the driver API.
// link: -lcuda
#include <unistd.h>

#include <numeric>

#include "driver_check.h"

constexpr CUmemLocation kDevice = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

void rangesAreChecked() {
  const CUdeviceptr words = zeroedWords(128);
  int host[4] = {};
  CUdeviceptr start = 0;
  size_t bytes = 0;
  CHECK_FAILS(INVALID_VALUE, cuMemAlloc(&start, 0));
  CHECK_FAILS(OUT_OF_MEMORY, cuMemAlloc(&start, size_t{1} << 46));
  CHECK_FAILS(INVALID_VALUE, cuMemcpyDtoH(host, words + 508, 8));
  CHECK_FAILS(INVALID_VALUE, cuMemsetD32(words + 2, 0, 1));
  CHECK_FAILS(INVALID_VALUE, cuMemsetD8(reinterpret_cast<CUdeviceptr>(host), 0, 4));
  CHECK_FAILS(INVALID_VALUE, cuMemFree(words + 4));
  CHECK_OK(cuMemGetAddressRange(&start, &bytes, words + 40));
  CHECK(start == words && bytes == 512);
  CHECK_OK(cuMemFree(words));
  CHECK_FAILS(INVALID_VALUE, cuMemFree(words));
}

void aPageableSourceMayChangeAtOnce() {
  const CUdeviceptr word = zeroedWords(), gate = zeroedWords();
  CUstream stream = newStream(CU_STREAM_NON_BLOCKING);
  int source = 5;
  CHECK_OK(cuStreamWaitValue32(stream, gate, 1, CU_STREAM_WAIT_VALUE_EQ));
  CHECK_OK(cuMemcpyHtoDAsync(word, &source, sizeof source, stream));
  source = 6;
  CHECK_OK(cuStreamWriteValue32(newStream(CU_STREAM_NON_BLOCKING), gate, 1, 0));
  CHECK_EQ(wordAt(word), 5);
}

void pointersDescribeThemselves() {
  void* pinned = nullptr;
  CUcontext current, owner;
  unsigned type = 9;
  CHECK_OK(cuMemAllocHost(&pinned, 64));
  CHECK_OK(cuCtxGetCurrent(&current));
  CHECK_OK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, zeroedWords()));
  CHECK(owner == current);
  CHECK_OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, reinterpret_cast<CUdeviceptr>(pinned) + 8));
  CHECK_EQ(type, CU_MEMORYTYPE_HOST);
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* value = &type;
  CHECK_FAILS(INVALID_VALUE, cuPointerGetAttribute(&type, attribute, reinterpret_cast<CUdeviceptr>(&type)));
  CHECK_OK(cuPointerGetAttributes(1, &attribute, &value, reinterpret_cast<CUdeviceptr>(&type)));
  CHECK_EQ(type, 0);
  CHECK_FAILS(HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(&type));
  CHECK_OK(cuMemFreeHost(pinned));
}

void adviceHoldsForItsPages() {
  constexpr size_t kHalf = 2 << 20;
  CUdeviceptr managed = 0;
  const auto attribute = [&](CUmem_range_attribute which, size_t bytes) {
    int value = 9;
    CHECK_OK(cuMemRangeGetAttribute(&value, sizeof value, which, managed, bytes));
    return value;
  };
  CHECK_OK(cuMemAllocManaged(&managed, 2 * kHalf, CU_MEM_ATTACH_GLOBAL));
  CHECK_OK(cuMemAdvise(managed, kHalf, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, kDevice));
  CHECK_EQ(attribute(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, kHalf), 0);
  CHECK_EQ(attribute(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, 2 * kHalf), CU_DEVICE_INVALID);
  CHECK_OK(cuMemPrefetchAsync(managed, 2 * kHalf, CUmemLocation{CU_MEM_LOCATION_TYPE_HOST}, 0, nullptr));
  CHECK_OK(cuCtxSynchronize());
  CHECK_EQ(attribute(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, kHalf), CU_DEVICE_CPU);
  CHECK_FAILS(INVALID_VALUE, cuMemPrefetchAsync(zeroedWords(), 4, kDevice, 0, nullptr));
  CHECK_OK(cuMemFree(managed));
}

void aPoolKeepsWhatItsThresholdAllows(CUfunction add) {
  CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, kDevice};
  CUmemoryPool pool;
  const auto bytes = [&](CUmemPool_attribute attribute) {
    cuuint64_t value = 9;
    CHECK_OK(cuMemPoolGetAttribute(pool, attribute, &value));
    return value;
  };
  cuuint64_t threshold = UINT64_MAX;
  CUstream stream = newStream();
  CUdeviceptr first = 0, second = 0;
  CHECK_OK(cuMemPoolCreate(&pool, &properties));
  CHECK_OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
  CHECK_OK(cuMemAllocFromPoolAsync(&first, 4096, pool, stream));
  CHECK_OK(cuMemFreeAsync(first, stream));
  CHECK_OK(cuMemAllocFromPoolAsync(&second, 4096, pool, stream));
  CHECK(second == first);
  CHECK_OK(cuMemsetD32Async(second, 4, 4, stream));
  CHECK_OK(launchAdd(add, second, 1, stream));
  CHECK_EQ(wordAt(second), 5);
  CHECK_EQ(bytes(CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 4096);
  CHECK_OK(cuMemFreeAsync(second, stream));
  CHECK_OK(cuStreamSynchronize(stream));
  CHECK(bytes(CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 0 && bytes(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) >= 4096);
  CHECK_OK(cuMemPoolTrimTo(pool, 0));
  CHECK_EQ(bytes(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 0);
  CHECK_OK(cuMemPoolDestroy(pool));
  CHECK_OK(cuDeviceGetDefaultMemPool(&pool, 0));
  CHECK_FAILS(INVALID_VALUE, cuMemPoolDestroy(pool));
}

void twoMappingsShowTheSamePages(CUfunction add) {
  const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                          kDevice};
  const CUmemAccessDesc access = {kDevice, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t unit = 0;
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle made, imported;
  int file = -1;
  CHECK_OK(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CHECK_FAILS(INVALID_VALUE, cuMemCreate(&made, unit + 1, &properties, 0));
  CHECK_OK(cuMemCreate(&made, unit, &properties, 0));
  CHECK_OK(cuMemExportToShareableHandle(&file, made, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  CHECK_OK(cuMemImportFromShareableHandle(&imported, reinterpret_cast<void*>(intptr_t{file}),
                                          CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  close(file);
  CHECK_OK(cuMemAddressReserve(&range, 2 * unit, 0, 0, 0));
  CHECK_OK(cuMemMap(range, unit, 0, made, 0));
  CHECK_FAILS(INVALID_VALUE, cuMemSetAccess(range, 2 * unit, &access, 1));
  CHECK_OK(cuMemMap(range + unit, unit, 0, imported, 0));
  CHECK_OK(cuMemRelease(made));
  CHECK_OK(cuMemRelease(imported));
  CHECK_OK(cuMemSetAccess(range, 2 * unit, &access, 1));
  CHECK_OK(cuMemsetD32(range, 1, unit / 2));  // Across both mappings.
  CHECK_OK(launchAdd(add, range, 8));
  CHECK_EQ(wordAt(range + unit), 9);
  CHECK_OK(cuMemUnmap(range, 2 * unit));
  CHECK_OK(cuMemAddressFree(range, 2 * unit));
}

void arraysHoldBoxes() {
  const CUDA_ARRAY3D_DESCRIPTOR shape = {8, 4, 2, CU_AD_FORMAT_SIGNED_INT32, 1, 0};
  CUmipmappedArray mipmap;
  CUarray array;
  CUDA_ARRAY3D_DESCRIPTOR level;
  CHECK_OK(cuMipmappedArrayCreate(&mipmap, &shape, 2));
  CHECK_OK(cuMipmappedArrayGetLevel(&array, mipmap, 1));
  CHECK_OK(cuArray3DGetDescriptor(&level, array));
  CHECK(level.Width == 4 && level.Height == 2 && level.Depth == 1);
  CHECK_FAILS(INVALID_VALUE, cuMipmappedArrayGetLevel(&array, mipmap, 2));
  CHECK_OK(cuMipmappedArrayGetLevel(&array, mipmap, 0));

  int whole[64], part[2] = {};
  std::iota(whole, whole + 64, 0);
  CUDA_MEMCPY3D in = {}, out = {};
  in.srcMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = whole, in.srcPitch = 32, in.srcHeight = 4;
  in.dstMemoryType = CU_MEMORYTYPE_ARRAY, in.dstArray = array, in.WidthInBytes = 32, in.Height = 4, in.Depth = 2;
  CHECK_OK(cuMemcpy3D(&in));
  out.srcMemoryType = CU_MEMORYTYPE_ARRAY, out.srcArray = array, out.srcXInBytes = 4, out.srcY = 2, out.srcZ = 1;
  out.dstMemoryType = CU_MEMORYTYPE_HOST, out.dstHost = part, out.dstPitch = 4, out.dstHeight = 2;
  out.WidthInBytes = 4, out.Height = 2, out.Depth = 1;
  CHECK_OK(cuMemcpy3D(&out));
  CHECK(part[0] == 49 && part[1] == 57);
  out.srcY = 3;
  CHECK_FAILS(INVALID_VALUE, cuMemcpy3D(&out));

  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY}, described;
  const CUDA_TEXTURE_DESC sampling = {};
  CUtexObject texture;
  resource.res.array.hArray = array;
  CHECK_OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  CHECK_OK(cuTexObjectGetResourceDesc(&described, texture));
  CHECK(described.res.array.hArray == array);
  CHECK_OK(cuTexObjectDestroy(texture));
  CHECK_OK(cuMipmappedArrayDestroy(mipmap));
}

int main() {
  CUfunction add = startDriver();
  rangesAreChecked();
  aPageableSourceMayChangeAtOnce();
  pointersDescribeThemselves();
  adviceHoldsForItsPages();
  aPoolKeepsWhatItsThresholdAllows(add);
  twoMappingsShowTheSamePages(add);
  arraysHoldBoxes();
  return finish();
}
