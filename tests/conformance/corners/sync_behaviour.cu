// Which calls wait for earlier work, and the legacy and per-thread streams
#include <atomic>
#include <thread>

#include "probe.h"

std::atomic<int> open_, done_;
void gate(void*) {
  for (int i = 0; i < 300 && !open_; ++i) usleep(1000);
  done_ = 1;
}
__global__ void k(int* p) { *p = 1; }
int main() {
  int *d = device<int>(1 << 20), *m = managed<int>(1024), *pinned, *spare;
  static int h[1 << 20];
  cudaMallocHost(&pinned, 4096);
  cudaStream_t s, free_;
  cudaStreamCreate(&s);
  cudaStreamCreateWithFlags(&free_, cudaStreamNonBlocking);
  k<<<1, 1>>>(d);
  cudaArray_t array;
  cudaChannelFormatDesc c = cudaCreateChannelDesc<int>();
  cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
  cudaMemset(d, 0, 4);
  cudaMemcpy(d, d + 8, 4, cudaMemcpyDeviceToDevice);
#define WAITS(stream, ...)                                                                       \
  do {                                                                                           \
    cudaDeviceSynchronize();                                                                     \
    open_ = done_ = 0;                                                                           \
    cudaLaunchHostFunc(stream, gate, nullptr);                                                   \
    cudaError_t e = (__VA_ARGS__);                                                               \
    int w = done_;                                                                               \
    open_ = 1;                                                                                   \
    printf("behind %s: %.80s -> %s, waits %d\n", #stream, #__VA_ARGS__, cudaGetErrorName(e), w); \
  } while (0)
  WAITS(s, cudaMemset(d, 0, 4));
  WAITS(s, cudaMemset(pinned, 0, 4));
  WAITS(s, cudaMemset(m, 0, 4));
  WAITS(s, cudaMemcpy(d, d + 8, 4, cudaMemcpyDeviceToDevice));
  WAITS(s, cudaMemcpy(m, d, 4, cudaMemcpyDeviceToDevice));
  WAITS(s, cudaMemcpy(d, h, 4, cudaMemcpyHostToDevice));
  WAITS(s, cudaMemcpy(h, h + 8, 4, cudaMemcpyHostToHost));
  WAITS(s, cudaMemcpyPeer(d, 0, d + 8, 0, 4));
  WAITS(s, cudaMemcpyAsync(d, h, 4, cudaMemcpyHostToDevice, s));
  WAITS(s, cudaMemcpyAsync(d, h, 1 << 19, cudaMemcpyHostToDevice, s));
  WAITS(s, cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  WAITS(s, cudaMemcpyAsync(pinned, pinned + 8, 4, cudaMemcpyHostToHost, s));
  WAITS(s, cudaStreamQuery(0));
  WAITS(s, cudaStreamSynchronize(0));
  WAITS(cudaStreamLegacy, cudaStreamQuery(s));
  WAITS(cudaStreamLegacy, cudaStreamSynchronize(s));
  WAITS(cudaStreamLegacy, cudaStreamSynchronize(cudaStreamPerThread));
  WAITS(cudaStreamPerThread, cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost));
  WAITS(free_, cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost));
  WAITS(free_, cudaMalloc(&spare, 64));
  WAITS(free_, cudaFree(spare));
  WAITS(free_, cudaFree(nullptr));
  cudaMallocAsync(&spare, 64, s);
  WAITS(free_, cudaFree(spare));
  cudaMallocArray(&array, &c, 8, 8);
  WAITS(free_, cudaFreeArray(array));
  cudaResourceDesc r = {};
  r.resType = cudaResourceTypeLinear;
  r.res.linear.devPtr = d;
  r.res.linear.desc = c;
  r.res.linear.sizeInBytes = 64;
  cudaTextureDesc t = {};
  cudaTextureObject_t x;
  cudaCreateTextureObject(&x, &r, &t, nullptr);
  WAITS(free_, cudaDestroyTextureObject(x));
  cudaIpcMemHandle_t ipc;
  WAITS(free_, cudaIpcGetMemHandle(&ipc, d));
  WAITS(free_, cudaStreamDestroy(free_));
  cudaDeviceSynchronize();
}
