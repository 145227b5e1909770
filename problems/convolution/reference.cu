__global__ void convolve(const float* in, const float* weights, float* out, int n) {
  __shared__ float window[256 + 32], own[33];
  const int first = blockIdx.x * 256;
  for (int at = threadIdx.x; at < 256 + 32; at += 256) {
    const int i = first + at - 16;
    window[at] = i >= 0 && i < n ? in[i] : 0;
  }
  if (threadIdx.x < 33) own[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 33; ++k) sum += own[k] * window[threadIdx.x + k];
  if (first + threadIdx.x < n) out[first + threadIdx.x] = sum;
}

void solve(const float* in, const float* weights, float* out, int n) {
  convolve<<<(n + 255) / 256, 256>>>(in, weights, out, n);
}
