// Limits, flags and attributes: what is refused, clamped or rounded
#include "probe.h"

__global__ void prints() { printf("kernel\n"); }
__global__ void mallocs(int n) {
  if (n) free(malloc(n));
}
void show(const char* name, cudaLimit limit) {
  size_t v = 0;
  cudaError_t e = cudaDeviceGetLimit(&v, limit);
  printf("  %s: %s %zu\n", name, cudaGetErrorName(e), v);
  cudaGetLastError();
}
#define SET(limit, value)                 \
  SHOW(cudaDeviceSetLimit(limit, value)); \
  show(#limit, limit)
#define ATTR(a)                       \
  do {                                \
    int v = -1;                       \
    cudaDeviceGetAttribute(&v, a, 0); \
    printf("%s %d\n", #a, v);         \
  } while (0)
int main() {
  for (int i = 0; i <= 6; ++i) show("default", (cudaLimit)i);
  SET(cudaLimitDevRuntimeSyncDepth, 4);
  SET(cudaLimitMaxL2FetchGranularity, 32);
  SET(cudaLimitMaxL2FetchGranularity, 1000);
  SET(cudaLimitPersistingL2CacheSize, 1000);
  SET(cudaLimitPersistingL2CacheSize, size_t(1) << 32);
  SET(cudaLimitStackSize, 1);
  SET(cudaLimitStackSize, 400000);
  SET(cudaLimitStackSize, 1024);
  SET(cudaLimitPrintfFifoSize, 100);
  SET(cudaLimitMallocHeapSize, 100);
  SET(cudaLimitMallocHeapSize, size_t(1) << 40);
  SET(cudaLimitMallocHeapSize, 8 << 20);
  prints<<<1, 1>>>();
  cudaDeviceSynchronize();
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  mallocs<<<1, 1>>>(0);
  cudaDeviceSynchronize();
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  unsigned flags;
  cudaGetDeviceFlags(&flags);
  printf("flags %u\n", flags);
  cudaStream_t s;
  SHOW(cudaStreamCreateWithFlags(&s, 2));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
  cudaStreamCreate(&s);
  cudaStreamAttrValue v = {};
  v.accessPolicyWindow.base_ptr = device<char>(4096);
  v.accessPolicyWindow.num_bytes = size_t(1) << 32;
  v.accessPolicyWindow.hitRatio = 0.5f;
  SHOW(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &v));
  v.accessPolicyWindow.num_bytes = 4096;
  v.accessPolicyWindow.hitRatio = 2;
  SHOW(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &v));
  cudaEvent_t a, b;
  float ms;
  cudaEventCreate(&a);
  cudaEventCreate(&b);
  SHOW(cudaEventElapsedTime(&ms, a, b));
  SHOW(cudaEventQuery(a));
  SHOW(cudaEventRecordWithFlags(a, s, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(s, a, cudaEventWaitExternal));
  int blocks = -1;
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, prints, 2048, 0));
  printf("blocks %d\n", blocks);
  SHOW(cudaFuncSetAttribute(prints, cudaFuncAttributeRequiredClusterWidth, 1));
  ATTR(cudaDevAttrClusterLaunch);
  ATTR(cudaDevAttrSparseCudaArraySupported);
  ATTR(cudaDevAttrDeferredMappingCudaArraySupported);
  ATTR(cudaDevAttrTimelineSemaphoreInteropSupported);
  ATTR(cudaDevAttrHostRegisterReadOnlySupported);
  ATTR(cudaDevAttrMemoryPoolSupportedHandleTypes);
  ATTR(cudaDevAttrPageableMemoryAccess);
}
