// The argument names a kernel that forgets a wait, or "bytes" for one that expects too many.
#include <cstdio>
#include <string>

__device__ unsigned addressOf(const void* shared) { return __cvta_generic_to_shared(shared); }

__global__ void copy(const int* in, int* out) {
  __shared__ alignas(16) int chunk[4];
  chunk[3] = 0;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.commit_group;" ::"r"(addressOf(chunk)), "l"(in)
               : "memory");
  *out = chunk[3];
}

__global__ void bulk(const int* in, int* out, int expectedBytes) {
  __shared__ alignas(16) int chunk[4];
  __shared__ unsigned long long arrival;
  chunk[3] = 0;
  asm volatile(
      "mbarrier.init.shared.b64 [%2], 1; fence.proxy.async; mbarrier.arrive.expect_tx.shared.b64 _, [%2], %3;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];" ::"r"(addressOf(chunk)),
      "l"(in), "r"(addressOf(&arrival)), "r"(expectedBytes)
      : "memory");
  *out = chunk[3];
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(
                   addressOf(&arrival))
               : "memory");
}

// It overwrites an operand that is still being read.
__global__ void product(int* out) {
  __shared__ alignas(128) unsigned ones[32];
  ones[threadIdx.x % 32] = 0x01010101;
  asm volatile("fence.proxy.async;");
  __syncthreads();
  int sums[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0,%1,%2,%3}, %4, %4, 1;"
      "wgmma.commit_group.sync.aligned; st.shared.u32 [%5], 0; bar.sync 0; wgmma.wait_group.sync.aligned 0;"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "l"(addressOf(ones) / 16ULL), "r"(addressOf(ones))
      : "memory");
  if (threadIdx.x == 0) *out = sums[0];
}

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  int *in, *out;
  cudaMallocManaged(&in, 16);
  cudaMallocManaged(&out, 4);
  in[3] = 32;
  if (mistake == "copy") copy<<<1, 1>>>(in, out);
  if (mistake == "bulk" || mistake == "bytes") bulk<<<1, 1>>>(in, out, mistake == "bulk" ? 16 : 32);
  if (mistake == "product") product<<<1, 128>>>(out);
  cudaDeviceSynchronize();
  std::puts(*out == 32 ? "right" : "wrong");
}
