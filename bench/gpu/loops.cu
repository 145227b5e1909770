// Kernels whose speed on a GPU is that of their instructions: loops of unknown length, register tiles, the math
// library. It prints the best time of each, and a sum of its results by which two compilers' builds can be compared.
#include <curand_kernel.h>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kThreads = 1 << 20, kBlock = 256, kSide = 2048;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

// ---- Nearest centres, with the number of dimensions known only at run time ----

__global__ void kmeansRows(const float* points, const float* centres, float* out, int n, int k, int dimensions) {
  const int i = globalIndex();
  if (i >= n) return;
  float nearest = 1e30f;
  int best = 0;
  for (int c = 0; c < k; ++c) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float delta = points[i * dimensions + d] - centres[c * dimensions + d];
      distance += delta * delta;
    }
    if (distance < nearest) nearest = distance, best = c;
  }
  out[i] = best;
}

__global__ void kmeansColumns(const float* __restrict__ points, const float* __restrict__ centres, float* out, int n,
                              int k, int dimensions) {
  extern __shared__ float held[];
  for (int j = threadIdx.x; j < k * dimensions; j += blockDim.x) held[j] = centres[j];
  __syncthreads();
  const int i = globalIndex();
  if (i >= n) return;
  float nearest = 1e30f;
  int best = 0;
  for (int c = 0; c < k; ++c) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float delta = points[d * n + i] - held[c * dimensions + d];
      distance += delta * delta;
    }
    if (distance < nearest) nearest = distance, best = c;
  }
  out[i] = best;
}

// ---- Monte Carlo ----

__global__ void circleByLcg(float* out, int draws) {
  unsigned state = globalIndex() * 747796405u + 1;
  int inside = 0;
  for (int i = 0; i < draws; ++i) {
    state = state * 1664525u + 1013904223u;
    const float x = (state >> 8) * (1.0f / 16777216);
    state = state * 1664525u + 1013904223u;
    const float y = (state >> 8) * (1.0f / 16777216);
    if (x * x + y * y <= 1) ++inside;
  }
  out[globalIndex()] = inside;
}

__device__ double nextUniform(unsigned long long& state) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return (state >> 11) * (1.0 / 9007199254740992.0);
}

__global__ void walkUntilOutside(float* out, int walks) {
  unsigned long long state = globalIndex() * 0x9E3779B97F4A7C15ull + 1;
  int steps = 0;
  for (int walk = 0; walk < walks; ++walk) {
    for (double x = 0; fabs(x) < 1; ++steps) x += nextUniform(state) - 0.5;
  }
  out[globalIndex()] = steps;
}

template <class State>
__global__ void optionPaths(float* out, int steps) {
  State state;
  curand_init(globalIndex(), 0, 0, &state);
  float price = 100;
  for (int i = 0; i < steps; ++i) price *= expf(0.0001f + 0.01f * curand_normal(&state));
  out[globalIndex()] = fmaxf(price - 100, 0);
}

__global__ void circleByXorwow(float* out, int draws) {
  curandState state;
  curand_init(globalIndex(), 0, 0, &state);
  int inside = 0;
  for (int i = 0; i < draws; ++i) {
    const float x = curand_uniform(&state), y = curand_uniform(&state);
    inside += x * x + y * y <= 1;
  }
  out[globalIndex()] = inside;
}

// ---- Products and convolutions ----

__global__ void productNaive(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

/// Each thread has kTile by kTile results. No loop is marked for unrolling.
template <int kBig, int kDepth, int kTile, class Index>
__global__ void __launch_bounds__(kBig* kBig / kTile / kTile)
    productTiled(const float* a, const float* b, float* c, int n) {
  constexpr Index kCount = kBig * kBig / kTile / kTile;
  __shared__ float left[kBig * kDepth], right[kDepth * kBig];
  const Index column = threadIdx.x % (kBig / kTile), row = threadIdx.x / (kBig / kTile);
  a += blockIdx.y * kBig * n, b += blockIdx.x * kBig, c += blockIdx.y * kBig * n + blockIdx.x * kBig;
  float sums[kTile * kTile] = {}, fromLeft[kTile], fromRight[kTile];
  for (Index start = 0; start < n; start += kDepth, a += kDepth, b += kDepth * n) {
    for (Index i = 0; i < kBig; i += kCount / kDepth)
      left[(i + threadIdx.x / kDepth) * kDepth + threadIdx.x % kDepth] =
          a[(i + threadIdx.x / kDepth) * n + threadIdx.x % kDepth];
    for (Index i = 0; i < kDepth; i += kCount / kBig)
      right[(i + threadIdx.x / kBig) * kBig + threadIdx.x % kBig] =
          b[(i + threadIdx.x / kBig) * n + threadIdx.x % kBig];
    __syncthreads();
    for (Index k = 0; k < kDepth; ++k) {
      for (Index i = 0; i < kTile; ++i) fromLeft[i] = left[(row * kTile + i) * kDepth + k];
      for (Index j = 0; j < kTile; ++j) fromRight[j] = right[k * kBig + column * kTile + j];
      for (Index i = 0; i < kTile; ++i) {
        for (Index j = 0; j < kTile; ++j) sums[i * kTile + j] += fromLeft[i] * fromRight[j];
      }
    }
    __syncthreads();
  }
  for (Index i = 0; i < kTile; ++i) {
    for (Index j = 0; j < kTile; ++j) c[(row * kTile + i) * n + column * kTile + j] = sums[i * kTile + j];
  }
}

/// Two-dimensional arrays, bounds tests, and results that lie a block's width apart.
__global__ void productGuarded(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][64 + 1], right[16][64];
  const int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x, top = blockIdx.y * 64, side = blockIdx.x * 64;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = t; i < 64 * 16; i += 256) {
      const int r = top + i / 16, k = start + i % 16;
      left[i % 16][i / 16] = r < n && k < n ? a[r * n + k] : 0;
      right[i / 64][i % 64] = start + i / 64 < n && side + i % 64 < n ? b[(start + i / 64) * n + side + i % 64] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i][j] += left[k][y + 16 * i] * right[k][x + 16 * j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (top + y + 16 * i < n && side + x + 16 * j < n) c[(top + y + 16 * i) * n + side + x + 16 * j] = sums[i][j];
    }
  }
}

/// With kRadius 0, the radius is the argument.
template <int kRadius>
__global__ void convolve(const float* image, const float* taps, float* out, int width, int height, int radius) {
  if (kRadius != 0) radius = kRadius;
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height)
        sum += image[(y + dy) * width + x + dx] * taps[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  }
  out[y * width + x] = sum;
}

// ---- The math library ----

// clang-format off
#define FUNCTIONS(X) \
  X(expf, float, expf(-x)) X(logf, float, logf(x)) X(sinf, float, sinf(x)) X(cosf, float, cosf(x)) \
  X(powf, float, powf(x, y)) X(tanhf, float, tanhf(x)) X(erff, float, erff(x)) X(atan2f, float, atan2f(x, y)) \
  X(exp, double, exp(-x)) X(log, double, log(x)) X(sin, double, sin(x)) X(cos, double, cos(x)) X(pow, double, pow(x, y))
// clang-format on

#define KERNEL(name, Real, call)                                  \
  __global__ void name##Loop(float* out, int turns, Real y) {     \
    Real sum = 0, x = Real(0.5) + globalIndex() * Real(0.000001); \
    for (int i = 0; i < turns; ++i, x += Real(0.01)) sum += call; \
    out[globalIndex()] = sum;                                     \
  }
FUNCTIONS(KERNEL)

template <class Launch>
void measure(const char* name, float* out, Launch launch) {
  std::vector<float> results(kSide * kSide);
  cudaMemset(out, 0, results.size() * sizeof(float));
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  float best = 1e30f, time = 0;
  for (int round = 0; round < 10; ++round) {
    cudaEventRecord(start), launch(), cudaEventRecord(stop), cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
    best = fminf(best, time);
  }
  if (const cudaError_t error = cudaMemcpy(results.data(), out, results.size() * sizeof(float), cudaMemcpyDefault)) {
    fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(error));
    exit(1);
  }
  printf("%s_ms %.5f\n%s_sum %.7g\n", name, best, name, std::accumulate(results.begin(), results.end(), 0.0));
}

int main() {
  std::vector<float> values(16 * kThreads);
  unsigned state = 1;
  for (float& value : values) value = ((state = state * 1664525u + 1013904223u) >> 24) / 256.0f;
  float *in, *out;
  cudaMalloc(&in, values.size() * sizeof(float)), cudaMalloc(&out, kSide * kSide * sizeof(float));
  cudaMemcpy(in, values.data(), values.size() * sizeof(float), cudaMemcpyDefault);
  const float* other = in + kSide * kSide;
  constexpr int kGrid = kThreads / kBlock;
  const auto square = [](int side) { return dim3(kSide / side, kSide / side); };

#define MEASURE(name, ...) measure(name, out, [&] { __VA_ARGS__; });
  MEASURE("kmeans_rows_3", kmeansRows<<<kGrid, kBlock>>>(in, other, out, kThreads, 64, 3))
  MEASURE("kmeans_rows_15", kmeansRows<<<kGrid, kBlock>>>(in, other, out, kThreads, 32, 15))
  MEASURE("kmeans_columns_16", kmeansColumns<<<kGrid, kBlock, 4096>>>(in, other, out, kThreads, 32, 16))
  MEASURE("circle_lcg", circleByLcg<<<kGrid, kBlock>>>(out, 500))
  MEASURE("circle_xorwow", circleByXorwow<<<kGrid, kBlock>>>(out, 500))
  MEASURE("walks", walkUntilOutside<<<kGrid, kBlock>>>(out, 10))
  MEASURE("paths_xorwow", optionPaths<curandState><<<kGrid, kBlock>>>(out, 200))
  MEASURE("paths_philox", optionPaths<curandStatePhilox4_32_10_t><<<kGrid, kBlock>>>(out, 200))
  MEASURE("product_naive", productNaive<<<square(16), dim3(16, 16)>>>(in, other, out, kSide))
  MEASURE("product_4x4", productTiled<64, 16, 4, int><<<square(64), 256>>>(in, other, out, kSide))
  MEASURE("product_8x8", productTiled<128, 8, 8, unsigned><<<square(128), 256>>>(in, other, out, kSide))
  MEASURE("product_guarded", productGuarded<<<square(64), dim3(16, 16)>>>(in, other, out, kSide))
  MEASURE("convolve_fixed", convolve<3><<<square(16), dim3(16, 16)>>>(in, other, out, kSide, kSide, 0))
  MEASURE("convolve_any", convolve<0><<<square(16), dim3(16, 16)>>>(in, other, out, kSide, kSide, 4))
#define MEASURE_LOOP(name, ...) MEASURE(#name, name##Loop<<<kGrid, kBlock>>>(out, 200, 1.3f))
  FUNCTIONS(MEASURE_LOOP)
}
