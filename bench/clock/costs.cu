// What calls, copies, page migration, a warm cache and the libraries cost. The clock's constants are fitted to these.
// link: -lcublas
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <cstring>

#include "lab.h"

__global__ void nothing() {}
__global__ void increment(float* x) { x[threadIndex()] += 1; }
__global__ void copyWide(const float4* in, float4* out) { out[threadIndex()] = in[threadIndex()]; }
__global__ void addPairs(const float* a, const float* b, float* c) {
  c[threadIndex()] = a[threadIndex()] + b[threadIndex()];
}

__global__ void readWide(const float4* in, float* out) {
  const float4 value = in[threadIndex()];
  if (value.x + value.y + value.z + value.w == 1234) *out = 1;
}

std::string sized(const char* name, size_t size) { return name + (" " + std::to_string(size)); }

void calls() {
  const auto launch = [](int count, bool waits) {
    return [=] {
      for (int turn = 0; turn < count; ++turn) {
        nothing<<<1, 32>>>();
        if (waits) cudaDeviceSynchronize();
      }
    };
  };
  for (const int count : {0, 1, 2, 100}) {
    byEvents(sized("events around launches", count), launch(count, false));
    byHostClock(sized("host around launches", count), launch(count, false));
  }
  byHostClock("100 launches that wait", launch(100, true));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  for (const int count : {1, 100}) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int turn = 0; turn < count; ++turn) nothing<<<1, 32, 0, stream>>>();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    byHostClock(sized("graph of", count), [&] { cudaGraphLaunch(executable, stream); });
  }
  Array<char> large(256 << 20);
  byEvents("100 launches behind a fill", [&] {
    for (int turn = 0; turn < 8; ++turn) cudaMemsetAsync(large, 0, 256 << 20);
    launch(100, false)();
  });
  byEvents("the fill alone", [&] {
    for (int turn = 0; turn < 8; ++turn) cudaMemsetAsync(large, 0, 256 << 20);
  });
}

void allocations() {
  for (const size_t bytes : {4 << 20, 64 << 20}) {
    void* data = nullptr;
    byHostClock(sized("cudaMalloc", bytes), [&] { cudaMalloc(&data, bytes); }, [&] { cudaFree(data); });
    cudaFree(data);
    byHostClock(sized("cudaFree", bytes), [&] { cudaFree(data); }, [&] { cudaMalloc(&data, bytes); });
    data = nullptr;
    byHostClock(sized("cudaMallocHost", bytes), [&] { cudaMallocHost(&data, bytes); }, [&] { cudaFreeHost(data); });
    cudaFreeHost(data);
    byHostClock(sized("cudaFreeHost", bytes), [&] { cudaFreeHost(data); }, [&] { cudaMallocHost(&data, bytes); });
  }
}

void copies() {
  constexpr size_t kMost = 64 << 20;
  Array<char> device(kMost), other(kMost);
  std::vector<char> pageable(kMost, 1);
  char* pinned;
  require(cudaMallocHost(&pinned, 2 * kMost));
  for (const size_t bytes : {4, 64 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20}) {
    byHostClock(sized("pinned to device", bytes), [&] { cudaMemcpy(device, pinned, bytes, cudaMemcpyDefault); });
    byHostClock(sized("pinned to host", bytes), [&] { cudaMemcpy(pinned, device, bytes, cudaMemcpyDefault); });
    byHostClock(sized("pageable to device", bytes),
                [&] { cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyDefault); });
    byHostClock(sized("pageable to host", bytes),
                [&] { cudaMemcpy(pageable.data(), device, bytes, cudaMemcpyDefault); });
    byEvents(sized("on device", bytes), [&] { cudaMemcpy(other, device, bytes, cudaMemcpyDefault); });
    byEvents(sized("fill", bytes), [&] { cudaMemset(other, 0, bytes); });
  }
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  byHostClock("both ways", [&] {
    cudaMemcpyAsync(device, pinned, kMost, cudaMemcpyDefault, streams[0]);
    cudaMemcpyAsync(pinned + kMost, other, kMost, cudaMemcpyDefault, streams[1]);
  });
  byHostClock("100 small copies", [&] {
    for (int turn = 0; turn < 100; ++turn) cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyDefault, streams[0]);
  });
  cudaFreeHost(pinned);
}

void migration() {
  for (const size_t bytes : {64 << 10, 1 << 20, 8 << 20, 64 << 20}) {
    float* data = nullptr;
    const Work renew = [&] { cudaFree(data), require(cudaMallocManaged(&data, bytes)); };
    const Work fill = [&] { renew(), std::memset(data, 0, bytes); };
    const Work launch = [&] { increment<<<bytes / 1024, 256>>>(data); };
    byHostClock(sized("first touch", bytes), launch, renew);
    byHostClock(sized("faults", bytes), launch, fill);
    byHostClock(sized("resident", bytes), launch);
    byHostClock(sized("prefetch", bytes), [&] { prefetch(data, bytes, cudaMemLocationTypeDevice); }, fill);
    byHostClock(sized("prefetch back", bytes), [&] { prefetch(data, bytes, cudaMemLocationTypeHost); }, launch);
    byHostClock(sized("host faults", bytes), [&] { std::memset(data, 0, bytes); }, launch);
    cudaFree(data);
  }
}

void warmCache() {
  for (const size_t megabytes : {3, 12, 24, 30, 36, 48, 72}) {
    const size_t bytes = megabytes << 20;
    Array<float4> in(bytes / 32), out(bytes / 32), all(bytes / 16);
    Array<float> a(bytes / 12), b(bytes / 12), c(bytes / 12);
    byEvents(sized("read MiB", megabytes), [&] { readWide<<<bytes / 4096, 256>>>(all, c); });
    byEvents(sized("copy MiB", megabytes), [&] { copyWide<<<bytes / 8192, 256>>>(in, out); });
    byEvents(sized("add MiB", megabytes), [&] { addPairs<<<bytes / 3072, 256>>>(a, b, c); });
  }
}

void libraries() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float one = 1, zero = 0;
  for (const int n : {128, 512, 1024, 2048}) {
    Array<float> a(n * n, noise), b(n * n, noise), c(n * n);
    Array<__half> halves(n * n, noise);
    byEvents(sized("sgemm", n),
             [&] { cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n); });
    byEvents(sized("gemm of halves", n), [&] {
      cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, halves, CUDA_R_16F, n, halves, CUDA_R_16F, n, &zero,
                   c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    });
    byEvents(sized("saxpy", n * n), [&] { cublasSaxpy(handle, n * n, &one, a, 1, c, 1); });
  }
  cublasDestroy(handle);
}

int main(int count, char** arguments) {
  return runLabs(count, arguments,
                 {{"calls", calls},
                  {"allocations", allocations},
                  {"copies", copies},
                  {"migration", migration},
                  {"warm-cache", warmCache},
                  {"libraries", libraries}});
}
