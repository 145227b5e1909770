// The PTX instructions that tensor_cores.cu uses, each as a function.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>

#include <cstdint>

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "wgmma needs the option -arch=sm_90a"
#endif

using Bfloat = __nv_bfloat16;

__device__ inline uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

template <class Type>
__device__ Type* dynamicShared() {
  extern __shared__ char bytes[];
  return reinterpret_cast<Type*>(bytes + -sharedAddress(bytes) % alignof(Type));
}

// sums (16 x 8) += a (16 x 16) * b (16 x 8).
__device__ inline void multiplyInWarp(float* sums, const uint32_t* a, const uint32_t* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Four matrices of 8 x 8. Each lane names one row.
__device__ inline void loadMatrices(uint32_t* words, const Bfloat* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(sharedAddress(row))
               : "memory");
}

__device__ inline void copyChunk(Bfloat* shared, const Bfloat* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(shared)), "l"(global) : "memory");
}
__device__ inline void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
__device__ inline void awaitCopiesButLast() { asm volatile("cp.async.wait_group 1;" ::: "memory"); }

// A phase ends when all its arrivals have come, and all the bytes that they expect.
struct Mbarrier {
  __device__ void start(uint32_t arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(sharedAddress(this)),
                 "r"(arrivals)
                 : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
  }
  __device__ void arriveAndExpect(uint32_t bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(this)), "r"(bytes) : "memory");
  }
  __device__ void awaitPhase(uint32_t phase) {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1; @!ended bra again; }" ::"r"(
            sharedAddress(this)),
        "r"(phase % 2)
        : "memory");
  }
  uint64_t state;
};

// Copies the box that starts at this column and row of the matrix.
__device__ inline void copyBox(void* shared, const CUtensorMap& map, int column, int row, Mbarrier& full) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2,%3}], [%4];" ::"r"(
          sharedAddress(shared)),
      "l"(&map), "r"(column), "r"(row), "r"(sharedAddress(&full))
      : "memory");
}

// A matrix whose rows have 128 bytes and are swizzled, so that each 8 of them take 1024.
__device__ inline uint64_t descriptorOf(const Bfloat* corner) {
  return sharedAddress(corner) % (1 << 18) / 16 | uint64_t{1024 / 16} << 32 | uint64_t{1} << 62;
}

// clang-format off
#define FOUR(at) "+f"(sums[at]), "+f"(sums[(at) + 1]), "+f"(sums[(at) + 2]), "+f"(sums[(at) + 3])
#define SIXTEEN(at) FOUR(at), FOUR((at) + 4), FOUR((at) + 8), FOUR((at) + 12)
#define ALL_SUMS SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80), SIXTEEN(96), SIXTEEN(112)
#define TEN(n) "%" n "0,%" n "1,%" n "2,%" n "3,%" n "4,%" n "5,%" n "6,%" n "7,%" n "8,%" n "9,"

// Starts sums (64 x 256) += a (64 x 16) * b (256 x 16)^T.
__device__ inline void multiplyInWarpgroup(float* sums, const Bfloat* a, const Bfloat* b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
               TEN("") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9") TEN("10")
               TEN("11") "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, 0, 0;"
               : ALL_SUMS : "l"(descriptorOf(a)), "l"(descriptorOf(b)) : "memory");
}
// clang-format on

__device__ inline void fenceProducts() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commitProducts() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits for all groups of products but the latest kPending. Naming the sums keeps their uses after the wait.
template <int kPending>
__device__ void awaitProducts(float* sums) {
  asm volatile("wgmma.wait_group.sync.aligned %128;" : ALL_SUMS : "n"(kPending) : "memory");
}

template <int kLeft>
__device__ void giveUpRegisters() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kLeft));
}

template <int kCount>
__device__ void takeRegisters() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kCount));
}
