// Labs of a first course, each with variants that a student would time. The model is not fitted to them.
#include <cstring>

#include "lab.h"

__global__ void transposeNaive(const float* in, float* out, int width, int height) {
  const int x = threadIndex(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

template <int kPitch>
__global__ void transposeShared(const float* in, float* out, int width, int height) {
  __shared__ float tile[32][kPitch];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x;
  y = blockIdx.x * 32 + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

void transposes() {
  constexpr int n = 4096;
  Array<float> in(n * n), out(n * n);
  const dim3 grid(n / 32, n / 32), block(32, 32);
  byEvents("naive", [&] { transposeNaive<<<grid, block>>>(in, out, n, n); });
  byEvents("shared", [&] { transposeShared<32><<<grid, block>>>(in, out, n, n); });
  byEvents("padded", [&] { transposeShared<33><<<grid, block>>>(in, out, n, n); });
}

template <bool kIsCoalesced>
__global__ void multiply(const float* a, const float* b, float* c, int n) {
  const int x = threadIndex(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = kIsCoalesced ? y : x, column = kIsCoalesced ? x : y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

void coalescing() {
  constexpr int n = 384;
  Array<float> a(n * n, noise), b(n * n, noise), c(n * n);
  byEvents("down columns", [&] { multiply<false><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n); });
  byEvents("along rows", [&] { multiply<true><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n); });
}

__global__ void scaleEvery(float* x, int stride) { x[threadIndex() * stride] *= 2; }

void strides() {
  constexpr int n = 1 << 20;
  Array<float> x(32 * n);
  for (const int stride : {1, 4, 8, 32})
    byEvents(std::to_string(stride), [&] { scaleEvery<<<n / 256, 256>>>(x, stride); });
}

__global__ void saxpy(const float* x, float* y, int n) {
  for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x) y[i] += 2 * x[i];
}

void grids() {
  constexpr int n = 1 << 20;
  Array<float> x(n), y(n);
  byHostClock("1 x 32", [&] { saxpy<<<1, 32>>>(x, y, n); });
  byHostClock("1 x 1024", [&] { saxpy<<<1, 1024>>>(x, y, n); });
  byHostClock("16 x 256", [&] { saxpy<<<16, 256>>>(x, y, n); });
  byHostClock("4096 x 256", [&] { saxpy<<<4096, 256>>>(x, y, n); });
}

__global__ void polynomial(float* x, int degree) {
  const float value = x[threadIndex()];
  float sum = 0;
  for (int power = 0; power < degree; ++power) sum = sum * value + 0.5f;
  x[threadIndex()] = sum;
}

void streams() {
  constexpr int n = 1 << 22;
  Array<float> device(n);
  float* host;
  require(cudaMallocHost(&host, n * sizeof(float)));
  std::memset(host, 0, n * sizeof(float));
  cudaStream_t lanes[8];
  for (cudaStream_t& stream : lanes) cudaStreamCreate(&stream);
  for (const int count : {1, 2, 8}) {
    byHostClock(std::to_string(count), [&] {
      for (int at = 0, part = n / count; at < n; at += part) {
        const cudaStream_t stream = lanes[at / part];
        cudaMemcpyAsync(device + at, host + at, part * sizeof(float), cudaMemcpyHostToDevice, stream);
        polynomial<<<part / 256, 256, 0, stream>>>(device + at, 1200);
        cudaMemcpyAsync(host + at, device + at, part * sizeof(float), cudaMemcpyDeviceToHost, stream);
      }
    });
  }
  cudaFreeHost(host);
}

void pinning() {
  constexpr size_t kBytes = 24 << 20;
  Array<char> device(kBytes);
  std::vector<char> pageable(kBytes, 1);
  char* pinned;
  require(cudaMallocHost(&pinned, kBytes));
  for (char* host : {pageable.data(), pinned}) {
    const std::string kind = host == pinned ? "pinned" : "pageable";
    byEvents(kind + " up", [&] { cudaMemcpy(device, host, kBytes, cudaMemcpyHostToDevice); });
    byEvents(kind + " down", [&] { cudaMemcpy(host, device, kBytes, cudaMemcpyDeviceToHost); });
  }
  byEvents("pinned, in 768 pieces", [&] {
    for (size_t at = 0; at < kBytes; at += 32768) cudaMemcpy(device + at, pinned + at, 32768, cudaMemcpyHostToDevice);
  });
  cudaFreeHost(pinned);
}

void managed() {
  constexpr int n = 5 << 20;
  float *x, *y;
  require(cudaMallocManaged(&x, n * sizeof(float)));
  require(cudaMallocManaged(&y, n * sizeof(float)));
  const Work fill = [&] { std::fill_n(x, n, 1.0f), std::fill_n(y, n, 2.0f); };
  const Work launch = [&] { saxpy<<<n / 256, 256>>>(x, y, n); };
  const Work prefetchFirst = [&] {
    for (float* array : {x, y}) prefetch(array, n * sizeof(float), cudaMemLocationTypeDevice);
    launch();
  };
  byEvents("on demand", launch, fill);
  byEvents("prefetched", prefetchFirst, fill);
  byEvents("resident", launch);
  cudaFree(x);
  cudaFree(y);
}

void launches() {
  constexpr int n = 1 << 14, kSteps = 60;
  Array<float> x(n), y(n);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  const auto steps = [&](bool waits) {
    for (int step = 0; step < kSteps; ++step) {
      saxpy<<<n / 256, 256, 0, stream>>>(x, y, n);
      if (waits) cudaStreamSynchronize(stream);
    }
  };
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  steps(false);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  byHostClock("waiting", [&] { steps(true); });
  byHostClock("queued", [&] { steps(false); });
  byHostClock("graph", [&] { cudaGraphLaunch(executable, stream); });
}

template <bool kIsPrivate>
__global__ void countBytes(const unsigned char* bytes, int* counts, int n) {
  __shared__ int own[256];
  if (kIsPrivate) own[threadIdx.x] = 0, __syncthreads();
  for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&(kIsPrivate ? own : counts)[bytes[i]], 1);
  if (kIsPrivate) __syncthreads(), atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

void histograms() {
  constexpr int n = 1 << 22;
  Array<unsigned char> bytes(n, scramble);
  Array<int> counts(256);
  byEvents("global", [&] { countBytes<false><<<1024, 256>>>(bytes, counts, n); });
  byEvents("private", [&] { countBytes<true><<<1024, 256>>>(bytes, counts, n); });
}

__global__ void twoPaths(float* x, int width) {
  float value = x[threadIndex()];
  if (threadIdx.x / width % 2 == 0) {
    for (int turn = 0; turn < 200; ++turn) value = value * value + 0.1f;
  } else {
    for (int turn = 0; turn < 200; ++turn) value = 0.2f - value * 0.7f;
  }
  x[threadIndex()] = value;
}

void divergence() {
  Array<float> x(1 << 21);
  byEvents("by lane", [&] { twoPaths<<<(1 << 21) / 256, 256>>>(x, 1); });
  byEvents("by warp", [&] { twoPaths<<<(1 << 21) / 256, 256>>>(x, 32); });
}

__global__ void walkBanks(float* out, int stride) {
  __shared__ float words[1024 + 64];
  for (int at = threadIdx.x; at < 1024 + 64; at += blockDim.x) words[at] = at;
  __syncthreads();
  float sum = 0;
  for (int turn = 0; turn < 64; ++turn) sum += words[threadIdx.x % 32 * stride + turn];
  out[threadIndex()] = sum;
}

void banks() {
  Array<float> out(1 << 19);
  for (const int stride : {1, 4, 32, 33})
    byEvents(std::to_string(stride), [&] { walkBanks<<<2048, 256>>>(out, stride); });
}

__global__ void moveParticles(float* position, const float* velocity, int spacing) {
  position[threadIndex() * spacing] += 0.01f * velocity[threadIndex() * spacing];
}

void layouts() {
  constexpr int n = 1 << 21;
  Array<float> data(8 * n);
  byEvents("structures", [&] { moveParticles<<<n / 256, 256>>>(data, data + 4, 8); });
  byEvents("arrays", [&] { moveParticles<<<n / 256, 256>>>(data, data + 4 * n, 1); });
}

template <int kWay>
__global__ void dot(const float* a, const float* b, float* total) {
  __shared__ float parts[256];
  float value = a[threadIndex()] * b[threadIndex()];
  for (int distance = 16; kWay == 1 && distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  if (kWay == 2) parts[threadIdx.x] = value;
  for (int distance = 128; kWay == 2 && distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) value = parts[threadIdx.x] += parts[threadIdx.x + distance];
  }
  if (threadIdx.x % (kWay == 0 ? 1 : kWay == 1 ? 32 : 256) == 0) atomicAdd(total, value);
}

void atomics() {
  constexpr int n = 1 << 20;
  Array<float> a(n, noise), b(n, noise), total(1);
  byEvents("each thread", [&] { dot<0><<<n / 256, 256>>>(a, b, total); });
  byEvents("each warp", [&] { dot<1><<<n / 256, 256>>>(a, b, total); });
  byEvents("each block", [&] { dot<2><<<n / 256, 256>>>(a, b, total); });
}

__global__ void blur(const float* in, float* out, int n) {
  const int x = threadIndex() + 2, y = blockIdx.y * blockDim.y + threadIdx.y + 2;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) sum += in[(y + dy) * (n + 4) + x + dx];
  }
  out[y * (n + 4) + x] = sum / 25;
}

void blockShapes() {
  constexpr int n = 1024;
  Array<float> in((n + 4) * (n + 4), noise), out((n + 4) * (n + 4));
  for (const dim3 block : {dim3(1, 64), dim3(4, 4), dim3(16, 16), dim3(128, 2)}) {
    byEvents(std::to_string(block.x) + " x " + std::to_string(block.y),
             [&] { blur<<<dim3(n / block.x, n / block.y), block>>>(in, out, n); });
  }
}

template <class Real>
__global__ void iterateRoots(float* x) {
  Real value = x[threadIndex()];
  for (int turn = 0; turn < 24; ++turn) value = sqrt(value * value + Real(1.5)) / (value + Real(3));
  x[threadIndex()] = value;
}

void precision() {
  Array<float> x(1 << 20, noise);
  byEvents("double", [&] { iterateRoots<double><<<4096, 256>>>(x); });
  byEvents("float", [&] { iterateRoots<float><<<4096, 256>>>(x); });
}

void fusion() {
  constexpr int n = 3 << 22;
  Array<float> x(n);
  byEvents("three passes", [&] {
    for (int pass = 0; pass < 3; ++pass) polynomial<<<n / 256, 256>>>(x, 4);
  });
  byEvents("one pass", [&] { polynomial<<<n / 256, 256>>>(x, 12); });
}

int main(int count, char** arguments) {
  return runLabs(count, arguments,
                 {{"transposes", transposes},
                  {"coalescing", coalescing},
                  {"strides", strides},
                  {"grids", grids},
                  {"streams", streams},
                  {"pinning", pinning},
                  {"managed", managed},
                  {"launches", launches},
                  {"histograms", histograms},
                  {"divergence", divergence},
                  {"banks", banks},
                  {"layouts", layouts},
                  {"atomics", atomics},
                  {"block-shapes", blockShapes},
                  {"precision", precision},
                  {"fusion", fusion}});
}
