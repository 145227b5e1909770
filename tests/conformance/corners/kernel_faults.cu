// The error that each kind of fault in a kernel gives
#include <mma.h>

#include "probe.h"

__constant__ int table[4];
__global__ void trap() { __trap(); }
__global__ void sharedPast(int i, int* o) {
  __shared__ int s[4];
  s[i] = 1;
  __syncthreads();
  *o = s[0];
}
__global__ void sharedMisaligned(int i, int* o) {
  __shared__ int s[4];
  *(volatile int*)((char*)s + i) = 1;
  *o = s[0];
}
__global__ void localAtomic(int pick, int* o) {
  int v = 0;
  atomicAdd(pick ? &v : o, 1);
  *o = v;
}
__global__ void constantWrite(int pick, int* o) { *(volatile int*)(pick ? table : o) = 1; }
__device__ __noinline__ int deep(int n) {
  volatile int pad[16];
  pad[n & 15] = n;
  return n ? deep(n - 1) + pad[n & 15] : 0;
}
__global__ void recursion(int n, int* o) { *o = deep(n); }
__global__ void copyMisaligned(const char* from) {
  __shared__ __align__(16) char s[64];
  asm volatile(
      "cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"((unsigned)__cvta_generic_to_shared(s)),
      "l"(from));
}
__global__ void rowMisaligned(int at, unsigned* o) {
  __shared__ __align__(16) char s[512];
  s[threadIdx.x] = 0;
  unsigned r;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(r)
               : "r"((unsigned)__cvta_generic_to_shared(s + at + threadIdx.x % 8 * 16)));
  *o = r;
}
__global__ void tileMisaligned(const half* p, int stride, float* o) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half s[1024];
  s[threadIdx.x] = p[0];
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  load_matrix_sync(a, s, stride);
  *o = a.x[0];
}
#define CASE(...)                                              \
  apart(#__VA_ARGS__, [] {                                     \
    int* o = device<int>(64);                                  \
    (void)o;                                                   \
    __VA_ARGS__;                                               \
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())); \
  })
int main() {
  CASE(trap<<<1, 1>>>());
  CASE(sharedPast<<<1, 1>>>(20000, o));
  CASE(sharedPast<<<1, 1>>>(100, o));
  CASE(sharedMisaligned<<<1, 1>>>(2, o));
  CASE(localAtomic<<<1, 1>>>(1, o));
  CASE(constantWrite<<<1, 1>>>(1, o));
  CASE(recursion<<<1, 1>>>(40, o));
  CASE(recursion<<<1, 1>>>(100000, o));
  CASE(copyMisaligned<<<1, 1>>>((char*)o + 4));
  CASE(rowMisaligned<<<1, 32>>>(4, (unsigned*)o));
  CASE(tileMisaligned<<<1, 32>>>((half*)o, 18, (float*)o));
}
