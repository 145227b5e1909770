// What test_compiler.py watches the device compile. Each scene prints whether its results are right.
#include <cstdio>
#include <string_view>

__global__ void cheap(int* word) { *word = 40 + 2; }

/// Its warp code takes a while to compile.
__global__ void dear(int* word, const int* zeros, int turns) {
  int sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < 300; ++i) sum = sum * 3 + zeros[threadIdx.x + i + turn % 64];
  }
  if (threadIdx.x == 0) atomicAdd(word, sum + 1);
}

int* zeroed() {
  int* words = nullptr;
  cudaMallocManaged(&words, 4096);
  cudaMemset(words, 0, 4096);
  return words;
}

bool runCheap(int* word = zeroed()) {
  cheap<<<1, 1>>>(word);
  return cudaDeviceSynchronize() == cudaSuccess && *word == 42;
}

bool runDear(int blocks, int turns) {
  int* word = zeroed();
  dear<<<blocks, 64>>>(word, zeroed(), turns);
  return cudaDeviceSynchronize() == cudaSuccess && *word == blocks;
}

bool run(std::string_view scene) {
  if (scene == "brief") return runDear(1, 1);
  if (scene == "long") return runDear(1000, 500);
  if (scene == "twice") return runCheap() && runCheap();
  if (!runCheap() || !runDear(1, 1)) return false;
  if (scene != "register") return true;
  static int onHost = 0;
  cudaHostRegister(&onHost, sizeof onHost, 0);
  return runCheap() && runDear(1, 1) && runCheap(&onHost);
}

int main(int /*count*/, char** arguments) {
  std::puts(run(arguments[1]) ? "right" : "wrong");
  std::fflush(stdout);
  if (std::string_view(arguments[1]) == "stay") std::getchar();
}
