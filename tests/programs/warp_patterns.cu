// The patterns that the warp tier rewrites for speed, at the edges where a rewrite could go wrong.
#include <algorithm>
#include <numeric>
#include <vector>

#include "check.h"

__global__ void gridStrideSum(const int* in, int* sums, int* stops, int n) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = first;
  int i = first;
  for (; i < n; i += gridDim.x * blockDim.x) sum = sum % 1000 * 3 + in[i];
  stops[first] = i;
  atomicAdd(&total, sum);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

void checkGridStrideLoops() {
  constexpr int kBlocks = 3, kThreads = 96, kStep = kBlocks * kThreads;
  Managed<int> in(1000), sums(kBlocks), stops(kStep);
  std::iota(in.begin(), in.end(), 5);
  for (const int n : {0, 1, 100, kStep, 1000}) {
    gridStrideSum<<<kBlocks, kThreads>>>(in, sums, stops, n);
    CHECK_OK(cudaDeviceSynchronize());
    std::vector<int> expected(kBlocks);
    for (int first = 0; first < kStep; ++first) {
      int sum = first, i = first;
      for (; i < n; i += kStep) sum = sum % 1000 * 3 + in[i];
      expected[first / kThreads] += sum;
      CHECK_EQ(stops[first], i);
    }
    CHECK(std::equal(expected.begin(), expected.end(), sums.begin()));
  }
}

__global__ void countThenRead(int* bins, const int* watched, int* seen, int spread) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&bins[i % spread], i % 3);
  seen[i] = watched[i % spread];
}

void checkDeferredAdditions() {
  constexpr int kCount = 16384;
  Managed<int> bins(kCount), other(kCount), seen(kCount);
  for (const int spread : {1, 7, 5000}) {
    std::fill(bins.begin(), bins.end(), 0);
    countThenRead<<<kCount / 256, 256>>>(bins, other, seen, spread);
    CHECK_OK(cudaDeviceSynchronize());
    for (int i = 0; i < kCount; ++i) bins[i % spread] -= i % 3;
    CHECK_EQ(std::count(bins.begin(), bins.end(), 0), kCount);
  }
  // Through a second pointer to the same bins, a thread must see what it has added.
  countThenRead<<<kCount / 256, 256>>>(bins, bins, seen, kCount);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < kCount; ++i) CHECK_EQ(seen[i], i % 3);
}

__global__ void copyWithStrides(const short* in, short* out, int inStride, int outStride, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i * outStride] = in[i * inStride];
}

void checkStridesKnownAtRunTime() {
  constexpr int kCount = 100, kMiddle = 4000;
  Managed<short> in(2 * kMiddle), out(2 * kMiddle);
  std::iota(in.begin(), in.end(), short{1});
  for (const int inStride : {0, 1, -1, 37, -37}) {
    for (const int outStride : {1, -1, 2, 33}) {
      std::fill(out.begin(), out.end(), short{0});
      copyWithStrides<<<2, 64>>>(in + kMiddle, out + kMiddle, inStride, outStride, kCount);
      CHECK_OK(cudaDeviceSynchronize());
      for (int i = 0; i < kCount; ++i) CHECK_EQ(out[kMiddle + i * outStride], in[kMiddle + i * inStride]);
      CHECK_EQ(std::count(out.begin(), out.end(), 0), 2 * kMiddle - kCount);
    }
  }
  // Idle lanes would lie far outside all memory.
  copyWithStrides<<<2, 64>>>(in, out, 50'000'000, 50'000'000, 1);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[0], in[0]);
}

__global__ void transposeNaively(const int* in, int* out, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < columns && y < rows) out[x * rows + y] = in[y * columns + x];
}

void checkGroupsDownColumns() {
  constexpr int kRows = 45, kColumns = 70;
  Managed<int> in(kRows * kColumns), out(kRows * kColumns);
  std::iota(in.begin(), in.end(), 1);
  transposeNaively<<<dim3(3, 4), dim3(32, 12)>>>(in, out, kRows, kColumns);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < kRows * kColumns; ++i) CHECK(out[i % kColumns * kRows + i / kColumns] == in[i]);
}

template <class T>
__global__ void scanBlock(T* values) {
  extern __shared__ long long memory[];
  T* sums = reinterpret_cast<T*>(memory) + 3;
  const unsigned t = threadIdx.x;
  sums[t] = values[t];
  for (unsigned offset = 1; offset < blockDim.x; offset *= 2) {
    __syncthreads();
    const T before = t >= offset ? sums[t - offset] : T{};
    __syncthreads();
    if (before != 2) sums[t] += before;
  }
  __syncthreads();
  values[t] = sums[blockDim.x - 1 - t] + sums[5];
}

template <class T>
void checkSharedMemoryInRegisters(int threads) {
  Managed<T> values(threads);
  for (int t = 0; t < threads; ++t) values[t] = static_cast<T>(t % 4);
  std::vector<T> sums(values.begin(), values.end());
  for (int offset = 1; offset < threads; offset *= 2) {
    for (int t = threads - 1; t >= offset; --t) sums[t] += sums[t - offset] != 2 ? sums[t - offset] : 0;
  }
  scanBlock<T><<<1, threads, (threads + 3) * sizeof(T)>>>(values);
  CHECK_OK(cudaDeviceSynchronize());
  for (int t = 0; t < threads; ++t) CHECK_EQ(values[t], sums[threads - 1 - t] + sums[5]);
}

__global__ void leaveBeforeBarrier(int* out, int n) {
  __shared__ int word;
  const int t = threadIdx.x;
  if (t >= n) {
    out[t] = -1;
    return;
  }
  if (t < n / 2) {
    word = 7;
    __syncthreads();
    out[t] = word;
  }
  out[t] += 1;
}

void checkThreadsThatSkipBarriers() {
  Managed<int> out(96);
  leaveBeforeBarrier<<<1, 96>>>(out, 70);
  CHECK_OK(cudaDeviceSynchronize());
  for (int t = 0; t < 96; ++t) CHECK_EQ(out[t], t >= 70 ? -1 : t < 35 ? 8 : 1);
}

__global__ void takeAndClear(int* out) {
  __shared__ int word;
  const bool leads = threadIdx.x == 0;
  if (leads) word = 42;
  __syncthreads();
  const int old = leads ? word : 0;
  if (leads) word = 0;
  __syncthreads();
  out[threadIdx.x] = old + word;
}

void checkValuesThatOnlyOneThreadReads() {
  Managed<int> out(128);
  takeAndClear<<<1, 128>>>(out);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(std::accumulate(out.begin(), out.end(), 0), 42);
}

__global__ void markByDifference(const int* base, const int* from, const unsigned* keys, unsigned least, int* out) {
  out[from + threadIdx.x - base] = 1;
  out[static_cast<long long>(keys[threadIdx.x]) - least] += 2;
}

void checkAddressesFromDifferences() {
  constexpr unsigned kLeast = 0xc000'0000;
  Managed<unsigned> keys(32);
  std::iota(keys.begin(), keys.end(), kLeast + 32);
  int* memory = nullptr;
  CHECK_OK(cudaMalloc(&memory, 128 * sizeof(int)));
  CHECK_OK(cudaMemset(memory, 0, 128 * sizeof(int)));
  markByDifference<<<1, 32>>>(memory + 64, memory + 64, keys, kLeast, memory);
  std::vector<int> out(64);
  CHECK_OK(cudaMemcpy(out.data(), memory, 64 * sizeof(int), cudaMemcpyDeviceToHost));
  for (int i = 0; i < 64; ++i) CHECK_EQ(out[i], i < 32 ? 1 : 2);
  CHECK_OK(cudaFree(memory));
}

__global__ void readBefore(const int* in, int* out, unsigned distance, unsigned from) {
  if (threadIdx.x >= from) out[threadIdx.x] = in[threadIdx.x - distance];
}

/// It ends with a sticky error, so it comes last.
void checkUnsignedIndicesThatWrap() {
  Managed<int> in(64), out(64);
  std::iota(in.begin(), in.end(), 1);
  readBefore<<<1, 64>>>(in, out, 3, 3);
  CHECK_OK(cudaDeviceSynchronize());
  for (int t = 3; t < 64; ++t) CHECK_EQ(out[t], in[t - 3]);
  // The index is not -1 but 4294967295.
  readBefore<<<1, 64>>>(in + 8, out, 3, 2);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

int main() {
  checkGridStrideLoops();
  checkDeferredAdditions();
  checkStridesKnownAtRunTime();
  checkGroupsDownColumns();
  checkSharedMemoryInRegisters<int>(100);
  checkSharedMemoryInRegisters<double>(64);
  checkThreadsThatSkipBarriers();
  checkValuesThatOnlyOneThreadReads();
  checkAddressesFromDifferences();
  checkUnsignedIndicesThatWrap();
  return failures != 0;
}
