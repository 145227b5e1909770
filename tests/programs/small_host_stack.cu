// A kernel that keeps much across a barrier, launched and awaited by a host thread with a small stack.
#include <pthread.h>

#include <algorithm>

#include "check.h"

constexpr int kValues = 48, kThreads = 1024;

__global__ void keep(float* data) {
  __shared__ float row[kThreads];
  float own[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) own[i] = data[i * kThreads + threadIdx.x];
  row[threadIdx.x] = own[0];
  __syncthreads();
  float result = row[kThreads - 1 - threadIdx.x];
#pragma unroll
  for (const float value : own) result = result * value + 1;
  data[threadIdx.x] = result;
}

void* launch(void* /*nothing*/) {
  const Managed<float> data(size_t{kValues} * kThreads);
  for (int turn = 0; turn < 20; ++turn) {
    keep<<<1, kThreads>>>(data);
    CHECK_OK(cudaDeviceSynchronize());
  }
  CHECK_EQ(data[5], 1);
  return nullptr;
}

int main() {
  CHECK_OK(cudaFree(nullptr));
  pthread_attr_t attributes;
  pthread_t thread = {};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<size_t>(PTHREAD_STACK_MIN, 64 << 10));
  CHECK_OK(pthread_create(&thread, &attributes, launch, nullptr));
  pthread_join(thread, nullptr);
  return finish();
}
