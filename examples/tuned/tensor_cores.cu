// C = A * B^T in bfloat16, on an H100's tensor cores. They multiply so fast that the whole task is to feed them. The
// argument is the side of the matrices.
// link: -arch=sm_90a
#include <cuda.h>

#include <cmath>

#include "hopper.h"
#include "ladder.h"

// A block takes a slice of each matrix at a time: some of its rows, kDepth elements of each. That is 128 bytes, which
// is one element in each bank of shared memory. So that the rows do not all start in the same bank, chunk c of row r
// lies in place c ^ (r % 8).
constexpr int kDepth = 64, kChunk = 8, kChunks = kDepth / kChunk;
template <int kCount>
struct alignas(1024) Slice {
  __device__ Bfloat* chunk(int row, int index) { return elements[row][index ^ (row % 8)]; }
  Bfloat elements[kCount][kChunks][kChunk];
};

// A warp's sums are tiles of 16 x 8. A lane has two neighbours in row lane / 4, and the same two 8 rows below.
__device__ void storeTile(const float* sums, Bfloat* corner, int n) {
  const int lane = threadIdx.x % 32;
  Bfloat* first = corner + lane / 4 * n + lane % 4 * 2;
  *reinterpret_cast<__nv_bfloat162*>(first) = __floats2bfloat162_rn(sums[0], sums[1]);
  *reinterpret_cast<__nv_bfloat162*>(first + 8 * n) = __floats2bfloat162_rn(sums[2], sums[3]);
}

// Step 1. Each warp makes one tile with `mma`, and loads its operands straight from global memory.
__global__ void multiplyByWarps(const Bfloat* a, const Bfloat* b, Bfloat* c, int n) {
  const int lane = threadIdx.x % 32, row = blockIdx.y * 16, column = (blockIdx.x * 8 + threadIdx.x / 32) * 8;
  float sums[4] = {};
  for (int k = lane % 4 * 2; k < n; k += 16) {
    const auto pair = [&](const Bfloat* matrix, int down, int along) {
      return *reinterpret_cast<const uint32_t*>(matrix + (down + lane / 4) * n + k + along);
    };
    const uint32_t left[] = {pair(a, row, 0), pair(a, row + 8, 0), pair(a, row, 8), pair(a, row + 8, 8)};
    const uint32_t right[] = {pair(b, column, 0), pair(b, column, 8)};
    multiplyInWarp(sums, left, right);
  }
  storeTile(sums, c + row * n + column, n);
}

// Step 2. Four warps make 64 x 64 each, so an operand is used many times. `cp.async` brings the slices two steps ahead
// without passing through registers, and `ldmatrix` hands them out as `mma` wants them.
struct SmallStage {
  Slice<128> a, b;
};

__global__ void __launch_bounds__(128) multiplyPipelined(const Bfloat* a, const Bfloat* b, Bfloat* c, int n) {
  SmallStage* stages = dynamicShared<SmallStage>();
  const int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 64, left = threadIdx.x / 32 % 2 * 64;
  const auto fetch = [&](int step) {
    const int chunk = threadIdx.x % kChunks, k = step * kDepth + chunk * kChunk;
    for (int row = threadIdx.x / kChunks; row < 128 && k < n; row += 128 / kChunks) {
      copyChunk(stages[step % 3].a.chunk(row, chunk), a + (blockIdx.y * 128 + row) * n + k);
      copyChunk(stages[step % 3].b.chunk(row, chunk), b + (blockIdx.x * 128 + row) * n + k);
    }
    commitCopies();
  };
  float sums[4][8][4] = {};
  fetch(0);
  fetch(1);
  for (int step = 0; step < n / kDepth; ++step) {
    awaitCopiesButLast();
    __syncthreads();
    fetch(step + 2);
    SmallStage& stage = stages[step % 3];
#pragma unroll
    for (int chunk = 0; chunk < kChunks; chunk += 2) {
      uint32_t rows[4][4], columns[4][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        loadMatrices(rows[i], stage.a.chunk(top + 16 * i + lane % 16, chunk + lane / 16));
        loadMatrices(columns[i], stage.b.chunk(left + 16 * i + lane / 16 * 8 + lane % 8, chunk + lane / 8 % 2));
      }
#pragma unroll
      for (int i = 0; i < 32; ++i) multiplyInWarp(sums[i / 8][i % 8], rows[i / 8], &columns[i % 8 / 2][i % 2 * 2]);
    }
  }
  c += (blockIdx.y * 128 + top) * n + blockIdx.x * 128 + left;
#pragma unroll
  for (int i = 0; i < 32; ++i) storeTile(sums[i / 8][i % 8], c + i / 8 * 16 * n + i % 8 * 8, n);
}

// Step 3. One thread asks the copy engine for a whole slice, and an mbarrier counts the bytes that come. Each of two
// warpgroups makes 64 x 256 with `wgmma`, which reads shared memory by itself. But nothing overlaps yet.
constexpr int kRows = 128, kColumns = 256;

struct Stage {
  __device__ void fetch(const CUtensorMap& ofA, const CUtensorMap& ofB, int step, int row, int column, Mbarrier& full) {
    full.arriveAndExpect(sizeof(Stage));
    copyBox(&a, ofA, step * kDepth, row, full);
    copyBox(&b, ofB, step * kDepth, column, full);
  }
  Slice<kRows> a;
  Slice<kColumns> b;
};

struct Sums {
  __device__ void startAdding(Stage& stage, int warpgroup) {
    fenceProducts();
#pragma unroll
    for (int chunk = 0; chunk < kChunks; chunk += 2)
      multiplyInWarpgroup(values, stage.a.chunk(64 * warpgroup, chunk), stage.b.chunk(0, chunk));
    commitProducts();
  }
  __device__ void store(Bfloat* corner, int n) const {
#pragma unroll
    for (int i = 0; i < kColumns / 8; ++i) storeTile(&values[4 * i], corner + threadIdx.x / 32 % 8 * 16 * n + 8 * i, n);
  }
  float values[kColumns / 2] = {};
};

__global__ void __launch_bounds__(256) multiplyByWarpgroups(const __grid_constant__ CUtensorMap a,
                                                            const __grid_constant__ CUtensorMap b, Bfloat* c, int n) {
  Stage& stage = *dynamicShared<Stage>();
  __shared__ Mbarrier full;
  if (threadIdx.x == 0) full.start(1);
  const int row = blockIdx.y * kRows, column = blockIdx.x * kColumns;
  Sums sums;
  for (int step = 0; step < n / kDepth; ++step) {
    __syncthreads();
    if (threadIdx.x == 0) stage.fetch(a, b, step, row, column, full);
    full.awaitPhase(step);
    sums.startAdding(stage, threadIdx.x / 128);
    awaitProducts<0>(sums.values);
  }
  sums.store(c + row * n + column, n);
}

// Step 4. A third warpgroup only fetches, into a ring of stages, and gives its registers to the others. A block stays
// for many tiles of C, so the next one's slices arrive while this one is stored. Blocks that run together take tiles
// that are near each other, and so share most of what they read.
constexpr int kStages = 4, kBandRows = 16 * kRows;

__global__ void __launch_bounds__(384) multiplySpecialised(const __grid_constant__ CUtensorMap a,
                                                           const __grid_constant__ CUtensorMap b, Bfloat* c, int n) {
  Stage* stages = dynamicShared<Stage>();
  __shared__ Mbarrier full[kStages], empty[kStages];
  if (threadIdx.x < kStages) full[threadIdx.x].start(1), empty[threadIdx.x].start(2);
  __syncthreads();
  const int warpgroup = threadIdx.x / 128, steps = n / kDepth, band = n % kBandRows == 0 ? kBandRows : n;
  const auto forEachTile = [&](auto visit) {
    for (int at = blockIdx.x * kRows, turn = 0; at < n / kColumns * n; at += gridDim.x * kRows, turn += steps)
      visit(at / band / (n / kColumns) * band + at % band, at / band % (n / kColumns) * kColumns, turn);
  };
  if (warpgroup == 2) {
    giveUpRegisters<40>();
    if (threadIdx.x != 256) return;
    forEachTile([&](int row, int column, int first) {
      for (int turn = first; turn < first + steps; ++turn) {
        if (turn >= kStages) empty[turn % kStages].awaitPhase(turn / kStages - 1);
        stages[turn % kStages].fetch(a, b, turn - first, row, column, full[turn % kStages]);
      }
    });
    return;
  }
  takeRegisters<232>();
  forEachTile([&](int row, int column, int first) {
    Sums sums;
    for (int turn = first; turn < first + steps; ++turn) {
      full[turn % kStages].awaitPhase(turn / kStages);
      sums.startAdding(stages[turn % kStages], warpgroup);
      awaitProducts<1>(sums.values);
      if (turn > first && threadIdx.x % 128 == 0) empty[(turn - 1) % kStages].arrive();
    }
    awaitProducts<0>(sums.values);
    if (threadIdx.x % 128 == 0) empty[(first + steps - 1) % kStages].arrive();
    sums.store(c + row * n + column, n);
  });
}

// The driver's function is asked for by name, so that the program needs no -lcuda.
CUtensorMap describe(Bfloat* matrix, cuuint64_t n, cuuint32_t rows) {
  void* encode = nullptr;
  CUDA_CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
  const cuuint64_t sizes[] = {n, n}, pitch = n * sizeof(Bfloat);
  const cuuint32_t box[] = {kDepth, rows}, steps[] = {1, 1};
  CUtensorMap map;
  CUDA_CHECK(static_cast<cudaError_t>(reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, sizes, &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)));
  return map;
}

// All elements must be written, and one in each 16 x 16 is computed again.
bool isProduct(const std::vector<Bfloat>& a, const std::vector<Bfloat>& b, const std::vector<Bfloat>& c, size_t n) {
  for (size_t tile = 0; tile < n * n / 256; ++tile) {
    const size_t row = tile / (n / 16) * 16 + tile % 17 % 16, column = tile % (n / 16) * 16 + tile % 19 % 16;
    double sum = 0;
    for (size_t k = 0; k < n; ++k) sum += static_cast<float>(a[row * n + k]) * static_cast<float>(b[column * n + k]);
    if (std::fabs(static_cast<float>(c[row * n + column]) - sum) > std::fabs(sum) / 200 + 1e-6 * n) return false;
  }
  return std::none_of(c.begin(), c.end(), [](float element) { return std::isnan(element); });
}

int main(int count, char** arguments) {
  const int n = sizeFromArguments(count, arguments, 256, kColumns, 16384);
  const std::vector<float> left = randomFloats(n * n), right = randomFloats(n * n);
  const std::vector<Bfloat> a(left.begin(), left.end()), b(right.begin(), right.end());
  DeviceArray<Bfloat> deviceA(a), deviceB(b), deviceC(n * n);
  const CUtensorMap mapA = describe(deviceA, n, kRows), mapB = describe(deviceB, n, kColumns);
  int multiprocessors = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  std::vector<Bfloat> c;

  const auto step = [&](const char* name, auto kernel, dim3 grid, int threads, int bytes, auto& ofA, auto& ofB) {
    bytes += 1024;  // For dynamicShared to align.
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const double time = bestMicroseconds([&] { kernel<<<grid, threads, bytes>>>(ofA, ofB, deviceC, n); });
    deviceC.moveTo(c);
    report(name, time, 2.0 * n * n * n, "GFLOP/s", isProduct(a, b, c, n));
  };
  const dim3 tiles(n / kColumns, n / kRows);
  step("mma", multiplyByWarps, dim3(n / 64, n / 16), 256, 0, deviceA, deviceB);
  step("pipelined", multiplyPipelined, dim3(n / 128, n / 128), 128, 3 * sizeof(SmallStage), deviceA, deviceB);
  step("wgmma", multiplyByWarpgroups, tiles, 256, sizeof(Stage), mapA, mapB);
  step("specialised", multiplySpecialised, std::min<int>(multiprocessors, tiles.x * tiles.y), 384,
       kStages * sizeof(Stage), mapA, mapB);
}
