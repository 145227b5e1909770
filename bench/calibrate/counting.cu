// One warp a launch, to find the rules by which the hardware counts sectors and wavefronts, and ptxas merges accesses.
#include <cuda_pipeline.h>

#include "common.h"

/// For each lane, the element that it touches, or -1 if it is idle.
struct Pattern {
  int places[32];
};

__device__ inline unsigned fold(unsigned x) { return x; }
__device__ inline unsigned fold(uint2 x) { return x.x + x.y; }
__device__ inline unsigned fold(uint4 x) { return x.x + x.y + x.z + x.w; }

/// Makes one access of each of the four kinds, and one more global store of 4 sectors.
template <class T>
__global__ void follow(unsigned* out, T* data, const __grid_constant__ Pattern pattern) {
  __shared__ T cells[256];
  const int place = pattern.places[threadIdx.x];
  unsigned sum = 0;
  if (place >= 0) cells[place] = data[place];
  __syncthreads();
  if (place >= 0) {
    const T value = cells[place];
    data[place + 256] = value;
    sum = fold(value);
  }
  out[threadIdx.x] = sum;
}

template <class Place>
void tryPattern(const char* name, unsigned* out, Place place) {
  Pattern pattern;
  for (int lane = 0; lane < 32; ++lane) pattern.places[lane] = place(lane);
  follow<<<1, 32>>>(out, reinterpret_cast<uint2*>(out + 1024), pattern);
  label("8 bytes at %s", name);
  follow<<<1, 32>>>(out, reinterpret_cast<uint4*>(out + 1024), pattern);
  label("16 bytes at %s", name);
}

#define PATTERN(expression) tryPattern(#expression, out, [](int l) -> int { return expression; })

/// Fills shared memory with 32 stores that cannot be merged, runs `use`, and reads one word back.
template <class T, class Use>
__global__ void merging(unsigned* out, int n, Use use) {
  __shared__ T cells[1024];
#pragma unroll 1
  for (unsigned k = threadIdx.x; k < 1024; k += 32) cells[k] = T(k + n);
  __syncthreads();
  const T result = use(cells, threadIdx.x, n);
  __syncthreads();
  out[threadIdx.x] = result + cells[threadIdx.x + n];
}

#define MERGING(T, ...)                                                    \
  merging<T><<<1, 32>>>(out, 16, [] __device__(T * s, int t, int n) -> T { \
    T r = 0;                                                               \
    __VA_ARGS__;                                                           \
    return r;                                                              \
  });                                                                      \
  label("%s", #T ": " #__VA_ARGS__)

__global__ void dynamicRow(float* out) {
  extern __shared__ float row[];
  row[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[0] + row[1] + row[2] + row[3];
}

__global__ void afterOddArray(float* out) {
  __shared__ float odd[33], row[32];
  odd[threadIdx.x] = row[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[0] + row[1] + row[2] + row[3] + odd[threadIdx.x + 1];
}

__global__ void eitherSpace(float* out, unsigned sharedLanes) {
  __shared__ float row[32];
  float* place = (sharedLanes >> threadIdx.x & 1) != 0 ? row : out;
  place[threadIdx.x] = 1;
  __syncthreads();
  out[32 + threadIdx.x] = place[threadIdx.x];
}

__global__ void asyncCopy(float4* out) {
  __shared__ float4 row[32];
  __pipeline_memcpy_async(row + threadIdx.x, out + threadIdx.x, sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x ^ 1];
}

__global__ void adjacentGlobal(float* __restrict__ out, const float* __restrict__ in) {
  for (int k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = in[4 * threadIdx.x + k];
}

__global__ void partOfVector(float* out, const float4* in) {
  const float4 v = in[threadIdx.x];
  out[threadIdx.x] = v.x + v.y + v.z;
}

int main() {
  unsigned* out = zeroes<unsigned>(4096);
  PATTERN(0);
  PATTERN(l / 2);
  PATTERN(l % 2);
  PATTERN(l % 4);
  PATTERN(l % 8);
  PATTERN(l % 16);
  PATTERN(l / 4);
  PATTERN(l / 2 * 8);
  PATTERN(l * 2);
  PATTERN(l < 1 ? 0 : -1);
  PATTERN(l < 8 ? l : -1);
  PATTERN(l < 16 ? l : -1);
  PATTERN(l < 16 ? l / 2 : -1);
  PATTERN(l < 17 ? l : -1);
  PATTERN(l % 2 ? -1 : l / 2);
  PATTERN(l % 2 ? -1 : l);
  PATTERN(l % 4 > 1 ? -1 : l);
  PATTERN(l % 8 ? -1 : l / 8);
  PATTERN(l % 16 ? -1 : l / 16);
  PATTERN(l < 16 ? l / 2 : l);
  PATTERN(l < 16 ? l / 2 : l / 4 * 2 + l % 2);
  PATTERN(l == 31 ? 1 : 0);
  PATTERN(scramble(l) % 256);
  PATTERN(scramble(l) % 16);

  MERGING(float, r = s[2 * t] + s[2 * t + 1]);
  MERGING(float, r = s[2 * t + 1] + s[2 * t + 2]);
  MERGING(float, r = s[t] + s[t + 1]);
  MERGING(float, r = s[4 * t] + s[4 * t + 1] + s[4 * t + 2]);
  MERGING(float, r = s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3]);
  MERGING(float, r = s[4 * t] + s[4 * t + 2]);
  MERGING(float, r = s[4 * t] + s[4 * t + 3]);
  MERGING(float, r = s[4 * t] + s[4 * t + 1] + s[4 * t + 3]);
  MERGING(float, r = s[3 * t] + s[3 * t + 1] + s[3 * t + 2]);
  MERGING(float, r = s[6 * t] + s[6 * t + 1] + s[6 * t + 2] + s[6 * t + 3]);
  MERGING(float, for (int k = 0; k < 8; ++k) r += s[k]);
  MERGING(float, for (int k = 0; k < 8; ++k) r += s[t * n + k]);
  MERGING(float, for (int k = 0; k < 32; ++k) r += s[t * 32 + k]);
  MERGING(float, for (int k = 0; k < 16; ++k) r += s[t * 17 + k]);
  MERGING(float, for (int k = 0; k < n; ++k) r += s[k]);
  MERGING(float, for (int k = 0; k < n; ++k) r += s[t * 32 + k]);
  MERGING(float, for (int k = 0; k < 256; ++k) r += s[k]);
  MERGING(float, s[2 * t] = t; s[2 * t + 1] = n);
  MERGING(float, s[4 * t] = t; s[4 * t + 1] = n; s[4 * t + 2] = 1);
  MERGING(float, for (int k = 0; k < 8; ++k) s[8 * t + k] = t + k);
  MERGING(float, r = s[2 * t]; s[t + n + 64] = r; r += s[2 * t + 1]);
  MERGING(float, for (int k = 0; k < 4; ++k) s[4 * t + k] += n);
  MERGING(float, r = s[2 * t]; if (t < n) r += s[2 * t + 1]);
  MERGING(float, volatile float* v = s; r = v[2 * t] + v[2 * t + 1]);
  MERGING(double, r = s[2 * t] + s[2 * t + 1]);
  MERGING(short, for (int k = 0; k < 4; ++k) r += s[4 * t + k]);
  MERGING(char, for (int k = 0; k < 4; ++k) r += s[4 * t + k]);
  MERGING(char, for (int k = 0; k < 4; ++k) s[4 * t + k] = t + k);

  auto* floats = reinterpret_cast<float*>(out);
  dynamicRow<<<1, 32, 128>>>(floats);
  label("dynamic shared row");
  afterOddArray<<<1, 32>>>(floats);
  label("row after an odd array");
  for (unsigned lanes : {0u, 0xffffu, ~0u}) {
    eitherSpace<<<1, 32>>>(floats, lanes);
    label("generic, shared lanes %x", lanes);
  }
  asyncCopy<<<1, 32>>>(reinterpret_cast<float4*>(out));
  label("asynchronous copy");
  adjacentGlobal<<<1, 32>>>(floats, floats + 1024);
  label("adjacent global floats");
  partOfVector<<<1, 32>>>(floats, reinterpret_cast<float4*>(out + 1024));
  label("three of a float4");
}
