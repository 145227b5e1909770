// Races that come after, or among, a great deal else.
#include <cooperative_groups.h>

#include "variants.h"

__global__ void set(int* data, int stride) { data[(blockIdx.x * blockDim.x + threadIdx.x) * stride] = 1; }

__global__ void get(int* out, const int* in) { *out = *in; }

__global__ void afterManySteps(int* data, int* out, bool fixed) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int step = 0; step < 100; ++step) grid.sync();
  data[grid.thread_rank()] = 1;
  if (fixed) grid.sync();
  if (blockIdx.x > 0) out[grid.thread_rank()] = data[grid.thread_rank() - 32];  // BUG data-race
}

__global__ void lateWrite(int* parts, unsigned* count, int* total, bool fixed) {
  const bool isLate = !fixed && blockIdx.x == 7;
  if (!isLate) parts[blockIdx.x] = 1;
  __threadfence();
  const bool isLast = atomicInc(count, gridDim.x - 1) == gridDim.x - 1;
  if (isLate) parts[blockIdx.x] = 1;
  for (int block = 0; isLast && block < gridDim.x; ++block) *total += parts[block];  // BUG data-race
}

__global__ void splitSum(int* parts, unsigned* count, int* total) {
  parts[blockIdx.x] = 1;  // BUG stream-race
  __threadfence();
  if (atomicInc(count, gridDim.x - 1) == gridDim.x - 1) *total = parts[0];
}

__global__ void clamp(int* data, bool fixed) {
  int& mine = data[blockIdx.x * (fixed ? 64 : 63) + threadIdx.x];
  mine = max(mine, 1);  // BUG data-race
}

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  Array<int> data(1 << 20), out(1 << 14);
  Array<unsigned> counts(2);
  int *dataArgument = data, *outArgument = out;
  void* arguments[] = {&dataArgument, &outArgument, const_cast<bool*>(&fixed)};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(afterManySteps), 132, 32, arguments);
  clamp<<<1024, 64>>>(data, fixed);
  lateWrite<<<30000, 1>>>(data, counts, out, fixed);

  // The second stream is made only after the launch.
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  set<<<256, 256, 0, first>>>(data, 2);
  cudaStreamCreate(&second);
  get<<<1, 1, 0, fixed ? first : second>>>(out, data + 100000);  // BUG stream-race
  cudaDeviceSynchronize();

  for (int slice = 0; slice < 3000; ++slice) cudaMemsetAsync(data + slice * 64, 0, 256, first);  // BUG stream-race
  get<<<1, 1, 0, fixed ? first : second>>>(out, data);
  cudaDeviceSynchronize();

  splitSum<<<8, 1, 0, first>>>(data, counts, out);
  splitSum<<<8, 1, 0, second>>>(data + (fixed ? 8 : 0), counts + 1, out + 1);

  int* managed;
  cudaMallocManaged(&managed, 2048 * 2048 * sizeof(int));
  set<<<8, 256>>>(managed, 2048);
  managed[2000 * 2048 + 1024] = 0;
  if (fixed) cudaDeviceSynchronize();
  if (managed[2000 * 2048] != 1) puts("wrong");  // BUG stream-race
  cudaFree(managed);

  int* source;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaMalloc(&source, 64);
  cudaMemset(source, 0, 64);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(out, source, 64, cudaMemcpyDeviceToDevice, first);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph);
  if (!fixed) cudaFree(source);
  cudaGraphLaunch(executable, first);  // BUG use-after-free
  if (fixed) cudaFree(source);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
