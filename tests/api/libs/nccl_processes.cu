// Three processes with no MPI: the parent makes the id, and starts the others with it.
// link: -lnccl
#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

constexpr int kRanks = 3, kCount = 1 << 18;

__global__ void fill(float* values, float value) { values[blockIdx.x * blockDim.x + threadIdx.x] = value; }

float first(const float* values) {
  float value = 0;
  cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int count, char** arguments) {
  const std::string scene = arguments[1];
  const int rank = count > 2 ? atoi(arguments[2]) : 0;
  ncclUniqueId id;
  if (rank == 0) ncclGetUniqueId(&id);
  FILE* file = fopen("id", rank == 0 ? "w" : "r");
  rank == 0 ? fwrite(&id, sizeof id, 1, file) : fread(&id, sizeof id, 1, file);
  fclose(file);
  for (int other = 1; rank == 0 && other < kRanks; ++other) {
    const std::string number = std::to_string(other);
    if (fork() == 0) execl("/proc/self/exe", "rank", scene.c_str(), number.c_str(), nullptr);
  }

  ncclComm_t all, pair;
  cudaStream_t one, another;
  float *sum, *passed;
  ncclCommInitRank(&all, kRanks, id, rank);
  cudaStreamCreate(&one);
  cudaStreamCreate(&another);
  cudaMalloc(&sum, kCount * sizeof(float));
  cudaMalloc(&passed, kCount * sizeof(float));
  fill<<<kCount / 256, 256, 0, one>>>(sum, rank + 1);
  if (scene == "deserter" && rank == 2) return 0;

  // Each rank receives before it sends, which works only since no call waits.
  ncclRecv(passed, kCount, ncclFloat, (rank + kRanks - 1) % kRanks, all, another);
  ncclSend(sum, kCount, ncclFloat, (rank + 1) % kRanks, all, one);
  cudaGraph_t graph;
  cudaGraphExec_t twice;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeThreadLocal);
  ncclAllReduce(sum, sum, kCount, ncclFloat, ncclSum, all, one);
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&twice, graph, 0);
  for (int turn = 0; turn < 2; ++turn) cudaGraphLaunch(twice, one);
  if (const cudaError_t error = cudaDeviceSynchronize()) {
    if (rank == 0) puts(cudaGetErrorName(error));
    return 0;
  }

  ncclCommSplit(all, rank == 1 ? NCCL_SPLIT_NOCOLOR : 0, -rank, &pair, nullptr);
  if (rank != 1) ncclBroadcast(passed, passed, kCount, ncclFloat, 0, pair, one);
  printf("%d: %g %g\n", rank, first(sum), first(passed));
  while (wait(nullptr) > 0) continue;
}
