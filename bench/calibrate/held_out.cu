// link: -lcuda
// Kernels that test the time model, and were recorded after it was fixed. None may be used to set its constants or its
// rules.
#include <cuda_fp8.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "held_out_products.h"

__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ float sumOfBlock(float value) {
  __shared__ float parts[32];
  value = sumOfWarp(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  return sumOfWarp(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

struct alignas(16) Pack {
  nv_bfloat162 pairs[4];
};

__global__ void residualAdd(float4* x, const float4* y, int count) {
  for (int i = threadIndex(); i < count; i += gridDim.x * blockDim.x)
    x[i] = {x[i].x + y[i].x, x[i].y + y[i].y, x[i].z + y[i].z, x[i].w + y[i].w};
}

__global__ void addAndNorm(Pack* out, Pack* residual, const Pack* in) {
  Pack own = residual[threadIndex()];
  const Pack added = in[threadIndex()];
  float squares = 0;
  for (int j = 0; j < 4; ++j) {
    const float2 pair = __bfloat1622float2(own.pairs[j] += added.pairs[j]);
    squares += pair.x * pair.x + pair.y * pair.y;
  }
  residual[threadIndex()] = own;
  const nv_bfloat162 scale = __float2bfloat162_rn(rsqrtf(sumOfBlock(squares) / (8 * blockDim.x) + 1e-6F));
  for (nv_bfloat162& pair : own.pairs) pair *= scale;
  out[threadIndex()] = own;
}

__global__ void layerNorm(float* out, const float* in, int width) {
  in += blockIdx.x * width, out += blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += in[i];
  const float mean = sumOfBlock(sum) / width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
  const float scale = rsqrtf(sumOfBlock(squares) / width + 1e-5F);
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] = (in[i] - mean) * scale;
}

__global__ void gatedGelu(half2* out, const half2* in, int width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    const float2 x = __half22float2(in[2 * blockIdx.x * width + i]);
    const auto gelu = [](float v) { return 0.5F * v * (1 + tanhf(0.79788456F * (v + 0.044715F * v * v * v))); };
    out[blockIdx.x * width + i] = __floats2half2_rn(gelu(x.x), gelu(x.y)) * in[(2 * blockIdx.x + 1) * width + i];
  }
}

__global__ void rotate(nv_bfloat162* x) {
  float sine, cosine;
  sincosf(blockIdx.x * exp2f(-0.2F * (threadIdx.x % 64)), &sine, &cosine);
  const float2 pair = __bfloat1622float2(x[threadIndex()]);
  x[threadIndex()] = __floats2bfloat162_rn(pair.x * cosine - pair.y * sine, pair.x * sine + pair.y * cosine);
}

__global__ void toFp8(__nv_fp8x4_e4m3* out, float* scales, const float4* in) {
  const float4 x = in[threadIndex()];
  float most = fmaxf(fmaxf(fabsf(x.x), fabsf(x.y)), fmaxf(fabsf(x.z), fabsf(x.w)));
  for (int distance = 16; distance > 0; distance /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, distance));
  const float scale = 448 / (most + 1);
  out[threadIndex()] = __nv_fp8x4_e4m3(float4{x.x * scale, x.y * scale, x.z * scale, x.w * scale});
  if (threadIdx.x % 32 == 0) scales[threadIndex() / 32] = scale;
}

/// A warp for each row of 4-bit weights, against kVectors vectors.
template <int kVectors>
__global__ void nibbleRows(float* out, const uint2* weights, const half* scales, const int4* vectors, int packs) {
  const int row = threadIndex() / 32;
  float sums[kVectors] = {};
  for (int at = threadIdx.x % 32; at < packs; at += 32) {
    const uint2 w = weights[row * packs + at];
    const float scale = __half2float(scales[(row * packs + at) / 8]);
    for (int v = 0; v < kVectors; ++v) {
      const int4 x = vectors[v * packs + at];
      const auto four = [](unsigned word) { return static_cast<int>(word & 0x0f0f0f0f); };
      sums[v] += scale * __dp4a(four(w.x), x.x,
                                __dp4a(four(w.x >> 4), x.y, __dp4a(four(w.y), x.z, __dp4a(four(w.y >> 4), x.w, 0))));
    }
  }
  for (int v = 0; v < kVectors; ++v) {
    const float sum = sumOfWarp(sums[v]);
    if (threadIdx.x % 32 == 0) out[row * kVectors + v] = sum;
  }
}

__global__ void adam(float* weights, float* first, float* second, const Bfloat* gradients) {
  const unsigned i = threadIndex();
  const float g = __bfloat162float(gradients[i]) + 1, m = first[i] * 0.9F + 0.1F * g,
              v = second[i] * 0.99F + 0.01F * g * g;
  first[i] = m, second[i] = v;
  weights[i] -= 1e-3F * m / (sqrtf(v) + 1e-8F);
}

__global__ void embed(Pack* out, const Pack* table, int words) {
  out[threadIndex()] = table[scramble(blockIdx.x) % words * blockDim.x + threadIdx.x];
}

__global__ void crossEntropy(float* losses, const half2* logits, int pairs) {
  float sum = 0;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 pair = __half22float2(logits[blockIdx.x * pairs + i]);
    sum += __expf(pair.x) + __expf(pair.y);
  }
  sum = sumOfBlock(sum);
  if (threadIdx.x == 0) losses[blockIdx.x] = logf(sum);
}

__global__ void dropout(half2* x) {
  unsigned low = threadIndex(), high = 7, key = 42;
  for (int round = 0; round < 10; ++round, key += 0x9e3779b9) {
    const unsigned upper = __umulhi(low, 0xd256d193);
    low *= 0xd256d193;
    const unsigned mixed = upper ^ key ^ high;
    high = low, low = mixed;
  }
  x[threadIndex()] *= __floats2half2_rn(low > 1U << 29, high > 1U << 29);
}

__global__ void convolve(float* out, const float* in, const float* weights, int side) {
  __shared__ float tile[20][36], filter[25];
  const int thread = threadIdx.y * 32 + threadIdx.x;
  if (thread < 25) filter[thread] = weights[thread];
  for (int at = thread; at < 20 * 36; at += 512)
    tile[at / 36][at % 36] = in[(blockIdx.y * 16 + at / 36) * (side + 4) + blockIdx.x * 32 + at % 36];
  __syncthreads();
  float sum = 0;
  for (int at = 0; at < 25; ++at) sum += filter[at] * tile[threadIdx.y + at / 5][threadIdx.x + at % 5];
  out[(blockIdx.y * 16 + threadIdx.y) * side + blockIdx.x * 32 + threadIdx.x] = sum;
}

__global__ void byteCounts(unsigned* counts, const unsigned* words, int count) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIndex(); i < count; i += gridDim.x * 256) {
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&own[words[i] >> shift & 255], 1);
  }
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

__global__ void nearestCentre(int* out, const float4* points, const float4* centres, int count) {
  const float4 p = points[threadIndex()];
  float least = INFINITY;
  int best = 0;
  for (int i = 0; i < count; ++i) {
    const float4 c = centres[i];
    const float d =
        (p.x - c.x) * (p.x - c.x) + (p.y - c.y) * (p.y - c.y) + (p.z - c.z) * (p.z - c.z) + (p.w - c.w) * (p.w - c.w);
    if (d < least) least = d, best = i;
  }
  out[threadIndex()] = best;
}

__global__ void transposeHalves(half* out, const half* in, int side) {
  __shared__ half tile[64][66];
  for (int at = threadIdx.x; at < 64 * 64; at += 256)
    tile[at / 64][at % 64] = in[(blockIdx.y * 64 + at / 64) * side + blockIdx.x * 64 + at % 64];
  __syncthreads();
  for (int at = threadIdx.x; at < 64 * 64; at += 256)
    out[(blockIdx.x * 64 + at / 64) * side + blockIdx.y * 64 + at % 64] = tile[at % 64][at / 64];
}

__global__ void recurrence(float* out, const float* gates, const float* in, int length, int channels) {
  float state = 0;
  for (int at = threadIndex(); at < length * channels; at += channels)
    out[at] = state = state * __expf(-gates[at]) + in[at];
}

/// Stands for a pointer of any type.
struct Buffer {
  template <class T>
  operator T*() const {
    return static_cast<T*>(memory);
  }
  void* memory = zeroes<char>(64 << 20);
};

CUtensorMap describe(void* matrix, cuuint64_t n, cuuint32_t rows) {
  const cuuint64_t sizes[] = {n, n}, pitch = 2 * n;
  const cuuint32_t box[] = {64, rows}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, sizes, &pitch, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

#define RUN(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__), label(#kernel)

void runProducts(Buffer a, Buffer b, Buffer c, Buffer d) {
  RUN((floatTiles<4, 16>), dim3(16, 16), 256, a, b, c, 1024);
  RUN((floatTiles<8, 8>), dim3(11, 11), 256, a, b, c, 1408);
  RUN((fragments<half, float>), dim3(24, 24), 128, a, b, c, 1536);
  RUN((fragments<signed char, int>), dim3(24, 24), 128, a, b, c, 1536);
  RUN(twoStages, dim3(24, 24), 128, a, b, c, 1536);
  constexpr int kBytes = kRingStages * sizeof(RingStage) + 1024;
  cudaFuncSetAttribute(ring, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  ring<<<dim3(8, 16), 384, kBytes>>>(describe(a, 2048, 128), describe(b, 2048, 256), c, 2048);
  label("ring");
  RUN(decodeStep, 256, 256, d, a, b, c, 512);
  RUN(queryInRegisters, dim3(4, 64), 128, a, b, d, c, 512);
}

void runLibrary(const unsigned* keys, Buffer out, Buffer scratch) {
  size_t bytes = 64 << 20;
  cub::DeviceScan::InclusiveSum(scratch.memory, bytes, reinterpret_cast<const long long*>(keys),
                                static_cast<long long*>(out), 1 << 22);
  label("scan of 64 bits: start\nscan of 64 bits");
  cub::DeviceReduce::Max(scratch.memory, bytes, keys, static_cast<unsigned*>(out), 1 << 23);
  label("maximum\nmaximum: end");
  cub::DeviceRadixSort::SortKeys(scratch.memory, bytes, reinterpret_cast<const unsigned short*>(keys),
                                 static_cast<unsigned short*>(out), 1 << 22, 0, 8);
  label("sort of 16 bits: count\nsort of 16 bits: offsets\nsort of 16 bits");
}

int main() {
  const Buffer a, b, c, d, random;
  std::vector<unsigned> words(1 << 23);
  for (unsigned i = 0; i < words.size(); ++i) words[i] = scramble(i);
  cudaMemcpy(random.memory, words.data(), 4 * words.size(), cudaMemcpyHostToDevice);
  runProducts(a, b, c, d);
  RUN(residualAdd, 1056, 512, a, b, 1 << 21);
  RUN(addAndNorm, 4096, 512, c, a, b);
  RUN(layerNorm, 4096, 256, c, a, 2048);
  RUN(gatedGelu, 2048, 512, c, a, 2752);
  RUN(rotate, 8192, 1024, a);
  RUN(toFp8, 16384, 256, c, d, a);
  RUN(nibbleRows<1>, 1792, 256, c, random, a, b, 256);
  RUN(nibbleRows<4>, 1792, 256, c, random, a, b, 256);
  RUN(embed, 16384, 128, c, a, 32000);
  RUN(crossEntropy, 1024, 512, c, a, 16000);
  RUN(dropout, 32768, 256, a);
  RUN(convolve, dim3(96, 192), dim3(32, 16), c, a, b, 3072);
  RUN(byteCounts, 528, 256, c, random, 1 << 23);
  RUN(nearestCentre, 4096, 256, c, a, b, 64);
  RUN(transposeHalves, dim3(64, 64), 256, c, a, 4096);
  RUN(recurrence, 256, 128, c, a, b, 128, 32768);
  RUN(adam, 16384, 256, a, b, Buffer(), Buffer());
  runLibrary(random, c, d);
}
