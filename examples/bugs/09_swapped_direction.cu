// api-error: the copy goes to the host, but names the other direction. It fails, and copies nothing.
// Fix: cudaMemcpyDeviceToHost.
#include <cstdio>

__global__ void think(int* answer) {
  if (threadIdx.x == 0) *answer = 42;
}

int main() {
  int host = 0;
  int* answer;
  cudaMalloc(&answer, sizeof(int));
  think<<<1, 32>>>(answer);
  cudaMemcpy(&host, answer, sizeof(int), cudaMemcpyHostToDevice);  // BUG
  std::printf("the answer is %d\n", host);
  cudaFree(answer);
}
