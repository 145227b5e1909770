// Blocks wait for a later one, or for the host, in every way that works on a GPU.
#include "check.h"

struct ThroughSharedMemory {
  static __device__ void wait(unsigned* flag) {
    __shared__ unsigned seen;
    do {
      __syncthreads();
      if (threadIdx.x == 0) seen = atomicAdd(flag, 0);
      __syncthreads();
    } while (seen == 0);
  }
};

struct ByBarrierVote {
  static __device__ void wait(const volatile unsigned* flag) {
    while (__syncthreads_or(threadIdx.x == 0 && *flag != 0) == 0) continue;
  }
};

struct ByShuffle {
  static __device__ void wait(unsigned* flag) {
    while (__shfl_sync(~0U, threadIdx.x % 32 == 0 ? atomicOr(flag, 0) : 0, 0) == 0) continue;
  }
};

struct WithFence {
  static __device__ void wait(const unsigned* flag) {
    while (*flag == 0) __threadfence();
  }
};

struct PastTheCache {
  static __device__ void wait(const unsigned* flag) {
    unsigned value = 0;
    // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly writes it.
    while (value == 0) asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  }
};

struct InACall {
  static __device__ __noinline__ bool isSet(const volatile unsigned* flag) { return *flag != 0; }
  static __device__ void wait(const unsigned* flag) {
    while (!isSet(flag)) __nanosleep(20);
  }
};

template <class Way>
__global__ void waitForLastBlock(unsigned* flag, unsigned* done) {
  if (blockIdx.x == gridDim.x - 1) {
    atomicExch(flag, 1);
    return;
  }
  Way::wait(flag);
  atomicAdd(done, 1);
}

template <class Way>
void waitsForLastBlock() {
  constexpr int kBlocks = 20, kThreads = 64;
  const Managed<unsigned> flag(1), done(1);
  waitForLastBlock<Way><<<kBlocks, kThreads>>>(flag, done);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(done[0], (kBlocks - 1) * kThreads);
}

__global__ void beat(const volatile int* stop, volatile unsigned* beats) {
  while (__syncthreads_and(*stop == 0) != 0) {
    if (threadIdx.x == 0) *beats = *beats + 1;
  }
}

void beatsUntilTheHostStopsIt() {
  const Managed<int> stop(1);
  const Managed<unsigned> beats(1);
  beat<<<1, 64>>>(stop, beats);
  while (*static_cast<volatile unsigned*>(beats) < 3) continue;
  *static_cast<volatile int*>(stop) = 1;
  CHECK_OK(cudaDeviceSynchronize());
}

int main() {
  waitsForLastBlock<ThroughSharedMemory>();
  waitsForLastBlock<ByBarrierVote>();
  waitsForLastBlock<ByShuffle>();
  waitsForLastBlock<WithFence>();
  waitsForLastBlock<PastTheCache>();
  waitsForLastBlock<InACall>();
  beatsUntilTheHostStopsIt();
  return finish();
}
