// Memory pools, and advice on managed memory
#include "probe.h"

unsigned long long attr(cudaMemPool_t p, cudaMemPoolAttr a) {
  unsigned long long v = 0;
  cudaMemPoolGetAttribute(p, a, &v);
  return v;
}
void show(const char* when, cudaMemPool_t p) {
  printf("%s: used %llu, reserved %llu\n", when, attr(p, cudaMemPoolAttrUsedMemCurrent),
         attr(p, cudaMemPoolAttrReservedMemCurrent));
}
int range(void* p, size_t n, cudaMemRangeAttribute a) {
  int v = 77;
  cudaMemRangeGetAttribute(&v, 4, a, p, n);
  cudaGetLastError();
  return v;
}
int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaMemPoolProps props = {};
  props.allocType = cudaMemAllocationTypePinned;
  props.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool, small, usual;
  cudaMemPoolCreate(&pool, &props);
  char *a, *b;
  cudaMallocFromPoolAsync(&a, 1000, pool, s);
  show("1000 bytes", pool);
  cudaFreeAsync(a, s);
  cudaStreamSynchronize(s);
  show("freed", pool);
  unsigned long long most = ~0ULL;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &most);
  for (int i = 0; i < 64; ++i) {
    cudaMallocFromPoolAsync(&a, (16 << 20) - i * 4096, pool, s);
    cudaFreeAsync(a, s);
    cudaStreamSynchronize(s);
  }
  show("64 shrinking blocks of about 16 MiB, one at a time", pool);
  cudaMemPoolTrimTo(pool, 0);
  show("trimmed", pool);
  cudaMallocFromPoolAsync(&a, 4096, pool, s);
  cudaIpcMemHandle_t ipc;
  SHOW(cudaIpcGetMemHandle(&ipc, a));
  SHOW(cudaFreeAsync(a + 8, s));
  SHOW(cudaMemPoolDestroy(pool));
  SHOW(cudaMemsetAsync(a, 0, 4096, s));
  SHOW(cudaFreeAsync(a, s));
  props.maxSize = 1 << 20;
  SHOW(cudaMemPoolCreate(&small, &props));
  SHOW(cudaMallocFromPoolAsync(&b, 8 << 20, small, s));
  SHOW(cudaMallocFromPoolAsync(&b, 64 << 20, small, s));
  cudaDeviceGetDefaultMemPool(&usual, 0);
  SHOW(cudaMemPoolDestroy(usual));
  SHOW(cudaMallocAsync(&b, size_t(1) << 44, s));
  SHOW(cudaFreeAsync(device<char>(64), s));
  SHOW(cudaFreeAsync(managed<char>(64), s));
  props = {};
  props.allocType = cudaMemAllocationTypePinned;
  props.location.type = cudaMemLocationTypeHostNuma;
  SHOW(cudaMemPoolCreate(&pool, &props));
  cudaMemLocation gpu = {}, host = {}, wrong = {};
  gpu.type = wrong.type = cudaMemLocationTypeDevice;
  wrong.id = 99;
  host.type = cudaMemLocationTypeHost;
  cudaMemAccessFlags flags;
  cudaMemPoolGetAccess(&flags, pool, &gpu);
  printf("the device's access to a host pool: %d\n", (int)flags);
  char *m = managed<char>(1 << 20), *d = device<char>(4096);
  SHOW(cudaMemAdvise(d, 4096, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemPrefetchAsync(d, 4096, gpu, 0, s));
  SHOW(cudaMemPrefetchAsync(m, 0, gpu, 0, s));
  SHOW(cudaMemPrefetchAsync(m, 4096, wrong, 0, s));
  SHOW(cudaMemPrefetchAsync(m, 2 << 20, gpu, 0, s));
  SHOW(cudaMemAdvise(m + 10, 10, cudaMemAdviseSetReadMostly, gpu));
  printf("read-mostly: page %d, whole %d\n", range(m, 4096, cudaMemRangeAttributeReadMostly),
         range(m, 1 << 20, cudaMemRangeAttributeReadMostly));
  SHOW(cudaMemAdvise(m, 1 << 20, cudaMemAdviseSetPreferredLocation, host));
  printf("preferred %d, type %d\n", range(m, 4096, cudaMemRangeAttributePreferredLocation),
         range(m, 4096, cudaMemRangeAttributePreferredLocationType));
  host.type = cudaMemLocationTypeHostNuma;
  SHOW(cudaMemAdvise(m, 1 << 20, cudaMemAdviseSetPreferredLocation, host));
  printf("type %d, id %d\n", range(m, 4096, cudaMemRangeAttributePreferredLocationType),
         range(m, 4096, cudaMemRangeAttributePreferredLocationId));
  SHOW(cudaMemAdvise(m, 1 << 20, cudaMemAdviseSetAccessedBy, host));
  SHOW(cudaStreamAttachMemAsync(s, m + 4096));
  SHOW(cudaStreamAttachMemAsync(0, m));
  SHOW(cudaDeviceSynchronize());
}
