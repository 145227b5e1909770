// Which calls are allowed while a stream captures, and which nodes they leave
#include "probe.h"

__global__ void k(int* p) {
  if (p) *p += 1;
}
__device__ int symbol;
void callback(cudaStream_t, cudaError_t, void*) {}
int main() {
  int *d = device<int>(64), *m = managed<int>(4096), *pooled, *pooled2, h = 0, *pinned;
  cudaMallocHost(&pinned, 64);
  cudaStream_t s, other;
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEvent_t done, done2;
  cudaEventCreate(&done);
  cudaEventCreate(&done2);
  cudaEventRecord(done, other);
  cudaEventRecord(done2, other);
  cudaMallocAsync(&pooled, 256, other);
  cudaMallocAsync(&pooled2, 256, other);
  k<<<1, 1>>>(d);
  cudaMemcpyToSymbol(symbol, &h, 4);
  cudaGraph_t g0;
  cudaGraphExec_t x0, x1;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  k<<<1, 1, 0, s>>>(d);
  cudaStreamEndCapture(s, &g0);
  cudaGraphInstantiate(&x0, g0);
  cudaDeviceSynchronize();
  cudaMemLocation here = {};
  here.type = cudaMemLocationTypeDevice;
  void* p;
  size_t a, b;
  float ms;
  cudaStream_t fresh;
  int n;
  unsigned flags;
  unsigned long long id;
#define IN(...)                                                                                                  \
  do {                                                                                                           \
    cudaGraph_t g = nullptr;                                                                                     \
    size_t nodes = 0;                                                                                            \
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);                                                      \
    cudaError_t e = (__VA_ARGS__), end = cudaStreamEndCapture(s, &g);                                            \
    if (g) cudaGraphGetNodes(g, nullptr, &nodes);                                                                \
    printf("%.70s -> %s; end %s; %zu nodes\n", #__VA_ARGS__, cudaGetErrorName(e), cudaGetErrorName(end), nodes); \
    cudaGetLastError();                                                                                          \
    cudaDeviceSynchronize();                                                                                     \
  } while (0)
  IN(cudaEventQuery(done));
  IN(cudaEventSynchronize(done));
  IN(cudaEventElapsedTime(&ms, done, done2));
  IN(cudaStreamQuery(other));
  IN(cudaStreamSynchronize(other));
  IN(cudaStreamSynchronize(0));
  IN(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
  IN(cudaMemset(d, 0, 4));
  IN(cudaMemcpyToSymbol(symbol, &h, 4));
  IN(cudaMemcpyAsync(d, &h, 4, cudaMemcpyHostToDevice, s));
  IN(cudaMemcpyAsync(&h, pinned, 4, cudaMemcpyHostToHost, s));
  IN(cudaMemcpyAsync(d, &h, 0, cudaMemcpyHostToDevice, s));
  IN(cudaMemcpyPeerAsync(d, 0, d + 8, 0, 4, s));
  IN(cudaMallocAsync(&p, 256, other));
  IN(cudaFreeAsync(pooled, s));
  IN(cudaFreeAsync(pooled, other));
  IN(cudaFree(pooled2));
  IN(cudaFree(nullptr));
  IN(cudaMemPrefetchAsync(m, 4096, here, 0, s));
  IN(cudaStreamAttachMemAsync(s, m));
  IN(cudaMemAdvise(m, 4096, cudaMemAdviseSetReadMostly, here));
  IN(cudaGraphLaunch(x0, s));
  IN(cudaGraphLaunch(x0, other));
  IN(cudaGraphUpload(x0, s));
  IN(cudaGraphInstantiate(&x1, g0));
  IN(cudaStreamAddCallback(s, callback, nullptr, 0));
  IN(cudaStreamCreate(&fresh));
  IN(cudaStreamDestroy(fresh));
  IN(cudaMemGetInfo(&a, &b));
  IN(cudaStreamGetPriority(s, &n));
  IN(cudaStreamGetFlags(s, &flags));
  IN(cudaStreamGetId(s, &id));
  IN(cudaStreamWaitEvent(s, done));
  IN(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
}
