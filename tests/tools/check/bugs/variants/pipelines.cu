// Hand-overs through mbarriers, asynchronous copies and the atomics of libcu++.
// link: -arch=sm_90
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/atomic>

#include "variants.h"

namespace cg = cooperative_groups;

__device__ unsigned offsetOf(const void* shared) { return __cvta_generic_to_shared(shared); }

__global__ void throughBarrier(int* out, bool fixed) {
  __shared__ unsigned long long barrier;
  __shared__ int slots[64];
  const int t = threadIdx.x;
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(offsetOf(&barrier)) : "memory");
  __syncthreads();
  if (fixed) slots[t] = t;
  unsigned long long state;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(offsetOf(&barrier)) : "memory");
  if (!fixed) slots[t] = t;  // BUG data-race
  for (int done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(offsetOf(&barrier)), "l"(state)
                 : "memory");
  }
  out[t] = slots[63 - t];
}

__global__ void copyAndWait(const int* in, int* out) {
  __shared__ int tile[64];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in, sizeof tile);
  cg::wait(block);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

/// The last block reads what the first wrote, having heard only from the one before it.
__global__ void alongChain(int* data, int* turn, bool fixed) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> mine(turn[blockIdx.x]), next(turn[blockIdx.x + 1]);
  while (blockIdx.x != 0 && mine.load(cuda::memory_order_acquire) == 0) continue;
  data[blockIdx.x] = data[0] + 1;  // BUG data-race
  next.store(1, fixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
}

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  Array<int> in(64), out(64), turns(64);
  throughBarrier<<<1, 64>>>(out, fixed);
  copyAndWait<<<1, 64>>>(in, out);
  alongChain<<<20, 1>>>(out, turns, fixed);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
