// Correct kernels, from which any one barrier, wait or fence can be left out.
// Usage: mutants           lists, for each kernel, its name and then how many of those it has
//        mutants NAME N    runs it without the Nth, or whole for 0
// link: -arch=sm_90a
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cg = cooperative_groups;

#define KERNEL(name) __global__ void name(const int* in, int* out, int* flags, int without)
#define NEEDS(n, ...) \
  if (without != n) __VA_ARGS__
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

constexpr int kThreads = 128, kTiles = 6, kTileBytes = kThreads * sizeof(int);

__device__ unsigned at(const void* shared) { return __cvta_generic_to_shared(shared); }
__device__ void init(uint64_t* barrier, int count) {
  PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(at(barrier)), "r"(count));
}
__device__ void arrive(uint64_t* barrier) { PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(at(barrier))); }
__device__ void expect(uint64_t* barrier, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(at(barrier)), "r"(bytes));
}
__device__ void await(uint64_t* barrier, int parity) {
  for (int done = 0; done == 0;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(at(barrier)), "r"(parity)
                 : "memory");
  }
}
__device__ void copyWord(int* to, const int* from) {
  PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(at(to)), "l"(from));
}
__device__ void load(void* to, const void* from, int bytes, uint64_t* barrier) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", "r"(at(to)), "l"(from),
      "r"(bytes), "r"(at(barrier)));
}
__device__ void store(void* to, const void* from) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), "r"(at(from)), "n"(kTileBytes));
}

struct Operands {
  half a[2][64][8], b[2][8][8];
};
__device__ uint64_t describe(const void* tile, uint64_t rows) { return at(tile) >> 4 | rows << 16 | 8ull << 32; }
__device__ __forceinline__ void multiply(float4& d, const Operands& operands) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
               : "l"(describe(operands.a, 64)), "l"(describe(operands.b, 8)));
}

KERNEL(reverse) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  for (int i = 0; i < kTiles; ++i) {
    tile[t] = in[i * kThreads + t];
    NEEDS(1, __syncthreads());
    out[i * kThreads + t] = tile[kThreads - 1 - t];
    NEEDS(2, __syncthreads());
  }
}

KERNEL(tree) {
  __shared__ int sums[kThreads];
  const int t = threadIdx.x;
  sums[t] = in[t];
  NEEDS(1, __syncthreads());
  for (int half = kThreads / 2; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    NEEDS(2, __syncthreads());
  }
  if (t == 0) *out = sums[0];
}

KERNEL(volatileTree) {
  __shared__ volatile int sums[kThreads];
  const int t = threadIdx.x;
  sums[t] = in[t];
  NEEDS(1, __syncthreads());
  for (int half = kThreads / 2; half >= 32; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    NEEDS(2, __syncthreads());
  }
  if (t < 32) out[t] = sums[t];
}

KERNEL(scan) {
  __shared__ int sums[kThreads];
  const int t = threadIdx.x;
  sums[t] = in[t];
  for (int gap = 1; gap < kThreads; gap *= 2) {
    NEEDS(1, __syncthreads());
    const int left = t >= gap ? sums[t - gap] : 0;
    NEEDS(2, __syncthreads());
    sums[t] += left;
  }
  out[t] = sums[t];
}

KERNEL(histogram) {
  __shared__ int bins[16];
  const int t = threadIdx.x;
  if (t < 16) bins[t] = 0;
  NEEDS(1, __syncthreads());
  atomicAdd(&bins[(in[t] + t) % 16], 1);
  NEEDS(2, __syncthreads());
  if (t < 16) out[t] = bins[t];
}

KERNEL(rotateBytes) {
  __shared__ unsigned char bytes[kThreads];
  const int t = threadIdx.x;
  bytes[t] = t;
  NEEDS(1, __syncwarp());
  const int next = bytes[t ^ 1];
  NEEDS(2, __syncwarp());
  bytes[t] = next;
}

KERNEL(namedPairs) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  for (int i = 0; i < 2; ++i) {
    tile[t] = i;
    NEEDS(1, PTX("bar.sync %0, 64;", "r"(1 + t / 64)));
    out[t] += tile[t ^ 32];
    NEEDS(2, PTX("bar.sync %0, 64;", "r"(1 + t / 64)));
  }
}

KERNEL(lastBlock) {
  __shared__ bool isLast;
  const int t = threadIdx.x;
  out[blockIdx.x * kThreads + t] = in[t];
  NEEDS(1, __syncthreads());
  if (t == 0) {
    NEEDS(2, __threadfence());
    isLast = atomicAdd(flags, 1) == gridDim.x - 1;
  }
  NEEDS(3, __syncthreads());
  for (int block = 1; isLast && block < gridDim.x; ++block) out[t] += out[block * kThreads + t];
}

KERNEL(lock) {
  if (threadIdx.x != 0) return;
  NEEDS(1, while (atomicCAS(flags, 0, 1) != 0) continue);
  *out += 1;
  NEEDS(2, __threadfence());
  atomicExch(flags, 0);
}

KERNEL(flagThroughShuffle) {
  const int t = threadIdx.x;
  if (t >= 32) return;
  unsigned count = 0;
  if (t == 0) {
    out[blockIdx.x] = 1;
    NEEDS(1, __threadfence());
    count = atomicAdd(flags, 1);
  }
  if (__shfl_sync(~0U, count, 0) == gridDim.x - 1 && t < gridDim.x) atomicAdd(flags + 1, out[t]);
}

KERNEL(gridSteps) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  for (int step = 0; step < 100; ++step) grid.sync();
  const int next = out[(i + 200) % grid.size()];
  NEEDS(1, grid.sync());
  out[i] = next;
  NEEDS(2, grid.sync());
  flags[i] = out[(i + 300) % grid.size()];
}

__global__ void __cluster_dims__(2) neighbour(const int* in, int* out, int* flags, int without) {
  __shared__ int tile[kThreads];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = in[threadIdx.x];
  NEEDS(1, cluster.sync());
  out[blockIdx.x * kThreads + threadIdx.x] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x];
  NEEDS(2, cluster.sync());
}

// The rest are pipelined.

KERNEL(doubleBuffer) {
  __shared__ int tiles[2][kThreads];
  const int t = threadIdx.x;
  copyWord(&tiles[0][t], in + t);
  NEEDS(1, PTX("cp.async.commit_group;"));
  for (int i = 0; i < kTiles; ++i) {
    copyWord(&tiles[(i + 1) % 2][t], in + (i + 1) * kThreads + t);
    NEEDS(2, PTX("cp.async.commit_group;"));
    NEEDS(3, PTX("cp.async.wait_group 1;"));
    NEEDS(4, __syncthreads());
    out[t] += tiles[i % 2][kThreads - 1 - t];
    NEEDS(5, __syncthreads());
  }
}

KERNEL(copiesInWarp) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  copyWord(&tile[t], in + t);
  NEEDS(1, PTX("cp.async.wait_all;"));
  NEEDS(2, __syncwarp());
  out[t] = tile[t ^ 1];
}

KERNEL(copiesOnMbarrier) {
  __shared__ int tile[kThreads];
  __shared__ uint64_t full;
  const int t = threadIdx.x;
  if (t == 0) init(&full, kThreads);
  NEEDS(1, __syncthreads());
  for (int i = 0; i < kTiles; ++i) {
    copyWord(&tile[t], in + i * kThreads + t);
    PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(at(&full)));
    NEEDS(2, await(&full, i % 2));
    out[t] += tile[kThreads - 1 - t];
    NEEDS(3, __syncthreads());
  }
}

KERNEL(producerAndConsumers) {
  __shared__ __align__(16) int tiles[2][kThreads];
  __shared__ uint64_t full[2], empty[2];
  const int t = threadIdx.x;
  if (t < 2) init(&full[t], 1), init(&empty[t], 3);
  NEEDS(1, __syncthreads());
  for (int i = 0; i < kTiles; ++i) {
    const int stage = i % 2, parity = i / 2 % 2;
    if (t == 0) {
      NEEDS(2, await(&empty[stage], parity ^ 1));
      expect(&full[stage], kTileBytes);
      load(tiles[stage], in + i * kThreads, kTileBytes, &full[stage]);
    } else if (t >= 32) {
      NEEDS(3, await(&full[stage], parity));
      out[t] += tiles[stage][t];
      NEEDS(4, __syncwarp());
      if (t % 32 == 0) NEEDS(5, arrive(&empty[stage]));
    }
  }
}

KERNEL(bulkStores) {
  __shared__ __align__(16) int tiles[2][kThreads];
  const int t = threadIdx.x;
  for (int i = 0; i < kTiles; ++i) {
    if (t == 0) NEEDS(1, PTX("cp.async.bulk.wait_group.read 1;"));
    NEEDS(2, __syncthreads());
    tiles[i % 2][t] = i;
    NEEDS(3, PTX("fence.proxy.async.shared::cta;"));
    NEEDS(4, __syncthreads());
    if (t == 0) store(out + i * kThreads, tiles[i % 2]);
    if (t == 0) NEEDS(5, PTX("cp.async.bulk.commit_group;"));
  }
  if (t == 0) NEEDS(6, PTX("cp.async.bulk.wait_group.read 0;"));
}

KERNEL(products) {
  __shared__ __align__(128) Operands operands;
  const int t = threadIdx.x;
  float4 d = {};
  for (int i = 0; i < 2; ++i) {
    for (int word = t; word < sizeof operands / 4; word += kThreads) reinterpret_cast<int*>(&operands)[word] = 0;
    NEEDS(1, PTX("fence.proxy.async.shared::cta;"));
    NEEDS(2, __syncthreads());
    NEEDS(3, PTX("wgmma.fence.sync.aligned;"));
    multiply(d, operands);
    NEEDS(4, PTX("wgmma.commit_group.sync.aligned;"));
    NEEDS(5, PTX("wgmma.wait_group.sync.aligned 0;"));
  }
  out[t] = d.x + d.w;
}

/// The second warpgroup only loads.
KERNEL(specialised) {
  __shared__ __align__(128) Operands stages[2];
  __shared__ uint64_t full[2], empty[2];
  const int t = threadIdx.x;
  if (t < 2) init(&full[t], 1), init(&empty[t], 1);
  NEEDS(1, __syncthreads());
  float4 d = {};
  for (int i = 0; i < kTiles; ++i) {
    const int stage = i % 2, parity = i / 2 % 2;
    if (t == kThreads) {
      NEEDS(2, await(&empty[stage], parity ^ 1));
      expect(&full[stage], sizeof(Operands));
      load(&stages[stage], in, sizeof(Operands), &full[stage]);
    } else if (t < kThreads) {
      NEEDS(3, await(&full[stage], parity));
      PTX("wgmma.fence.sync.aligned;");
      multiply(d, stages[stage]);
      PTX("wgmma.commit_group.sync.aligned;");
      NEEDS(4, PTX("wgmma.wait_group.sync.aligned 1;"));
      if (t == 0 && i > 0) arrive(&empty[1 - stage]);
    }
  }
  if (t >= kThreads) return;
  NEEDS(5, PTX("wgmma.wait_group.sync.aligned 0;"));
  out[t] = d.x + d.w;
}

__global__ void __cluster_dims__(2) multicast(const int* in, int* out, int* flags, int without) {
  __shared__ __align__(16) int tile[kThreads];
  __shared__ uint64_t full;
  const cg::cluster_group cluster = cg::this_cluster();
  const int t = threadIdx.x;
  if (t == 0) init(&full, 1);
  NEEDS(1, cluster.sync());
  for (int i = 0; i < 2; ++i) {
    if (t == 0) expect(&full, kTileBytes);
    if (t == 0 && cluster.block_rank() == 0) {
      PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], "
          "%4;",
          "r"(at(tile)), "l"(in), "n"(kTileBytes), "r"(at(&full)), "h"(uint16_t{3}));
    }
    NEEDS(2, await(&full, i));
    out[blockIdx.x * kThreads + t] += tile[t];
    NEEDS(3, cluster.sync());
  }
}

/// It is launched twice, and may overlap itself.
KERNEL(dependent) {
  PTX("griddepcontrol.launch_dependents;");
  const int weight = in[threadIdx.x];
  NEEDS(1, PTX("griddepcontrol.wait;"));
  out[threadIdx.x] += weight;
}

struct Case {
  const char* name;
  void (*kernel)(const int*, int*, int*, int);
  int needs, blocks = 1, threads = kThreads;
};
#define CASE(name, ...) {#name, name, __VA_ARGS__}
const Case kCases[] = {
    CASE(reverse, 2),
    CASE(tree, 2),
    CASE(volatileTree, 2),
    CASE(scan, 2),
    CASE(histogram, 2),
    CASE(rotateBytes, 2),
    CASE(namedPairs, 2),
    CASE(lastBlock, 3, 4),
    CASE(lock, 2, 4),
    CASE(flagThroughShuffle, 1, 4),
    CASE(gridSteps, 2, 8),
    CASE(neighbour, 2, 4),
    CASE(doubleBuffer, 5),
    CASE(copiesInWarp, 2),
    CASE(copiesOnMbarrier, 3),
    CASE(producerAndConsumers, 5),
    CASE(bulkStores, 6),
    CASE(products, 5),
    CASE(specialised, 5, 1, 2 * kThreads),
    CASE(multicast, 3, 4),
    CASE(dependent, 1),
};

int main(int argc, char** argv) {
  for (const Case& each : kCases) {
    if (argc < 3) printf("%s %d\n", each.name, each.needs);
    if (argc < 3 || strcmp(argv[1], each.name) != 0) continue;
    int* arrays[3];
    for (int*& array : arrays) cudaMalloc(&array, 4096), cudaMemset(array, 0, 4096);
    cudaLaunchAttribute attribute = {each.kernel == gridSteps ? cudaLaunchAttributeCooperative
                                                              : cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.cooperative = each.kernel == gridSteps || each.kernel == dependent;
    const cudaLaunchConfig_t config = {dim3(each.blocks), dim3(each.threads), 0, nullptr, &attribute, 1};
    for (int launch = each.kernel == dependent ? 2 : 1; launch > 0; --launch)
      cudaLaunchKernelEx(&config, each.kernel, arrays[0], arrays[1], arrays[2], atoi(argv[2]));
    cudaDeviceSynchronize();
    for (int* array : arrays) cudaFree(array);
  }
}
