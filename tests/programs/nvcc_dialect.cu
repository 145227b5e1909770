// What nvcc accepts and clang alone would refuse.
#include <cuda/barrier>
#include <iostream>

#include "check.h"

struct Counter {
  __device__ Counter() : value(-1) {}
  int value;
};

template <class T>
struct Box {
  T value = T(7);
};

template <class T>
std::ostream& operator<<(std::ostream& stream, const Box<T>& box);

// clang-format off
template <class T>
struct Friendly {
  friend std::ostream& operator<<<T>(std::ostream& stream, const Box<T>& box);
};

template <class T>
__global__ void sharedObjects(int* out) {
  __shared__ Counter counter;
  __shared__ T boxes[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) float aligned[8];
  if (threadIdx.x == 0) init(&barrier, blockDim.x), counter.value = blockIdx.x;
  __syncthreads();
  boxes[threadIdx.x].value = threadIdx.x;
  barrier.arrive_and_wait();
  const auto mirrored = [=] { return boxes[31 - threadIdx.x].value; };
  out[blockIdx.x * 32 + threadIdx.x] = mirrored() + 100 * counter.value;
  if (!__isShared(&counter) || !__isShared(boxes) || reinterpret_cast<size_t>(aligned) % 16 != 0) out[0] = -1;
}

__global__ void lanes(int* out, size_t wide) {
  int lane;
  asm volatile("mov.u32 %0, %laneid;" : "=r"(lane));
  const int narrowed[] = {wide};
#pragma unroll
  if (lane >= 0) out[threadIdx.x] = lane + narrowed[0];
}

struct Pair {
  char tag;
  double weight;
};

template <class T>
__global__ void child(T* out, char offset, Pair pair) { out[threadIdx.x] = threadIdx.x + offset + pair.tag * pair.weight; }

__global__ void descend(int* out, int depth) {
  if (depth > 0) descend<<<1, 1>>>(out, depth - 1);
  else child<<<1, 4, 0, 0>>>(out, 10, Pair{2, 50.0});
}

// Declarations of one function need not repeat its qualifiers.
struct Split {
  __host__ __device__ Split();
  __device__ int lane() const;
  int twice() const;
  __host__ __device__ int value() const;
  int stored;
};
Split::Split() : stored(4) {}
int Split::lane() const { return threadIdx.x; }
__device__ int Split::twice() const { return 2 * stored + __popc(0); }
__device__ int Split::value() const { return stored; }

template <class T>
__device__ T pick(T x) { return x; }
template <>
int pick<int>(int x) { return x + threadIdx.x; }

__global__ void useSplit(int* out);
void useSplit(int* out) { out[threadIdx.x] = 1000 * Split().lane() + 100 * Split().twice() + 10 * Split().value() + pick(2); }

template <class T>
__global__ void fill(T* out, T value) { *out = value; }
template void fill<int>(int*, int);

int sumOfCleared(int count) {
  float cells[count][2] = {0};
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += cells[i][1]++;
  return sum;
}

template <class T>
struct Scaler {
  template <int kFactor>
  static __host__ __device__ T by(T x) { return x * kFactor; }
  T limit;
};

template <class T>
__host__ __device__ T scaleWithoutKeyword(Scaler<T> scaler, T x) {
  return Scaler<T>::by<2>(x) + scaler.by<10>(x) + (scaler.limit<x && x>(0));
}

__global__ void broadcastFromOneLane(int* out) {
  int first;
  if (threadIdx.x == 0) first = atomicAdd(out, 32);
  out[1 + __shfl_sync(~0U, first, 0) + threadIdx.x] = 1;
}

__global__ void orderedAtomics(int* out, float* real) {
  __nv_atomic_fetch_sub(out, 2, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_min(out + 1, -int(threadIdx.x), __NV_ATOMIC_RELAXED);
  __nv_atomic_sub(real, 0.5f, __NV_ATOMIC_SEQ_CST);
  int seen = __nv_atomic_load_n(out + 2, __NV_ATOMIC_ACQUIRE);
  while (!__nv_atomic_compare_exchange_n(out + 2, &seen, seen + 3, true, __NV_ATOMIC_RELEASE, __NV_ATOMIC_RELAXED)) {}
}

template <class T>
__global__ void declareInCases(T* out) {
  const T step = 100;
  switch (threadIdx.x) {
    case 0:
      T twice = 2 * out[0];
      out[0] = twice + step;
      break;
    case 1:
      out[1] = 5;
      const T *first = out + 1, more = 3;
      out[1] = *first + more;
    default:
      out[threadIdx.x] += step;
  }
}

constexpr int kScale = 1;
#define SCALED(value) ((value) * kScale)

__global__ void shareBetweenCases(int* out) {
  switch (threadIdx.x) {
    case 0:
      int pair[2] = {3, 4};
      out[0] = pair[0] * pair[1];
      break;
    case 1:
      enum Mode { Slow, Fast };
      static constexpr int kScale = 10;
      out[1] = Slow;
      break;
    default:
      out[2] = SCALED(Fast);
  }
}

__managed__ int total = 5;
__managed__ int table[4] = {1, 2, 3, 4};
__global__ void addTable() { atomicAdd(&total, table[threadIdx.x]); }

/// Runs before main.
const int early = (addTable<<<1, 1>>>(), cudaDeviceSynchronize(), total);

main() {
  Managed<int> out(64);
  sharedObjects<Box<int>> << <2, 32 >> > (out);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[0], 31);
  CHECK_EQ(out[33], 130);

  lanes<<<1, 64>>>(out, 1000);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[35], 1003);

  descend<<<1, 1>>>(out, 2);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[3], 113);

  useSplit<<<1, 2>>>(out);
  fill<<<1, 1>>>(&out[0], 9);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[0] + out[1] + Split().value(), 9 + 1843 + 4);
  CHECK_EQ(sumOfCleared(5) + sumOfCleared(5), 0);

  CHECK_EQ(scaleWithoutKeyword(Scaler<int>{1}, 3), 37);

  Managed<int> claimed(33);
  broadcastFromOneLane<<<1, 32>>>(claimed);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(claimed[0] == 32 && claimed[32] == 1);

  Managed<int> counts(3);
  Managed<float> real(1);
  orderedAtomics<<<1, 8>>>(counts, real);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(counts[0] == -16 && counts[1] == -7 && counts[2] == 24 && real[0] == -4);

  counts[0] = counts[2] = 1;
  declareInCases<int><<<1, 3>>>(counts);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(counts[0] == 102 && counts[1] == 108 && counts[2] == 101);

  shareBetweenCases<<<1, 3>>>(counts);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(counts[0] == 12 && counts[1] == 0 && counts[2] == 10);

  CHECK_EQ(early, 6);
  table[3] = 40;
  addTable<<<1, 4>>>();
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(total, 52);
  return finish();
}
