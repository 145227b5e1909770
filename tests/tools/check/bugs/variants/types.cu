// What only the source's types and variables show, beside the correct idioms that look like it.
#include <cuda/atomic>

#include "variants.h"

struct Scratch {
  int stash[32];
  int count;
};
struct Weights {
  int values[8];
};
struct Matrix {
  double cells[16];
};
struct Padded {
  int key;
  float* data;
};

__global__ void overruns(Weights weights, int* out, int beyond) {
  __shared__ Scratch scratch;
  __shared__ int tile[4][32];
  const int t = threadIdx.x;
  scratch.stash[t + beyond] = t;  // BUG out-of-bounds
  for (int row = 0; row < 4; ++row) tile[0][row * 32 + t] = t;
  __syncthreads();
  out[t] = (&tile[0][0])[64 + t];
  out[t] += tile[t % 3][t + beyond];         // BUG out-of-bounds
  out[t] += weights.values[t % 8 + beyond];  // BUG out-of-bounds
}

__global__ void swapped(int* out, int steps, int beyond) {
  __shared__ int a[32], b[32], c[32];
  int *from = a, *to = b;
  const int t = threadIdx.x;
  a[t] = b[t] = c[t] = 0;
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const int value = from[t + beyond];  // BUG out-of-bounds
    __syncthreads();
    to[t] = value + c[t];
    int* next = to;
    to = from;
    from = next;
  }
  int even[4] = {}, odd[4] = {}, spare[4] = {};
  (t % 2 == 0 ? even : odd)[3 + beyond] = 1;  // BUG out-of-bounds
  out[t] = even[t % 4] + odd[t % 4] + spare[t % 4];
}

__global__ void shiftMatrices(const Matrix* in, Matrix* out, int beyond) {
  out[threadIdx.x] = in[threadIdx.x + beyond];  // BUG out-of-bounds
}

__global__ void overflow(const int* in, int* out, int row, int width) {
  out[threadIdx.x] = in[row * width + static_cast<int>(threadIdx.x)];  // BUG index-overflow
}

__global__ void unsetSum(const int* in, int* out, int count, bool fixed) {
  int sum, token;
  if (fixed) sum = 0;
  for (int i = 0; i < count; ++i) sum += in[i];  // BUG uninitialized-read
  if (threadIdx.x == 3) token = 1;
  out[threadIdx.x] = sum + __shfl_sync(~0U, token, 3);
}

__global__ void paint(unsigned char* image, bool fixed) {
  image[threadIdx.x + (fixed ? blockIdx.x * blockDim.x : 0)] = blockIdx.x;  // BUG data-race
}

__global__ void countVolatile(volatile int* total, bool fixed) {
  total[fixed ? blockIdx.x : 0] += 1;  // BUG data-race
}

__global__ void exchangeSum(int* total, bool fixed) {
  int* mine = total + (fixed ? blockIdx.x : 0);
  atomicExch(mine, *mine + 1);  // BUG data-race
}

__global__ void makePadded(Padded* items) { items[threadIdx.x].key = 1, items[threadIdx.x].data = nullptr; }

__global__ void copyPadded(Padded* to, const Padded* from) {
  Padded item;
  memcpy(&item, from + threadIdx.x, sizeof item);
  to[threadIdx.x] = item;
}

__global__ void ownBytes(unsigned char* bytes) {
  if (threadIdx.x % 2 == 0) bytes[threadIdx.x] += 1;
  if (threadIdx.x % 2 == 1) cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(bytes[threadIdx.x]).fetch_add(1);
}

__global__ void agree(int* flag, int* out) {
  *flag = 1;
  out[threadIdx.x] = *flag;
}

__global__ void biased(int* chunk, int first) { chunk[first + threadIdx.x] = 1; }

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  const int beyond = fixed ? 0 : 1;
  Array<int> in(4096), out(64);
  Array<Matrix> matrices(32), shifted(32);
  Array<unsigned char> image(256);
  Array<Padded> items(32, false), copies(32, false);
  overruns<<<1, 32>>>({}, out, beyond);
  swapped<<<1, 32>>>(out, 2, beyond);
  shiftMatrices<<<1, 32>>>(matrices, shifted, beyond);
  overflow<<<1, 32>>>(in, out, beyond << 16, 1 << 16);
  unsetSum<<<1, 32>>>(in, out, 3, fixed);
  paint<<<4, 64>>>(image, fixed);
  countVolatile<<<4, 1>>>(out, fixed);
  exchangeSum<<<4, 1>>>(out, fixed);

  makePadded<<<1, 32>>>(items);
  copyPadded<<<1, 32>>>(copies, items);
  ownBytes<<<1, 64>>>(image);
  agree<<<1, 64>>>(in, out);
  biased<<<1, 32>>>(in + 100, out - (in + 100));
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
