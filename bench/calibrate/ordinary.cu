// Twenty ordinary kernels. No test pins their counters.
#include <vector>

#include "common.h"

__global__ void saxpy(float* y, const float* x, float a, int n) {
  for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

__global__ void toGrey(unsigned char* grey, const unsigned char* rgb) {
  const unsigned i = threadIndex();
  grey[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

__global__ void blur(float* out, const float* in, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) sum += in[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)];
  }
  out[y * side + x] = sum * 0.04f;
}

__global__ void heat3d(double* out, const double* in, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == side - 1) return;
  const int plane = side * side, i = z * plane + y * side + x;
  out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane]);
}

__constant__ float taps[17];

__global__ void filter(float* out, const float* in) {
  __shared__ float window[256 + 16];
  window[threadIdx.x] = in[threadIndex()];
  if (threadIdx.x < 16) window[256 + threadIdx.x] = in[threadIndex() + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 17; ++k) sum += taps[k] * window[threadIdx.x + k];
  out[threadIndex()] = sum;
}

__global__ void rowPerThread(float* y, const float* matrix, const float* x, int columns) {
  float sum = 0;
  for (int k = 0; k < columns; ++k) sum += matrix[threadIndex() * columns + k] * x[k];
  y[threadIndex()] = sum;
}

__global__ void rowPerWarp(float* y, const float* matrix, const float* x, int columns) {
  const int row = threadIndex() / 32;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < columns; k += 32) sum += matrix[row * columns + k] * x[k];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void sparseProduct(float* y, const int* starts, const int* columns, const float* values, const float* x) {
  float sum = 0;
  for (int k = starts[threadIndex()]; k < starts[threadIndex() + 1]; ++k) sum += values[k] * x[columns[k]];
  y[threadIndex()] = sum;
}

__global__ void tiledProduct(float* c, const float* a, const float* b, int n) {
  __shared__ float left[32][32], right[32][32];
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int base = 0; base < n; base += 32) {
    left[threadIdx.y][threadIdx.x] = a[y * n + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

__global__ void transposeDoubles(double* out, const double* in, int n) {
  __shared__ double tile[16][16];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void scanBlocks(int* out, const int* in) {
  __shared__ int sums[512];
  sums[threadIdx.x] = in[threadIndex()];
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    const int earlier = threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0;
    __syncthreads();
    sums[threadIdx.x] += earlier;
  }
  out[threadIndex()] = sums[threadIdx.x];
}

__global__ void bitonicSort(float* out, const float* in) {
  __shared__ float keys[256];
  const unsigned t = threadIdx.x;
  keys[t] = in[threadIndex()];
  for (unsigned size = 2; size <= blockDim.x; size *= 2) {
    for (unsigned distance = size / 2; distance > 0; distance /= 2) {
      __syncthreads();
      if ((t & distance) != 0) continue;
      const float low = keys[t], high = keys[t + distance];
      if ((low > high) == ((t & size) == 0)) {
        keys[t] = high;
        keys[t + distance] = low;
      }
    }
  }
  __syncthreads();
  out[threadIndex()] = keys[t];
}

__global__ void softmaxRows(float* out, const float* in, int columns) {
  const int first = threadIndex() / 32 * columns;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < columns; k += 32) sum += expf(in[first + k]);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  for (int k = threadIdx.x % 32; k < columns; k += 32) out[first + k] = expf(in[first + k]) / sum;
}

__global__ void gravity(float4* forces, const float4* bodies, int n) {
  const float4 own = bodies[threadIndex()];
  float4 force = {};
  for (int k = 0; k < n; ++k) {
    const float4 other = bodies[k];
    const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), pull = other.w * inverse * inverse * inverse;
    force = {force.x + x * pull, force.y + y * pull, force.z + z * pull, 0};
  }
  forces[threadIndex()] = force;
}

__global__ void escapeTimes(int* out, int side, int most) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = 3.0f * column / side - 2, imaginary = 3.0f * row / side - 1.5f;
  float x = 0, y = 0;
  int turns = 0;
  for (; turns < most && x * x + y * y < 4; ++turns) {
    const float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  out[row * side + column] = turns;
}

__global__ void optionPrices(float* out, const float* in) {
  const float price = 20 + 10 * in[2 * threadIndex()], years = 0.5f + in[2 * threadIndex() + 1];
  const float spread = 0.3f * sqrtf(years), d = (logf(price / 25) + 0.065f * years) / spread;
  out[threadIndex()] = price * (1 + erff(0.7071f * d)) - 25 * expf(-0.02f * years) * (1 + erff(0.7071f * (d - spread)));
}

__global__ void binarySearch(int* out, const int* sorted, int n, int range) {
  const int key = scramble(threadIndex()) % range;
  int low = 0;
  for (int high = n; low < high;) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[threadIndex()] = low;
}

__global__ void keepSmall(float* out, int* count, const float* in) {
  const float value = in[threadIndex()];
  if (value < 0.1f) out[atomicAdd(count, 1)] = value;
}

__global__ void sumByCluster(float* sums, const float* in) {
  const float value = in[threadIndex()];
  atomicAdd(&sums[int(value * 2000)], value);
}

struct Particle {
  float position[3], velocity[3], mass, charge;
};

__global__ void advance(Particle* particles, float step) {
  Particle& own = particles[threadIndex()];
  for (int axis = 0; axis < 3; ++axis) own.position[axis] += step * own.velocity[axis];
}

template <class T, class Value>
T* filled(int count, Value value) {
  std::vector<T> host(count);
  for (int i = 0; i < count; ++i) host[i] = value(i);
  T* memory = zeroes<T>(count);
  require(cudaMemcpy(memory, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

#define LAUNCH(kernel, grid, block, ...) \
  kernel<<<grid, block>>>(__VA_ARGS__);  \
  label(#kernel)

template <class T>
T* as(float* memory) {
  return reinterpret_cast<T*>(memory);
}

int main() {
  constexpr int kMega = 1 << 20, kRows = 1 << 18;
  float* in = filled<float>(16 * kMega, [](int i) { return scramble(i) % 65536 / 65536.0f; });
  float* out = zeroes<float>(16 * kMega);
  int* starts = filled<int>(kRows + 1, [](int row) { return 12 * row + scramble(row) % 12; });
  int* columns = filled<int>(12 * (kRows + 1), [](int k) { return scramble(k) % kRows; });
  int* count = zeroes<int>(1);

  LAUNCH(saxpy, 2048, 256, out, in, 2, 10 * kMega);
  LAUNCH(toGrey, 8 * kMega / 512, 512, as<unsigned char>(out), as<unsigned char>(in));
  LAUNCH(blur, dim3(64, 256), dim3(32, 8), out, in, 2048);
  LAUNCH(heat3d, dim3(5, 40, 160), dim3(32, 4), as<double>(out), as<double>(in), 160);
  LAUNCH(filter, 6 * kMega / 256, 256, out, in);
  LAUNCH(rowPerThread, 16384 / 128, 128, out, in, in + 15 * kMega, 512);
  LAUNCH(rowPerWarp, 4096 / 8, 256, out, in, in + 15 * kMega, 2048);
  LAUNCH(sparseProduct, kRows / 256, 256, out, starts, columns, in, in + 15 * kMega);
  LAUNCH(tiledProduct, dim3(20, 20), dim3(32, 32), out, in, in + kMega, 640);
  LAUNCH(transposeDoubles, dim3(128, 128), dim3(16, 16), as<double>(out), as<double>(in), 2048);
  LAUNCH(scanBlocks, 4 * kMega / 512, 512, as<int>(out), as<int>(in));
  LAUNCH(bitonicSort, kMega / 256, 256, out, in);
  LAUNCH(softmaxRows, 8192 / 4, 128, out, in, 768);
  LAUNCH(gravity, 8192 / 128, 128, as<float4>(out), as<float4>(in), 2048);
  LAUNCH(escapeTimes, dim3(96, 96), dim3(16, 16), as<int>(out), 1536, 200);
  LAUNCH(optionPrices, 4 * kMega / 256, 256, out, in);
  LAUNCH(binarySearch, kMega / 256, 256, as<int>(out), starts, kRows, 12 * kRows);
  LAUNCH(keepSmall, 2 * kMega / 256, 256, out, count, in);
  LAUNCH(sumByCluster, kMega / 256, 256, out, in);
  LAUNCH(advance, 2 * kMega / 256, 256, as<Particle>(in), 0.01f);
}
