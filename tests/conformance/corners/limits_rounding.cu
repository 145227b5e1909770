// How limits are rounded, the attributes of streams and launches, advice, and the device's own runtime
// link: -rdc=true -lcudadevrt
#include "probe.h"

__global__ void nothing() {}
__global__ void allocates(size_t bytes, int* succeeded) {
  void* block = malloc(bytes);
  *succeeded = block != nullptr;
  free(block);
}
__global__ void totalShared(unsigned* bytes) {
  __shared__ volatile char own[10];
  own[threadIdx.x] = 1;
  asm("mov.u32 %0, %%total_smem_size;" : "=r"(*bytes));
}
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void launches(int* results, int wanted) {
  for (int i = 0; i < wanted && results[1] == 0; ++i) {
    count<<<1, 1, 0, cudaStreamTailLaunch>>>(results);
    results[1] = cudaGetLastError();
  }
}
__global__ void creates(int* results) {
  cudaStream_t stream;
  cudaEvent_t event;
  for (unsigned flags = 0; flags < 4; ++flags) {
    results[flags] = cudaStreamCreateWithFlags(&stream, flags);
    results[4 + flags] = cudaEventCreateWithFlags(&event, flags);
  }
}

void sweep(const char* title, cudaLimit limit, std::initializer_list<size_t> values) {
  size_t before = 0, now = 0;
  cudaDeviceGetLimit(&before, limit);
  for (const size_t value : values) {
    const cudaError_t error = cudaDeviceSetLimit(limit, value);
    cudaDeviceGetLimit(&now, limit);
    std::printf("%s %zu -> %d, %zu\n", title, value, error, now);
  }
  cudaDeviceSetLimit(limit, before);
  cudaGetLastError();
}

void limits() {
  sweep("stack", cudaLimitStackSize, {0, 17, 1000, 524288, 600000});
  sweep("printf", cudaLimitPrintfFifoSize, {0, 524289, 1000000, 1 << 20, 10000001, 100 << 20});
  sweep("heap", cudaLimitMallocHeapSize,
        {0, (4 << 20) + 1, 5000000, 10000001, 100 << 20, size_t{1} << 34, size_t{1} << 35});
  sweep("pending", cudaLimitDevRuntimePendingLaunchCount, {0, 1, 33, 100, 5000});
  sweep("fetch", cudaLimitMaxL2FetchGranularity, {0, 1, 33, 64, 100, 128, 129});
  sweep("persisting", cudaLimitPersistingL2CacheSize, {0, 3276801, 10000000, 32768000, 32768001});
  sweep("unknown", cudaLimit(99), {1});
}

cudaError_t setWindow(cudaStream_t stream, size_t bytes, float ratio, int hit = 2, int miss = 1) {
  static char* const base = device<char>(4096);
  cudaStreamAttrValue value = {};
  value.accessPolicyWindow = {base, bytes, ratio, cudaAccessProperty(hit), cudaAccessProperty(miss)};
  return cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
}

cudaError_t setNumber(cudaStream_t stream, cudaLaunchAttributeID id, int number) {
  cudaStreamAttrValue value = {};
  value.priority = number;
  return cudaStreamSetAttribute(stream, id, &value);
}

void attributes(cudaStream_t stream) {
  int most = 0;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxAccessPolicyWindowSize, 0);
  SHOW(setWindow(stream, most, 1));
  SHOW(setWindow(stream, most + 1, 1));
  SHOW(setWindow(stream, 4096, -1));
  SHOW(setWindow(stream, 0, 2));
  SHOW(setWindow(stream, 4096, 1, 9));
  SHOW(setWindow(stream, 4096, 1, 2, 2));
  SHOW(setWindow(stream, 0, 0));
  SHOW(setNumber(stream, cudaLaunchAttributeSynchronizationPolicy, 0));
  SHOW(setNumber(stream, cudaLaunchAttributeSynchronizationPolicy, 9));
  SHOW(setNumber(stream, cudaLaunchAttributeMemSyncDomain, 9));
  SHOW(setNumber(stream, cudaLaunchAttributeMemSyncDomainMap, 9));
  SHOW(setNumber(stream, cudaLaunchAttributeCooperative, 1));
}

int rangeAttribute(char* start, size_t bytes, cudaMemRangeAttribute attribute) {
  int value = 77;
  cudaMemRangeGetAttribute(&value, sizeof value, attribute, start, bytes);
  return value;
}

void advice(cudaStream_t stream) {
  char* m = managed<char>(1 << 16);
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0},
                        node = {cudaMemLocationTypeHostNuma, 0};
  SHOW(cudaMemAdvise(m, 4096, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(m + 8192 + 10, 8192, cudaMemAdviseSetReadMostly, gpu));
  for (int page = 0; page < 6; ++page)
    std::printf("page %d is read mostly: %d\n", page,
                rangeAttribute(m + page * 4096, 4096, cudaMemRangeAttributeReadMostly));
  SHOW(cudaMemAdvise(m, 4096, cudaMemAdviseSetAccessedBy, host));
  SHOW(cudaMemAdvise(m, 4096, cudaMemAdviseUnsetAccessedBy, node));
  SHOW(cudaMemAdvise(m, 4096, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeDevice, 99}));
  SHOW(cudaMemAdvise(m, 4096, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 99}));
  SHOW(cudaStreamAttachMemAsync(stream, m, 4096));
  SHOW(cudaStreamAttachMemAsync(stream, m, 1 << 16));
  char* pinned;
  cudaMallocHost(&pinned, 64);
  SHOW(cudaFreeAsync(pinned, stream));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(m));
}

int main() {
  limits();
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  attributes(stream);
  advice(stream);
  int* results = managed<int>(8);
  for (const size_t bytes : {0, 1, 1000}) {
    totalShared<<<1, 1, bytes>>>(reinterpret_cast<unsigned*>(results));
    showValues("total shared memory", results, 1);
  }
  creates<<<1, 1>>>(results);
  showValues("streams and events in a kernel, by flags", results, 8);
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100);
  results[0] = results[1] = 0;
  launches<<<1, 1>>>(results, 5000);
  showValues("launches under a limit of 100, and the error", results, 2);
  for (const size_t bytes : {7 << 20, (8 << 20) - (1 << 18), (8 << 20) - 4096}) {
    allocates<<<1, 1>>>(bytes, results);
    showValues("malloc", results, 1);
  }
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 8 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20));
}
