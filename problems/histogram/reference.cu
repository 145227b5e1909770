__global__ void count(const unsigned char* bytes, int* counts, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

void solve(const unsigned char* bytes, int* counts, int n) {
  cudaMemset(counts, 0, 256 * sizeof(int));
  count<<<min((n + 255) / 256, 528), 256>>>(bytes, counts, n);
}
