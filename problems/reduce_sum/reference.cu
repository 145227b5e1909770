__global__ void sum(const int* values, int* total, int n) {
  __shared__ int ofWarps[8];
  int own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) own += values[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_xor_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < 8; ++warp) own += ofWarps[warp];
  atomicAdd(total, own);
}

void solve(const int* values, int* total, int n) {
  cudaMemset(total, 0, sizeof(int));
  sum<<<min((n + 255) / 256, 1024), 256>>>(values, total, n);
}
