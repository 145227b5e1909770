// data-race: a thread reads the cell of another thread, which may not have written it yet.
// Fix: call __syncthreads() between the two lines.
#include <cstdio>

__global__ void mirror(int* row) {
  __shared__ int copy[128];
  int t = threadIdx.x;
  copy[t] = row[t];        // BUG
  row[t] = copy[127 - t];  // BUG
}

int main() {
  int host[128];
  for (int i = 0; i < 128; ++i) host[i] = i;
  int* row;
  cudaMalloc(&row, sizeof host);
  cudaMemcpy(row, host, sizeof host, cudaMemcpyHostToDevice);
  mirror<<<1, 128>>>(row);
  cudaMemcpy(host, row, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("from %d down to %d\n", host[0], host[127]);
  cudaFree(row);
}
