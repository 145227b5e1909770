// The launches of test_trace.py. The program does not wait for its last one.
__global__ void guarded(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

__global__ void unguarded(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * in[i];
}

extern "C" __global__ void blockless(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

struct Pair {
  int key;
  float value;
};

__device__ unsigned total;

__global__ void mixed(const float4* points,  // (a comment, with a comma)
                      Pair* pairs) {
  __shared__ float tile[2][3];
  tile[threadIdx.y][threadIdx.x] = points[threadIdx.x].y;
  __syncthreads();
  pairs[threadIdx.y * 2 + threadIdx.x].value = tile[threadIdx.x][threadIdx.y];
  atomicAdd(&total, 1U);
}

__global__ void tree(const int* in, int* out) {
  __shared__ int sums[4];
  sums[threadIdx.x] = in[threadIdx.x];
  for (unsigned half = 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *out = sums[0];
}

__global__ void transpose(const int* in, int* out, int rows, int columns) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * rows + y] = in[y * columns + x];
}

__global__ void large() {}

__global__ void wild(int* nowhere) { *nowhere = 1; }

template <class T, size_t kCount>
T* onDevice(const T (&values)[kCount]) {
  T* copy = nullptr;
  cudaMalloc(&copy, sizeof values);
  cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice);
  return copy;
}

int main() {
  int* in = onDevice({3, 1, 4, 1, 5});
  int* out = onDevice({0, 0, 0, 0, 0});
  guarded<<<3, 2>>>(in, out, 5);
  unguarded<<<3, 2>>>(in, out);
  blockless<<<3, 2>>>(in, out);
  const Pair pairs[4] = {};
  mixed<<<1, dim3(2, 2)>>>(onDevice({float4{1, 2, 3, 4}, float4{5, 6.5F, 7, 8}}), onDevice(pairs));
  tree<<<1, 4>>>(in, out);
  int* matrices[2] = {};
  for (int*& matrix : matrices) cudaMalloc(&matrix, sizeof(int[64][96]));
  transpose<<<dim3(24, 16), dim3(4, 4)>>>(matrices[0], matrices[1], 64, 96);
  large<<<2, 1024>>>();
  wild<<<1, 1>>>(nullptr);
}
