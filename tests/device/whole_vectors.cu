// One block stores vectors of equal elements while another loads them. It prints how many came in parts.
// Its arguments are the numbers of rounds and of scans.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_scan.cuh>

__device__ void put(uint2* to, unsigned value) {
  asm volatile("st.relaxed.gpu.v2.u32 [%0], {%1, %1};" ::"l"(to), "r"(value) : "memory");
}
__device__ void put(ulonglong2* to, unsigned long long value) {
  asm volatile("st.volatile.v2.u64 [%0], {%1, %1};" ::"l"(to), "l"(value) : "memory");
}
__device__ bool isTorn(const uint2* from) {
  unsigned x, y;
  asm volatile("ld.relaxed.gpu.v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"(from) : "memory");
  return x != y;
}
__device__ bool isTorn(const ulonglong2* from) {
  unsigned long long x, y;
  asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(x), "=l"(y) : "l"(from) : "memory");
  return x != y;
}

template <class Vector, int kStride>
__global__ void race(Vector* vectors, int* torn, int rounds) {
  Vector* own = vectors + kStride * static_cast<int>(threadIdx.x);
  for (int round = 0; round < rounds; ++round) {
    if (blockIdx.x == 0) put(own, round);
    if (blockIdx.x != 0 && isTorn(own)) atomicAdd(torn, 1);
  }
}

template <class Vector>
void raceInEachWay(int* torn, int rounds) {
  Vector* vectors;
  cudaMalloc(&vectors, 1024 * sizeof(Vector));
  cudaMemset(vectors, 0, 1024 * sizeof(Vector));
  race<Vector, 0><<<2, 1>>>(vectors, torn, rounds);
  race<Vector, -1><<<2, 2>>>(vectors + 32, torn, rounds);
  race<Vector, 17><<<2, 2>>>(vectors, torn, rounds);
}

/// A tile that sees the flag of one store with the sum of another gets a wrong prefix.
int wrongScans(int times) {
  constexpr int kCount = 10000;
  int *ones, *sums, *scratch, wrong = 0;
  size_t bytes = 1 << 20;
  cudaMallocManaged(&ones, kCount * sizeof(int)), cudaMallocManaged(&sums, kCount * sizeof(int));
  cudaMalloc(&scratch, bytes);
  std::fill_n(ones, kCount, 1);
  while (times-- > 0) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, ones, sums, kCount);
    cudaDeviceSynchronize();
    wrong += sums[kCount - 1] != kCount;
  }
  return wrong;
}

int main(int, char** arguments) {
  int* torn;
  cudaMallocManaged(&torn, sizeof(int));
  *torn = 0;
  raceInEachWay<uint2>(torn, atoi(arguments[1]));
  raceInEachWay<ulonglong2>(torn, atoi(arguments[1]));
  const int wrong = wrongScans(atoi(arguments[2]));
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%s, %d torn, %d wrong\n", cudaGetErrorName(error), *torn, wrong);
}
