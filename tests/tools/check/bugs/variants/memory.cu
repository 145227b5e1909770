// Bounds, lifetimes and unwritten memory.
#include "variants.h"

__device__ int table[8];

struct View {
  float* data;
  int count;
  __device__ float& operator[](int i) const { return data[i]; }
};

struct Padded {
  double mass;
  int id;
};

struct alignas(16) Point {
  float x, y, z;
};

__device__ int sumOf(const int* values, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];  // BUG out-of-bounds
  return sum;
}

__global__ void strays(View view, int** rows, int* out, int over) {
  extern __shared__ int dynamic[];
  const int t = threadIdx.x;
  int own[4] = {1, 2, 3, t};
  view[t + over] = 1;  // BUG out-of-bounds
  out[t] = sumOf(own, 4 + over);
  out[t] += table[t % 8 + over];  // BUG out-of-bounds
  out[t] += rows[0][t - over];    // BUG out-of-bounds
  dynamic[t + over] = t;          // BUG out-of-bounds
}

__global__ void wrongRow(int* out, int rows) {
  __shared__ int tile[16][16];
  tile[threadIdx.y][threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = tile[(threadIdx.y + 1) % rows][threadIdx.x];  // BUG out-of-bounds
}

__global__ void heap(int* out, bool fixed) {
  int* block = static_cast<int*>(malloc(4 * sizeof(int)));
  for (int i = 0; i < (fixed ? 4 : 3); ++i) block[i] = i;
  int sum = block[3];         // BUG uninitialized-read
  block[fixed ? 3 : 4] = 1;   // BUG out-of-bounds
  if (!fixed) free(block);
  out[threadIdx.x] = sum + block[0];  // BUG use-after-free
  if (fixed) free(block);
}

__global__ void halfFilled(int* out, int filled) {
  __shared__ int part[64];
  if (threadIdx.x < filled) part[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = part[63 - threadIdx.x];  // BUG uninitialized-read
}

__global__ void accumulate(int* sum) { atomicAdd(sum, 1); }  // BUG uninitialized-read

__global__ void fill(int* out, int count, int stride) {
  if (threadIdx.x < count) out[threadIdx.x * stride] = 1;
}

__global__ void touch(int* data) { data[threadIdx.x] = 2; }  // BUG use-after-free

__global__ void fillFields(Padded* padded, Point* points, char* text) {
  const int t = threadIdx.x;
  padded[t].mass = t;
  padded[t].id = t;
  points[t].x = points[t].y = points[t].z = t;
  text[t] = 'a';
}

void checkCopies(bool fixed) {
  int host[64];
  Array<int> lastMissing(64, false), everyOther(64, false), copied(64, false);
  fill<<<1, 64>>>(lastMissing, fixed ? 64 : 63, 1);
  cudaMemcpy(host, lastMissing, sizeof host, cudaMemcpyDeviceToHost);  // BUG uninitialized-read
  fill<<<1, 64>>>(everyOther, fixed ? 64 : 32, fixed ? 1 : 2);
  cudaMemcpy(copied, everyOther, sizeof host, cudaMemcpyDeviceToDevice);
  cudaMemcpy(host, copied, sizeof host, cudaMemcpyDeviceToHost);  // BUG uninitialized-read

  Array<Padded> padded(32, false);
  Array<Point> points(32, false);
  Array<char> text(32, false);
  fillFields<<<1, 32>>>(padded, points, text);
  padded.read();
  points.read();
  text.read();

  int* pitched = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&pitched, &pitch, 8 * sizeof(int), 8);
  cudaMemset2D(pitched, pitch, 0, 8 * sizeof(int), 8);
  cudaMemcpy2D(host, 8 * sizeof(int), pitched, pitch, 8 * sizeof(int), 8, cudaMemcpyDeviceToHost);
  if (!fixed) cudaFree(pitched);
  cudaMemcpy(host, pitched, 4, cudaMemcpyDeviceToHost);  // BUG use-after-free
  if (fixed) cudaFree(pitched);
}

void checkFrees(bool fixed) {
  int *pinned = nullptr, *pooled = nullptr, *managed = nullptr, local = 0;
  cudaMallocHost(&pinned, 64);
  fixed ? cudaFreeHost(pinned) : cudaFree(pinned);  // BUG invalid-free
  cudaFree(fixed ? nullptr : &local);               // BUG invalid-free
  cudaMallocManaged(&managed, 64);                  // BUG leak
  if (fixed) cudaFree(managed);

  cudaMallocAsync(&pooled, 32 * sizeof(int), nullptr);
  if (!fixed) cudaFreeAsync(pooled, nullptr);
  touch<<<1, 32>>>(pooled);
  if (fixed) cudaFreeAsync(pooled, nullptr);

  // A pool would give the same block again.
  int *stale = nullptr, *fresh = nullptr;
  cudaMallocAsync(&stale, 32 * sizeof(int), nullptr);
  cudaFreeAsync(stale, nullptr);
  cudaMallocAsync(&fresh, 32 * sizeof(int), nullptr);
  cudaMemsetAsync(fresh, 0, 32 * sizeof(int), nullptr);
  cudaStreamSynchronize(nullptr);
  cudaMemset(fixed ? fresh : stale, 0, 32 * sizeof(int));  // BUG use-after-free
  cudaFreeAsync(fresh, nullptr);
}

void checkErrors(bool fixed) {
  Array<int> data(32);
  cudaMemset(data, 0, (fixed ? 1 : 4) * 32 * sizeof(int));  // BUG api-error
  fill<<<fixed ? 1 : 0, 32>>>(data, 32, 1);                  // BUG api-error
  cudaSetDevice(fixed ? 0 : 99);                             // BUG api-error

  // The program looks at these.
  if (cudaMalloc(static_cast<void**>(nullptr), 4) == cudaSuccess) puts("wrong");
  void* huge = nullptr;
  cudaMalloc(&huge, size_t{1} << 50);
  if (cudaGetLastError() != cudaErrorMemoryAllocation) puts("wrong");
}

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  Array<float> floats(32);
  Array<int> out(256), row(32), sum(1, fixed);
  Array<int*> rows(1);
  int* first = row;
  cudaMemcpy(rows, &first, sizeof first, cudaMemcpyHostToDevice);
  strays<<<1, 32, 32 * sizeof(int)>>>({floats, 32}, rows, out, fixed ? 0 : 1);
  wrongRow<<<1, dim3(16, 16)>>>(out, fixed ? 16 : 17);
  heap<<<1, 32>>>(out, fixed);
  halfFilled<<<1, 64>>>(out, fixed ? 64 : 60);
  accumulate<<<4, 32>>>(sum);
  checkCopies(fixed);
  checkFrees(fixed);
  checkErrors(fixed);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
