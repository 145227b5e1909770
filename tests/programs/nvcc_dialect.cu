// What nvcc accepts and clang alone would refuse.
#include <cuda/barrier>
#include <iostream>

#include "check.h"

struct Counter {
  __device__ Counter() : value(-1) {}
  int value;
};

template <class T>
struct Box {
  T value = T(7);
};

template <class T>
std::ostream& operator<<(std::ostream& stream, const Box<T>& box);

// clang-format off
template <class T>
struct Friendly {
  friend std::ostream& operator<<<T>(std::ostream& stream, const Box<T>& box);
};

template <class T>
__global__ void sharedObjects(int* out) {
  __shared__ Counter counter;
  __shared__ T boxes[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) float aligned[8];
  if (threadIdx.x == 0) init(&barrier, blockDim.x), counter.value = blockIdx.x;
  __syncthreads();
  boxes[threadIdx.x].value = threadIdx.x;
  barrier.arrive_and_wait();
  const auto mirrored = [=] { return boxes[31 - threadIdx.x].value; };
  out[blockIdx.x * 32 + threadIdx.x] = mirrored() + 100 * counter.value;
  if (!__isShared(&counter) || !__isShared(boxes) || reinterpret_cast<size_t>(aligned) % 16 != 0) out[0] = -1;
}

__global__ void lanes(int* out, size_t wide) {
  int lane;
  asm volatile("mov.u32 %0, %laneid;" : "=r"(lane));
  const int narrowed[] = {wide};
#pragma unroll
  if (lane >= 0) out[threadIdx.x] = lane + narrowed[0];
}

struct Pair {
  char tag;
  double weight;
};

template <class T>
__global__ void child(T* out, char offset, Pair pair) { out[threadIdx.x] = threadIdx.x + offset + pair.tag * pair.weight; }

__global__ void descend(int* out, int depth) {
  if (depth > 0) descend<<<1, 1>>>(out, depth - 1);
  else child<<<1, 4, 0, 0>>>(out, 10, Pair{2, 50.0});
}

__managed__ int total = 5;
__managed__ int table[4] = {1, 2, 3, 4};
__global__ void addTable() { atomicAdd(&total, table[threadIdx.x]); }

/// Runs before main.
const int early = (addTable<<<1, 1>>>(), cudaDeviceSynchronize(), total);

int main() {
  Managed<int> out(64);
  sharedObjects<Box<int>> << <2, 32 >> > (out);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[0], 31);
  CHECK_EQ(out[33], 130);

  lanes<<<1, 64>>>(out, 1000);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[35], 1003);

  descend<<<1, 1>>>(out, 2);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[3], 113);

  CHECK_EQ(early, 6);
  table[3] = 40;
  addTable<<<1, 4>>>();
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(total, 52);
  return finish();
}
