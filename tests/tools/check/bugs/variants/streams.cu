// Races between streams, and with the host.
#include "variants.h"

constexpr int kCount = 4096;

__managed__ int total;

__global__ void set(int* data, int value) { data[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void copy(const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

__global__ void count() { atomicAdd(&total, 1); }

__global__ void signal(int* data, volatile int* flag) {
  *data = 5;
  __threadfence_system();
  *flag = 1;
}

void betweenStreams(cudaStream_t first, cudaStream_t second, bool fixed) {
  Array<int> a(kCount), b(kCount);
  cudaEvent_t event;
  cudaEventCreate(&event);
  if (!fixed) cudaEventRecord(event, first);
  set<<<kCount / 64, 64, 0, first>>>(a, 1);
  if (fixed) cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  copy<<<kCount / 64, 64, 0, second>>>(a, b);  // BUG stream-race
  cudaDeviceSynchronize();

  set<<<kCount / 128, 64, 0, first>>>(a, 1);
  set<<<kCount / 128, 64, 0, second>>>(a + kCount / 2 - (fixed ? 0 : 1), 2);  // BUG stream-race
  copy<<<kCount / 64, 64>>>(a, b);

  copy<<<kCount / 64, 64, 0, first>>>(a, b);
  cudaMemsetAsync(a, 0, sizeof(int), fixed ? first : second);  // BUG stream-race
  cudaEventDestroy(event);
}

void withHost(cudaStream_t first, cudaStream_t second, bool fixed) {
  Array<int> onDevice(kCount);
  int *pinned = nullptr, *managed = nullptr;
  cudaMallocHost(&pinned, kCount * sizeof(int));
  cudaMallocManaged(&managed, kCount * sizeof(int));

  cudaMemcpyAsync(onDevice, pinned, kCount / 2 * sizeof(int), cudaMemcpyHostToDevice, first);
  pinned[kCount - 1] = pinned[0];
  if (fixed) cudaStreamSynchronize(first);
  pinned[1] = 7;  // BUG stream-race
  cudaDeviceSynchronize();

  set<<<1, 64, 0, first>>>(managed + 1, 3);
  cudaStreamSynchronize(fixed ? first : second);
  int sum = 0;
  for (int i = 0; i < 65; ++i) sum += static_cast<volatile int*>(managed)[i];  // BUG stream-race
  cudaDeviceSynchronize();

  count<<<1, 64>>>();
  if (fixed) cudaDeviceSynchronize();
  if (total != 64 || sum != 3 * 64) puts("wrong");  // BUG stream-race

  set<<<1, 64, 0, first>>>(managed, 4);
  while (cudaStreamQuery(first) == cudaErrorNotReady) continue;
  managed[0] = 0;
  set<<<1, 64, 0, second>>>(managed, 4);
  cudaLaunchHostFunc(second, [](void* data) { ++*static_cast<int*>(data); }, managed);
  cudaDeviceSynchronize();

  pinned[1] = 0;
  signal<<<1, 1>>>(pinned, pinned + 1);
  while (static_cast<volatile int*>(pinned)[1] == 0) continue;
  if (pinned[0] != 5) puts("wrong");
  cudaFreeHost(pinned);
  cudaFree(managed);
}

void inGraph(cudaStream_t first, cudaStream_t second, bool fixed) {
  Array<int> a(kCount), b(kCount);
  cudaEvent_t fork, join;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (!fixed) cudaEventRecord(fork, first);
  set<<<kCount / 64, 64, 0, first>>>(a, 1);
  if (fixed) cudaEventRecord(fork, first);
  cudaStreamWaitEvent(second, fork);
  twice<<<1, 64, 0, second>>>(a, b);
  cudaEventRecord(join, second);
  cudaStreamWaitEvent(first, join);
  copy<<<kCount / 64, 64, 0, first>>>(b, a);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int run = 0; run < 2; ++run) cudaGraphLaunch(executable, first);  // BUG stream-race
  cudaStreamSynchronize(first);
}

int main(int argc, char** argv) {
  const bool fixed = isFixed(argc, argv);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  betweenStreams(first, second, fixed);
  withHost(first, second, fixed);
  inGraph(first, second, fixed);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
