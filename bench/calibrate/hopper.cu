// Times narrow arithmetic, tensor cores and asynchronous copies.
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "../../examples/tuned/hopper.h"
#include "arithmetic.h"

template <class To, class From>
__device__ To as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

#define PAIRS(T, steps, expression)                                                                        \
  arithmetic<unsigned>(#T " " #expression, memory, steps, [] __device__(unsigned first, unsigned second) { \
    [[maybe_unused]] const T x = as<T>(first), y = as<T>(second);                                          \
    return as<unsigned>(expression);                                                                       \
  })

void timeArithmetic(void* memory) {
  PAIRS(half2, 128, __hfma2(x, y, y));
  PAIRS(half2, 128, __hmax2(__hadd2(x, y), y));
  PAIRS(half2, 16, h2exp(x));
  PAIRS(half2, 16, h2rcp(x));
  PAIRS(half2, 64, __floats2half2_rn(__high2float(x) + 1, __low2float(x) + 1));
  PAIRS(nv_bfloat162, 128, __hfma2(x, y, y));
  PAIRS(nv_bfloat162, 64, __floats2bfloat162_rn(__high2float(x) + 1, __low2float(x) + 1));
  ARITHMETIC(float, 64, __half2float(__float2half(x)) + y);
  ARITHMETIC(float, 64, __bfloat162float(__float2bfloat16(x)) + y);
  ARITHMETIC(float, 32, float(__nv_fp8_e4m3(x)) + y);
  ARITHMETIC(int, 128, __dp4a(x, y, x));
  ARITHMETIC(unsigned, 128, __byte_perm(x, y, 0x5140) + y);
  ARITHMETIC(unsigned, 32, __vsub4(x, y));
  ARITHMETIC(unsigned, 32, __reduce_add_sync(~0u, x) + y);
  ARITHMETIC(unsigned, 64, __ballot_sync(~0u, x & 1) + y);
  ARITHMETIC(unsigned, 8, __match_any_sync(~0u, x & 7) + y);
}

template <int kChains>
__global__ void warpProducts(float* out, const uint32_t* in, int steps) {
  const uint32_t operands[4] = {in[threadIdx.x], in[threadIdx.x + 1], in[threadIdx.x + 2], in[threadIdx.x + 3]};
  float sums[kChains][4] = {};
  for (int step = 0; step < steps; ++step) {
    for (float* sum : sums) multiplyInWarp(sum, operands, operands);
  }
  float total = 0;
  for (const float* sum : sums) total += sum[0] + sum[1] + sum[2] + sum[3];
  out[threadIndex()] = total;
}

template <int kPending>
__global__ void warpgroupProducts(float* out, int steps) {
  __shared__ __align__(1024) Bfloat tile[256][64];
  float sums[128] = {};
  for (int step = 0; step < steps; ++step) {
    fenceProducts();
    for (int k = 0; k < 64; k += 16) multiplyInWarpgroup(sums, &tile[0][k], &tile[0][k]);
    commitProducts();
    awaitProducts<kPending>(sums);
  }
  awaitProducts<0>(sums);
  out[threadIndex()] = sums[0];
}

constexpr int kStageBytes = 8192;

/// Each block streams its own part of `in`, with this many stages on their way.
template <int kStages>
__global__ void byChunks(float* out, const Bfloat* in, int steps, int distinctBlocks) {
  __shared__ __align__(16) Bfloat stages[kStages][kStageBytes / 2];
  in += size_t{blockIdx.x} % distinctBlocks * steps * (kStageBytes / 2);
  float sum = 0;
  for (int step = 1 - kStages; step < steps; ++step) {
    const int ahead = step + kStages - 1;
    for (int at = threadIdx.x * 8; ahead < steps && at < kStageBytes / 2; at += 128 * 8)
      copyChunk(&stages[ahead % kStages][at], in + ahead * (kStageBytes / 2) + at);
    commitCopies();
    if (step < 0) continue;
    asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 1) : "memory");
    __syncthreads();
    sum += __bfloat162float(stages[step % kStages][threadIdx.x]);
    __syncthreads();
  }
  out[threadIndex()] = sum;
}

template <int kStages>
__global__ void inBulk(float* out, const Bfloat* in, int steps, int distinctBlocks) {
  __shared__ __align__(16) Bfloat stages[kStages][kStageBytes / 2];
  __shared__ Mbarrier full[kStages];
  in += size_t{blockIdx.x} % distinctBlocks * steps * (kStageBytes / 2);
  for (int stage = 0; stage < kStages && threadIdx.x == 0; ++stage) full[stage].start(1);
  float sum = 0;
  for (int step = 1 - kStages; step < steps; ++step) {
    const int ahead = step + kStages - 1;
    __syncthreads();
    if (threadIdx.x == 0 && ahead < steps) {
      full[ahead % kStages].arriveAndExpect(kStageBytes);
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                       sharedAddress(stages[ahead % kStages])),
                   "l"(in + ahead * (kStageBytes / 2)), "n"(kStageBytes), "r"(sharedAddress(&full[ahead % kStages]))
                   : "memory");
    }
    if (step < 0) continue;
    full[step % kStages].awaitPhase(step / kStages);
    sum += __bfloat162float(stages[step % kStages][threadIdx.x]);
  }
  out[threadIndex()] = sum;
}

template <int kStages>
void timeCopies(float* out, const Bfloat* in) {
  for (const int distinctBlocks : {132, 4}) {
    byChunks<kStages><<<132, 128>>>(out, in, 48, distinctBlocks);
    label("cp.async %d stages, %d distinct blocks", kStages, distinctBlocks);
    inBulk<kStages><<<132, 128>>>(out, in, 48, distinctBlocks);
    label("bulk %d stages, %d distinct blocks", kStages, distinctBlocks);
  }
}

int main() {
  float* floats = zeroes<float>(1 << 22);
  auto* words = zeroes<uint32_t>(1 << 24);
  timeArithmetic(words);
  for (const int threads : {128, 512}) {
    warpProducts<1><<<132, threads>>>(floats, words, 512);
    label("mma 1 chain, %d threads x512", threads);
    warpProducts<8><<<132, threads>>>(floats, words, 128);
    label("mma 8 chains, %d threads x1024", threads);
  }
  for (const int threads : {128, 256}) {
    warpgroupProducts<0><<<132, threads>>>(floats, 32);
    label("wgmma 0 pending, %d threads x128", threads);
    warpgroupProducts<1><<<132, threads>>>(floats, 32);
    label("wgmma 1 pending, %d threads x128", threads);
  }
  const auto* halves = reinterpret_cast<const Bfloat*>(words);
  timeCopies<1>(floats, halves);
  timeCopies<2>(floats, halves);
  timeCopies<4>(floats, halves);
}
