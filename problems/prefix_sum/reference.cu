constexpr int kThreads = 1024;

__device__ int scanWarp(int value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const int earlier = __shfl_up_sync(~0U, value, distance);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

__global__ void scanBlocks(const int* in, int* out, int* totals, int n) {
  __shared__ int ofWarps[32];
  const int i = blockIdx.x * kThreads + threadIdx.x, warp = threadIdx.x / 32;
  int value = scanWarp(i < n ? in[i] : 0);
  if (threadIdx.x % 32 == 31) ofWarps[warp] = value;
  __syncthreads();
  if (warp == 0) ofWarps[threadIdx.x] = scanWarp(ofWarps[threadIdx.x]);
  __syncthreads();
  if (warp > 0) value += ofWarps[warp - 1];
  if (i < n) out[i] = value;
  if (totals != nullptr && threadIdx.x == kThreads - 1) totals[blockIdx.x] = value;
}

__global__ void addEarlierBlocks(int* out, const int* totals, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

void solve(const int* in, int* out, int n) {
  const int blocks = (n + kThreads - 1) / kThreads;
  int* totals;
  cudaMalloc(&totals, blocks * sizeof(int));
  scanBlocks<<<blocks, kThreads>>>(in, out, totals, n);
  scanBlocks<<<1, kThreads>>>(totals, totals, nullptr, blocks);
  addEarlierBlocks<<<blocks, kThreads>>>(out, totals, n);
  cudaFree(totals);
}
