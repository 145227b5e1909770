// A first program, with each of a student's mistakes behind an argument.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <string>

__global__ void scale(float* x, int n, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i * stride] *= 2;  // ACCESS
}

__global__ void collide(float* x) {
  __shared__ float word;
  word = threadIdx.x;
  x[threadIdx.x] = word;
}

__global__ void stride(float* x, int n) {
  x[n + threadIdx.x] = 1;
  for (int i = threadIdx.x; i < n; i += 2 - blockIdx.x) x[i] = x[i] * 0.5f + i;  // ENDLESS
}

__global__ void greet() { printf("hello\n"); }

int main(int count, char** arguments) {
  const std::string scene = count > 1 ? arguments[1] : "";
  constexpr int n = 1 << 14;
  static float host[8 * n];
  float* x;
  cudaMalloc(&x, sizeof host);
  nvtxRangePush("work");
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  scale<<<n / 256, 256>>>(x, n, 1);
  scale<<<n / 256, 256>>>(x, n, 8);
  cudaDeviceSynchronize();
  nvtxRangePop();
  if (scene == "overrun") scale<<<1, 2>>>(x, 2, 8 * n);
  if (scene == "race") collide<<<1, 64>>>(x);
  if (scene == "endless") puts("starting"), fflush(stdout), stride<<<3, 32>>>(x, 100);
  if (scene == "wide" || scene == "looked") scale<<<1, 2048>>>(x, n, 1);
  if (scene == "looked") puts(cudaGetErrorString(cudaGetLastError()));
  if (scene == "wild") scale<<<1, 32>>>(nullptr, n, 1);
  if (scene == "timed") {
    cudaEvent_t event;
    float milliseconds;
    cudaEventCreate(&event);
    cudaEventRecord(event);
    cudaEventSynchronize(event);
    for (int turn = 0; turn < 2; ++turn) cudaEventElapsedTime(&milliseconds, event, event);
  }
  cudaDeviceSynchronize();
  if (scene != "leak") cudaFree(x);
  if (scene == "unwaited") greet<<<1, 1>>>();
  return scene == "status" ? 7 : 0;
}
