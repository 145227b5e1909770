// Races within a launch, barriers and masks, beside the correct idioms that look like them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "variants.h"

namespace cg = cooperative_groups;

constexpr unsigned kAll = 0xffffffff;

__global__ void clearThenCount(int* out, bool fixed) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  if (fixed) __syncthreads();
  atomicAdd(&count, 1);  // BUG data-race
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

__global__ void clearInFirstBlock(int* total, bool fixed) {
  if (!fixed && blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  // BUG data-race
  __syncthreads();
  atomicAdd(total, 1);
}

__global__ void overwriteTile(const float* in, float* out, bool fixed) {
  __shared__ float tile[16][16];
  float sum = 0;
  for (int step = 0; step < 2; ++step) {
    tile[threadIdx.y][threadIdx.x] = in[step];  // BUG data-race
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile[k][threadIdx.x];
    if (fixed) __syncthreads();
  }
  out[threadIdx.y * 16 + threadIdx.x] = sum;
}

__global__ void lastReaderWrites(int* data, int* out, bool fixed) {
  out[threadIdx.x] = data[0];
  if (fixed) __syncthreads();
  if (threadIdx.x == blockDim.x - 1) data[0] = 1;  // BUG data-race
}

__global__ void narrowAtomic(int* total, bool fixed) {
  if (fixed) atomicAdd(total, 1);
  if (!fixed) atomicAdd_block(total, 1);  // BUG data-race
}

__global__ void passMessage(int* data, volatile int* flag, bool fixed) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    data[0] = 1;  // BUG data-race
    fixed ? __threadfence() : __threadfence_block();
    *flag = 1;
  } else {
    while (*flag == 0) continue;
    __threadfence();
    data[1] = data[0];
  }
}

__global__ void unlockEarly(int* lock, int* count, bool fixed) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  if (!fixed) atomicExch(lock, 0);
  *count += 1;  // BUG data-race
  __threadfence();
  if (fixed) atomicExch(lock, 0);
}

__global__ void wrongHalf(int* out, bool fixed) {
  __shared__ int slots[32];
  const int t = threadIdx.x;
  slots[t] = t;
  __syncwarp(t < 16 ? 0xffff : 0xffff0000);
  out[t] = slots[t ^ (fixed ? 8 : 16)];  // BUG data-race
}

__global__ void neighbourBytes(char* text, bool fixed) {
  __shared__ char letters[128];
  letters[threadIdx.x] = 'a';
  if (fixed) __syncthreads();
  text[threadIdx.x] = letters[127 - threadIdx.x];  // BUG data-race
}

__global__ void wrongBarrier(int* out, bool fixed) {
  __shared__ int slots[128];
  const int t = threadIdx.x;
  slots[t] = t;
  asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64));
  out[t] = slots[t ^ (fixed ? 32 : 64)];  // BUG data-race
}

__global__ void spinOnPlainFlag(bool fixed) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) flag = 1;
  if (fixed) __syncthreads();
  while (threadIdx.x == 0 && flag == 0) continue;  // BUG data-race
}

__global__ void barrierInBranch(int* out, bool fixed) {
  if (fixed || threadIdx.x < 32) __syncthreads();  // BUG barrier-divergence
  out[threadIdx.x] = 1;
  __syncthreads();
}

__global__ void sumOfSome(int* out, int count, bool fixed) {
  const int t = threadIdx.x;
  const unsigned mask = __ballot_sync(kAll, t < count);
  if (t >= count) return;
  int sum = t;
  for (int gap = 16; gap > 0; gap /= 2) {
    const int other = __shfl_down_sync(mask, sum, gap);  // BUG warp-mask
    if (!fixed || t + gap < count) sum += other;
  }
  if (t == 0) *out = sum;
}

/// Lanes from 8 on take from absent lanes, but lane 0 never gets what they took.
__global__ void sumOfHalf(int* out) {
  int sum = threadIdx.x;
  for (int gap = 8; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffff, sum, gap);
  if (threadIdx.x == 0) *out = sum;
}

__global__ void retryUntilSwapped(int* product, int* found) {
  int old = *product, guess = 0;
  do {
    guess = old;
    old = atomicCAS(product, guess, guess * 3 + 1);
  } while (old != guess);
  if (threadIdx.x % 2 == 0) *found = 1;
}

__global__ void allFenceOneSignals(int* data, unsigned* done, int* out) {
  __shared__ bool isLast;
  data[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) isLast = atomicAdd(done, 1) == gridDim.x - 1;
  __syncthreads();
  for (int block = 0; isLast && block < gridDim.x; ++block) out[threadIdx.x] += data[block * blockDim.x + threadIdx.x];
  if (isLast && threadIdx.x == 0) *done = 0;
}

__global__ void rotateThroughGrid(int* data, int* out) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    const int next = data[(i + 100) % grid.size()];
    grid.sync();
    data[i] = next + 1;
    grid.sync();
  }
  out[i] = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), data[i], cg::plus<int>());
}

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  Array<int> data(512), out(512), flags(8);
  Array<float> in(2), sums(256);
  Array<char> text(128, false);
  clearThenCount<<<1, 64>>>(out, fixed);
  clearInFirstBlock<<<4, 32>>>(out, fixed);
  overwriteTile<<<1, dim3(16, 16)>>>(in, sums, fixed);
  lastReaderWrites<<<1, 64>>>(data, out, fixed);
  narrowAtomic<<<4, 32>>>(out, fixed);
  passMessage<<<2, 32>>>(data, flags, fixed);
  unlockEarly<<<2, 32>>>(flags + 1, out, fixed);
  wrongHalf<<<1, 32>>>(out, fixed);
  neighbourBytes<<<1, 128>>>(text, fixed);
  wrongBarrier<<<1, 128>>>(out, fixed);
  spinOnPlainFlag<<<1, 64>>>(fixed);
  barrierInBranch<<<1, 64>>>(out, fixed);
  sumOfSome<<<1, 32>>>(out, 20, fixed);

  sumOfHalf<<<1, 16>>>(out);
  retryUntilSwapped<<<4, 64>>>(data, out);
  allFenceOneSignals<<<8, 64>>>(data, reinterpret_cast<unsigned*>(flags + 2), out);
  int *dataArgument = data, *outArgument = out;
  void* arguments[] = {&dataArgument, &outArgument};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotateThroughGrid), 8, 64, arguments);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
