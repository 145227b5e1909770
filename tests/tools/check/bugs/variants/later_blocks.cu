// Launches that are long enough for their first block to stand for the others, with bugs that only a later block has.
#include <cstdio>

constexpr int kBlocks = 1024, kLate = 900, kRounds = 200;

// It makes the same shared accesses in every block.
__device__ int mix(int* cells, int value) {
  for (int round = 0; round < kRounds; ++round) {
    cells[threadIdx.x] = value;
    __syncthreads();
    value += cells[threadIdx.x ^ 33];
    __syncthreads();
  }
  return value;
}

// Barriers order global accesses too, and only those that they stand between.
__global__ void throughGlobal(int* out, bool isFixed) {
  __shared__ int cells[256];
  int* own = out + blockIdx.x * 256;
  own[threadIdx.x] = mix(cells, 1);
  __syncthreads();
  const int other = own[threadIdx.x ^ 64];
  __syncthreads();
  own[threadIdx.x] = other;                                       // BUG data-race
  if (!isFixed && blockIdx.x == kLate) own[threadIdx.x ^ 128] = 7;  // BUG data-race
}

__global__ void addressByBlock(int* out, bool isFixed) {
  __shared__ int cells[256];
  const int value = mix(cells, 1);
  cells[threadIdx.x + (!isFixed && blockIdx.x == kLate ? 1 : 0)] = value;  // BUG out-of-bounds
  out[blockIdx.x * 256 + threadIdx.x] = value;
}

__global__ void barrierByData(int* out, const int* skips) {
  __shared__ int cells[256];
  const int value = mix(cells, 1);
  cells[threadIdx.x] = value + threadIdx.x;  // BUG data-race
  if (skips[blockIdx.x] == 0) __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = cells[255 - threadIdx.x];  // BUG data-race
}

__global__ void turnsByBlock(int* out, bool isFixed) {
  __shared__ int cells[256], late[256];
  const int value = mix(cells, 1);
  int count = 0;
  for (unsigned left = blockIdx.x; left == kLate && !isFixed; --left) ++count;
  late[threadIdx.x >> count] = value + threadIdx.x;  // BUG data-race
  out[blockIdx.x * 256 + threadIdx.x] = value;
}

// Each block reads the table elsewhere, and none writes its last element.
__global__ void lookUp(int* out, bool isFixed) {
  __shared__ int cells[256], table[257];
  table[threadIdx.x] = threadIdx.x;
  const int value = mix(cells, 1);
  const unsigned at = !isFixed && blockIdx.x == kLate ? 256 : (blockIdx.x + threadIdx.x) % 256;
  out[blockIdx.x * 256 + threadIdx.x] = value + table[at];  // BUG uninitialized-read
}

int main(int count, char**) {
  const bool isFixed = count > 1;
  int *out, *skips;
  cudaMalloc(&out, kBlocks * 256 * sizeof(int));
  cudaMalloc(&skips, kBlocks * sizeof(int));
  cudaMemset(skips, 0, kBlocks * sizeof(int));
  cudaMemset(skips + kLate, isFixed ? 0 : 1, sizeof(int));
  throughGlobal<<<kBlocks, 256>>>(out, isFixed);
  addressByBlock<<<kBlocks, 256>>>(out, isFixed);
  barrierByData<<<kBlocks, 256>>>(out, skips);
  turnsByBlock<<<kBlocks, 256>>>(out, isFixed);
  lookUp<<<kBlocks, 256>>>(out, isFixed);
  cudaFree(out);
  cudaFree(skips);
  std::puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "failed");
}
