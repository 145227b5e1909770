// C = A * B in single precision. Each element is used n times, so the task is to keep it close to the arithmetic: first
// in shared memory, then in registers. The argument is the side of the matrices.
#include <cmath>

#include "ladder.h"

// Step 1. Two loads from global memory for each multiply-add.
__global__ void multiplyNaive(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Step 2. A block loads tiles of 16 x 16 once and uses each element 16 times. Shared memory is now the limit.
__global__ void multiplyTiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tileA[16][16], tileB[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// In the last two steps, a block of 128 threads makes 128 x 128 results, from slices of A and B that are 8 deep.
constexpr int kSide = 128, kDepth = 8, kThreads = 128;

// A's slice is transposed, so that one load gives four rows. Its padding spreads the transposing stores over the banks.
struct alignas(16) Slices {
  float a[kDepth][kSide + 4];
  float b[kDepth][kSide];
};

__device__ float4& four(float& first) { return reinterpret_cast<float4&>(first); }
__device__ float4 four(const float& first) { return reinterpret_cast<const float4&>(first); }

// A thread's part in bringing the slices from global memory: 16 elements, which wait in registers.
struct Delivery {
  float4 fromA[2], fromB[2];
  const int rowA = threadIdx.x / 2, depthA = threadIdx.x % 2 * 4;
  const int depthB = threadIdx.x / 32, columnB = threadIdx.x % 32 * 4;

  // `a` points at the slice's first column, and `b` at its first row.
  __device__ void fetch(const float* a, const float* b, int n) {
    for (int i = 0; i < 2; ++i) {
      fromA[i] = four(a[(blockIdx.y * kSide + rowA + 64 * i) * n + depthA]);
      fromB[i] = four(b[(depthB + 4 * i) * n + blockIdx.x * kSide + columnB]);
    }
  }

  __device__ void deliver(Slices& slices) const {
    for (int i = 0; i < 2; ++i) {
      slices.a[depthA][rowA + 64 * i] = fromA[i].x;
      slices.a[depthA + 1][rowA + 64 * i] = fromA[i].y;
      slices.a[depthA + 2][rowA + 64 * i] = fromA[i].z;
      slices.a[depthA + 3][rowA + 64 * i] = fromA[i].w;
      four(slices.b[depthB + 4 * i][columnB]) = fromB[i];
    }
  }
};

// A thread's 16 x 8 results, as squares of 4 x 4. The 4 x 8 lanes of a warp have neighbouring squares, so their loads
// from shared memory have no conflicts. The loops must be unrolled, or the arrays could not be registers.
struct Results {
  float sums[16][8] = {};
  const int row = threadIdx.x / 64 * 64 + threadIdx.x % 32 / 8 * 4;
  const int column = threadIdx.x / 32 % 2 * 64 + threadIdx.x % 8 * 4;

  __device__ __forceinline__ void addProduct(const Slices& slices) {
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      alignas(16) float left[16], right[8];
      for (int i = 0; i < 16; i += 4) four(left[i]) = four(slices.a[k][row + 4 * i]);
      for (int j = 0; j < 8; j += 4) four(right[j]) = four(slices.b[k][column + 8 * j]);
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        for (int j = 0; j < 8; ++j) sums[i][j] += left[i] * right[j];
      }
    }
  }

  __device__ __forceinline__ void store(float* c, int n) const {
    float* first = &c[(blockIdx.y * kSide + row) * n + blockIdx.x * kSide + column];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      for (int j = 0; j < 8; j += 4) {
        four(first[(i / 4 * 16 + i % 4) * n + 8 * j]) = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
      }
    }
  }
};

// Step 3. Six loads from shared memory feed 128 multiply-adds. But the block idles while each slice arrives.
__global__ void __launch_bounds__(kThreads, 2) multiplyInRegisters(const float* a, const float* b, float* c, int n) {
  __shared__ Slices slices;
  Delivery delivery;
  Results results;
  for (int start = 0; start < n; start += kDepth) {
    delivery.fetch(a + start, b + start * n, n);
    delivery.deliver(slices);
    __syncthreads();
    results.addProduct(slices);
    __syncthreads();
  }
  results.store(c, n);
}

// Step 4. The next slices are on their way during the arithmetic. They go to a second buffer, which saves a barrier.
__global__ void __launch_bounds__(kThreads, 2) multiplyPipelined(const float* a, const float* b, float* c, int n) {
  __shared__ Slices slices[2];
  Delivery delivery;
  Results results;
  delivery.fetch(a, b, n);
  delivery.deliver(slices[0]);
  __syncthreads();
  for (int next = kDepth, buffer = 0; next <= n; next += kDepth, buffer ^= 1) {
    if (next < n) {
      a += kDepth;
      b += kDepth * n;
      delivery.fetch(a, b, n);
    }
    results.addProduct(slices[buffer]);
    delivery.deliver(slices[buffer ^ 1]);
    __syncthreads();
  }
  results.store(c, n);
}

std::vector<double> timesVector(const std::vector<float>& matrix, const std::vector<double>& vector) {
  const size_t n = vector.size();
  std::vector<double> product(n);
  for (size_t row = 0; row < n; ++row) {
    for (size_t k = 0; k < n; ++k) product[row] += matrix[row * n + k] * vector[k];
  }
  return product;
}

int main(int count, char** arguments) {
  const int n = sizeFromArguments(count, arguments, 256, kSide, 16384);
  const std::vector<float> a = randomFloats(n * n), b = randomFloats(n * n), weights = randomFloats(n);
  DeviceFloats deviceA(a), deviceB(b), deviceC(n * n);
  // Freivalds' check: C x must be A (B x) for a random x, which takes the host n^2 steps and not n^3.
  const std::vector<double> x(weights.begin(), weights.end()), expected = timesVector(a, timesVector(b, x));
  std::vector<float> c;

  using Kernel = void (*)(const float*, const float*, float*, int);
  const auto step = [&](const char* name, Kernel kernel, int side, dim3 block) {
    const dim3 grid(n / side, n / side);
    const double time = bestMicroseconds([&] { kernel<<<grid, block>>>(deviceA, deviceB, deviceC, n); });
    deviceC.moveTo(c);
    const std::vector<double> found = timesVector(c, x);
    bool isRight = true;
    for (int i = 0; i < n; ++i) isRight &= std::fabs(found[i] - expected[i]) < 1e-5 * n;
    report(name, time, 2.0 * n * n * n, "GFLOP/s", isRight);
  };
  step("naive", multiplyNaive, 16, dim3(16, 16));
  step("tiled", multiplyTiled, 16, dim3(16, 16));
  step("registers", multiplyInRegisters, kSide, kThreads);
  step("pipelined", multiplyPipelined, kSide, kThreads);
}
