// link: -lcublas -lcuda -arch=sm_90a
// Products of bf16 by tensor copies and wgmma. B lies by columns.
#include "../../examples/tuned/hopper.h"
#include "product.h"

constexpr int kDepth = 64, kColumns = 256;

/// Each warpgroup has 64 by 256 of the result. The first thread also fetches, `kStages - 1` steps ahead.
template <int kWarpgroups, int kStages>
__global__ void product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c, int n) {
  struct alignas(1024) Stage {
    Bfloat a[64 * kWarpgroups][kDepth], b[kColumns][kDepth];
  };
  Stage* stages = dynamicShared<Stage>();
  __shared__ Mbarrier full[kStages];
  const int row = blockIdx.y * 64 * kWarpgroups, column = blockIdx.x * kColumns;
  const auto fetch = [&](int step) {
    if (threadIdx.x != 0 || step * kDepth >= n) return;
    full[step % kStages].arriveAndExpect(sizeof(Stage));
    copyBox(stages[step % kStages].a, a, step * kDepth, row, full[step % kStages]);
    copyBox(stages[step % kStages].b, b, step * kDepth, column, full[step % kStages]);
  };
  for (int stage = 0; stage < kStages && threadIdx.x == 0; ++stage) full[stage].start(1);
  for (int step = 0; step < kStages - 1; ++step) fetch(step);
  float sums[kColumns / 2] = {};
  for (int step = 0; step * kDepth < n; ++step) {
    __syncthreads();
    fetch(step + kStages - 1);
    full[step % kStages].awaitPhase(step / kStages);
    const Stage& stage = stages[step % kStages];
    fenceProducts();
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) multiplyInWarpgroup(sums, &stage.a[threadIdx.x / 128 * 64][k], &stage.b[0][k]);
    commitProducts();
    awaitProducts<0>(sums);
  }
  c += (row + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * n + column + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < kColumns / 4; ++i)
    *reinterpret_cast<float2*>(c + i % 2 * 8 * n + i / 2 * 8) = {sums[2 * i], sums[2 * i + 1]};
}

CUtensorMap describe(Bfloat* matrix, cuuint64_t n, cuuint32_t rows) {
  const cuuint64_t sizes[] = {n, n}, pitch = n * sizeof(Bfloat);
  const cuuint32_t box[] = {kDepth, rows}, steps[] = {1, 1};
  CUtensorMap map;
  require(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, sizes, &pitch, box, steps,
                                 CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS,
          "the tensor map is refused");
  return map;
}

template <int kWarpgroups, int kStages>
void run(Suite& suite, const char* name) {
  constexpr int kRows = 64 * kWarpgroups, kBytes = kStages * (kRows + kColumns) * kDepth * sizeof(Bfloat) + 1024;
  Product<Bfloat> p(suite, /*hasColumnsOfB=*/true, kColumns);
  const CUtensorMap a = describe(p.a.device, p.n, kRows), b = describe(p.b.device, p.n, kColumns);
  const auto kernel = product<kWarpgroups, kStages>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const dim3 grid(p.n / kColumns, p.n / kRows);
  suite.run(
      name, [&] { kernel<<<grid, 128 * kWarpgroups, kBytes>>>(a, b, p.c.device, p.n); }, [&] { return p.isRight(); });
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  run<2, 3>(suite, "two_warpgroups");
  run<1, 1>(suite, "one_warpgroup*");
}
