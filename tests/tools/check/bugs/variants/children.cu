// Races with child kernels, and with an allocation that is made in a stream's order.
#include "variants.h"

__global__ void set(int* data, int value) { data[threadIdx.x] = value; }
__global__ void add(int* data) { data[threadIdx.x] += 1; }
__global__ void save(int* data) { data[64] = data[0]; }
__global__ void relay(int* data) { set<<<1, 32>>>(data, 2); }

__global__ void loose(int* data, bool fixed) {
  set<<<1, 32, 0, fixed ? nullptr : cudaStreamFireAndForget>>>(data, threadIdx.x);  // BUG stream-race
}

__global__ void fromEachBlock(int* data, bool fixed) {
  add<<<1, 32>>>(data + blockIdx.x * (fixed ? 32 : 31));  // BUG stream-race
}

__global__ void impatient(int* data, bool fixed) {
  data[0] = 1;
  relay<<<1, 1>>>(data);
  if (fixed) {
    save<<<1, 1, 0, cudaStreamTailLaunch>>>(data);
  } else {
    data[64] = data[0];  // BUG stream-race
  }
}

/// Each half is a child's, and the whole is the tail's.
__global__ void divide(int* data, int count) {
  if (count == 1) {
    *data = 1;
    return;
  }
  data[0] = data[count - 1] = 0;
  divide<<<1, 1, 0, cudaStreamFireAndForget>>>(data, count / 2);
  divide<<<1, 1, 0, cudaStreamFireAndForget>>>(data + count / 2, count / 2);
  if (count >= 32) add<<<1, 32, 0, cudaStreamTailLaunch>>>(data);
}

__global__ void fillLate(int* data) { relay<<<1, 1>>>(data); }

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  Array<int> data(256);
  loose<<<1, 2>>>(data, fixed);
  fromEachBlock<<<2, 1>>>(data, fixed);
  impatient<<<1, 1>>>(data, fixed);
  divide<<<1, 1>>>(data, 256);

  int* managed = nullptr;
  cudaMallocManaged(&managed, 32 * sizeof(int));
  fillLate<<<1, 1>>>(managed);
  if (fixed) cudaDeviceSynchronize();
  puts(managed[0] == 2 ? "ok" : "wrong");  // BUG stream-race
  cudaFree(managed);

  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  int* lent = nullptr;
  cudaMallocAsync(&lent, 32 * sizeof(int), first);
  set<<<1, 32, 0, fixed ? first : second>>>(lent, 1);  // BUG stream-race
  cudaFree(lent);
}
