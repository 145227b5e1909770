// Every way to launch through the runtime, graph nodes that name kernels and variables, and life around main.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "check.h"

__device__ int total = 100;

__global__ void add(int amount) { atomicAdd(&total, amount); }

int readTotal() {
  int value = -1;
  CHECK_OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  return value;
}

void clearTotal() {
  const int zero = 0;
  CHECK_OK(cudaMemcpyToSymbol(total, &zero, sizeof zero));
}

int launchAndGive(int value) {
  add<<<1, 3>>>(1);
  return value;
}

void launches() {
  clearTotal();
  add<<<2, 5>>>(launchAndGive(10));
  CHECK_EQ(readTotal(), 103);

  int amount = 1000;
  void* arguments[] = {&amount};
  cudaKernel_t handle = nullptr;
  CHECK_OK(cudaGetKernel(&handle, add));
  CHECK_OK(cudaLaunchKernel(handle, 1, 1, arguments));
  CHECK_OK(cudaLaunchCooperativeKernel(add, 1, 2, arguments));
  const cudaLaunchConfig_t config = {dim3(2), dim3(2)};
  CHECK_OK(cudaLaunchKernelEx(&config, add, amount));
  CHECK_EQ(readTotal(), 7103);

  CHECK(cudaLaunchKernel(clearTotal, 1, 1, nullptr) != cudaSuccess);
  CHECK_EQ(cudaLaunchKernel(add, 1, 1, arguments, size_t{1} << 30), cudaErrorInvalidValue);
  CHECK_EQ(cudaGetLastError(), cudaErrorInvalidValue);
}

void graphNodes() {
  Managed<int> ends = {5, 0};
  int amount = 2;
  void* arguments[] = {&amount};
  cudaKernelNodeParams kernel = {(void*)add, dim3(3), dim3(4), 0, arguments};
  cudaGraph_t graph;
  cudaGraphNode_t nodes[3];
  CHECK_OK(cudaGraphCreate(&graph, 0));
  CHECK_OK(cudaGraphAddMemcpyNodeToSymbol(&nodes[0], graph, nullptr, 0, total, &ends[0], 4, 0, cudaMemcpyDefault));
  CHECK_OK(cudaGraphAddKernelNode(&nodes[1], graph, &nodes[0], 1, &kernel));
  CHECK_OK(cudaGraphAddMemcpyNodeFromSymbol(&nodes[2], graph, &nodes[1], 1, &ends[1], total, 4, 0, cudaMemcpyDefault));
  cudaMemcpy3DParms copy;
  CHECK_OK(cudaGraphMemcpyNodeGetParams(nodes[2], &copy));
  CHECK(copy.dstPtr.ptr == &ends[1] && copy.extent.width == 4);
  kernel = {};
  CHECK_OK(cudaGraphKernelNodeGetParams(nodes[1], &kernel));
  CHECK(kernel.func == (void*)add && kernel.gridDim.x == 3 && kernel.blockDim.x == 4);

  cudaGraphExec_t executable;
  CHECK_OK(cudaGraphInstantiate(&executable, graph));
  for (const unsigned blocks : {3, 10}) {
    kernel.gridDim = blocks;
    CHECK_OK(cudaGraphExecKernelNodeSetParams(executable, nodes[1], &kernel));
    CHECK_OK(cudaGraphLaunch(executable, nullptr));
    CHECK_OK(cudaDeviceSynchronize());
    CHECK_EQ(ends[1], 5 + blocks * 8);
  }
  CHECK_OK(cudaGraphExecDestroy(executable));
  CHECK_OK(cudaGraphDestroy(graph));
}

/// A reset, even by another thread, gives variables their initial values again, and kernels still run.
void reset() {
  std::thread([] {
    CHECK_OK(cudaSetDevice(0));
    CHECK_OK(cudaDeviceReset());
  }).join();
  add<<<1, 1>>>(1);
  CHECK_EQ(readTotal(), 101);
}

void childOfFork() {
  const pid_t child = fork();
  if (child == 0) _exit(cudaDeviceSynchronize());
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == cudaErrorInitializationError);
}

/// Its destructor runs after main. A GPU's driver may have shut down by then, and says so.
struct FreedAtExit {
  void* memory = nullptr;
  ~FreedAtExit() {
    const cudaError_t error = cudaFree(memory);
    if (error != cudaSuccess && error != cudaErrorCudartUnloading) _exit(1);
  }
} freedAtExit;

int main() {
  launches();
  graphNodes();
  reset();
  childOfFork();
  CHECK_OK(cudaMalloc(&freedAtExit.memory, 16));
  return finish();
}
