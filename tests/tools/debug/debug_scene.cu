// The program that test_debug.py steps through. It finds lines by the words in their comments.
#include <cassert>
#include <cstdio>
#include <cstdlib>

struct Scale {
  int factor;
  float bias;
};

__constant__ int table[4] = {10, 20, 30, 40};

__device__ __forceinline__ int scaled(const int& cell, Scale scale) {
  int product = cell * scale.factor;  // MULTIPLY
  return product;
}

__global__ void reverse(const int* in, int* out, Scale scale) {
  __shared__ int tile[64];
  extern __shared__ float spare[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = in[i];
  tile[threadIdx.x] = value;  // STORE
  spare[threadIdx.x] = 0.5f * value;
  __syncthreads();  // BARRIER
  int pair[2] = {table[1], 0};
  for (int turn = 0; turn < 2; ++turn) {
    pair[turn] += scaled(tile[63 - threadIdx.x], scale);  // CALL
  }
  out[i] = pair[1];  // RESULT
}

__global__ void poke(int* at, int stride) {
  assert(stride != 0);           // ASSERT
  at[threadIdx.x * stride] = 1;  // POKE
}

int main(int count, char** arguments) {
  int host[256], *in, *out;
  for (int i = 0; i < 256; ++i) host[i] = 1000 + i;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  reverse<<<4, 64, 64 * sizeof(float)>>>(in, out, {2, 0.5f});  // LAUNCH
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("first %d\n", host[0]);
  if (count > 1) poke<<<1, 8>>>(out, atoi(arguments[1]));
  cudaDeviceSynchronize();
  cudaFree(in);
  cudaFree(out);
  return 7;
}
