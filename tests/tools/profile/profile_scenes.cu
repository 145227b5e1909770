// Small programs for test_profile.py. The first argument picks one. Comments that start with @ name lines for the
// tests.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void gather(float* out, const float* in, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];  // @gather </script><script>document.title = "taken"</script><!--
}

__global__ void mixed(float* floats, double* doubles, int* counter) {
  __shared__ int tally;
  const int t = threadIdx.x;
  if (t == 0) tally = 0;  // @first
  __syncthreads();
  floats[t] = fmaf(floats[t], floats[t + 64], 1);  // @fma
  if (t < 32) doubles[t] += doubles[t + 64];       // @whole-warp
  if (t % 4 == 0) atomicAdd(counter + t, 2);       // @quarter
  atomicAdd(&tally, __shfl_xor_sync(~0u, t, 1));
  __syncthreads();
  floats[t + 128] = tally;
}

__global__ void locals(float* out, int steps) {
  float own[16] = {};
  for (int k = 0; k < steps; ++k) own[(threadIdx.x + k) % 16] += 1;  // @locals
  out[blockIdx.x * blockDim.x + threadIdx.x] = own[steps % 16];
}

__constant__ float table[32];

__global__ void lookUp(float* out, int steps) {
  float sum = 0;
  for (int k = 0; k < steps; ++k) sum += table[(threadIdx.x + k) % 32];  // @constants
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void widens(float* out, int steps) {
  float x = threadIdx.x;
  for (int k = 0; k < steps; ++k) x = x * 0.99 + 0.1;  // @doubles
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__device__ int depthOf(const float* data, int n) {
  return n < 2 ? data[threadIdx.x] : depthOf(data, n - 1) * depthOf(data, n - 2);
}

__global__ void recurses(float* data, int n) { data[threadIdx.x + 64] = depthOf(data, n); }

__global__ void churn(float* data) {
  float x = data[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll 64
  for (int k = 0; k < 4096; ++k) x = x + 1;
  data[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

/// The third launch takes the kernel past the work that is counted exactly. Gives whether every block ran each time.
bool churnAtLength(float* data) {
  constexpr int kThreads = 750 * 256;
  for (int launch = 0; launch < 3; ++launch) churn<<<kThreads / 256, 256>>>(data);
  std::vector<float> results(kThreads);
  cudaMemcpy(results.data(), data, kThreads * sizeof(float), cudaMemcpyDeviceToHost);
  return results == std::vector<float>(kThreads, 3 * 4096);
}

void overlapCopies(float* data) {
  constexpr size_t kBytes = 4 << 20;
  float* pinned = nullptr;
  cudaMallocHost(&pinned, 2 * kBytes);
  cudaStream_t up, down;
  cudaEvent_t arrived;
  cudaStreamCreate(&up);
  cudaStreamCreate(&down);
  cudaEventCreate(&arrived);
  cudaMemcpyAsync(data, pinned, kBytes, cudaMemcpyHostToDevice, up);
  cudaEventRecord(arrived, up);
  cudaMemcpyAsync(pinned + kBytes / 4, data + kBytes / 4, kBytes / 2, cudaMemcpyDeviceToHost, down);
  cudaStreamWaitEvent(down, arrived);
  gather<<<1, 32, 0, down>>>(data + 64, data, 1);
  cudaDeviceSynchronize();
  cudaMemcpy(std::malloc(kBytes), data, kBytes, cudaMemcpyDeviceToHost);
}

int main(int count, char** words) {
  const std::string scene = words[1];
  const int number = count > 2 ? std::atoi(words[2]) : 1;
  float* data = nullptr;
  cudaMalloc(&data, 16 << 20);
  cudaMemset(data, 0, 16 << 20);
  float* other = data + (3 << 20);
  if (scene == "stride" || scene == "crash") gather<<<256, 256>>>(other, data, number);
  if (scene == "mixed") mixed<<<1, 64>>>(data, reinterpret_cast<double*>(other), reinterpret_cast<int*>(other + 1024));
  if (scene == "recursion") recurses<<<1, 64>>>(data, 3);
  if (scene == "fault") gather<<<1, 32>>>(other, data, 1 << 26);
  if (scene == "long" && !churnAtLength(data)) return 1;
  if (scene == "streams") overlapCopies(data);
  if (scene == "faults-of-style") {
    locals<<<1056, 256>>>(data, 8);
    lookUp<<<1056, 256>>>(data, 8);
    widens<<<1056, 256>>>(data, 64);
  }
  for (int launch = 0; scene == "repeat" && launch < number; ++launch) gather<<<1, 32>>>(other, data, 1);
  for (int launch = 0; scene == "vary" && launch < number; ++launch)
    gather<<<1 + launch % 400, 1 + launch / 400>>>(other, data, 1);
  cudaDeviceSynchronize();
  std::puts("done");
  if (scene == "crash") std::abort();
  return scene == "status" ? number : 0;
}
