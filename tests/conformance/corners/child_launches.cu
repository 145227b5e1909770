// Kernels that launch kernels: errors, the pending limit, and whether a child runs while its parent does
// link: -rdc=true -lcudadevrt
#include "probe.h"

__global__ void child(int* p) { atomicAdd(p, 1); }
__global__ void wrong(int* o) {
  child<<<1, 2000>>>(o + 7);
  o[0] = cudaGetLastError();
  child<<<0, 1>>>(o + 7);
  o[1] = cudaGetLastError();
  child<<<1, 1, 100000>>>(o + 7);
  o[2] = cudaGetLastError();
  cudaStream_t s;
  o[3] = cudaStreamCreateWithFlags(&s, cudaStreamDefault);
  cudaEvent_t e;
  o[4] = cudaEventCreateWithFlags(&e, cudaEventDefault);
}
__global__ void many(int* o) {
  for (int i = 0; i < 5000; ++i) {
    child<<<1, 1, 0, cudaStreamTailLaunch>>>(o);
    if (cudaError_t e = cudaGetLastError()) {
      o[1] = e;
      o[2] = i;
      return;
    }
  }
}
__global__ void waits(volatile int* o) {
  child<<<1, 1, 0, cudaStreamFireAndForget>>>((int*)o);
  for (int i = 0; i < 2000000 && !o[0]; ++i) __nanosleep(100);
  o[1] = o[0];
}
int main() {
  apart("errors", [] {
    int* o = managed<int>(8);
    wrong<<<1, 1>>>(o);
    SHOW(cudaDeviceSynchronize());
    printf("%d %d %d; blocking stream %d; timed event %d\n", o[0], o[1], o[2], o[3], o[4]);
  });
  apart("5000 pending launches", [] {
    int* o = managed<int>(8);
    many<<<1, 1>>>(o);
    SHOW(cudaDeviceSynchronize());
    printf("ran %d; error %d at %d\n", o[0], o[1], o[2]);
  });
  apart("a parent that watches its child", [] {
    int* o = device<int>(8);
    waits<<<1, 1>>>(o);
    int h[2];
    SHOW(cudaMemcpy(h, o, 8, cudaMemcpyDeviceToHost));
    printf("saw it: %d\n", h[1]);
  });
}
