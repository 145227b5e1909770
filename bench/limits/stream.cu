// Streaming kernels beside the same loops in OpenMP, and how time and memory grow with the data.
//   heddle cc -O3 -Xcompiler -fopenmp,-march=native stream.cu -o stream && OMP_WAIT_POLICY=passive ./stream
#include <sys/resource.h>

#include "../harness/on_cuda.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_by_grid_stride(const float* a, const float* b, float* c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}

__global__ void scale(float* c, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] *= factor;
}

void compare_with_openmp() {
  const int n = 1 << 24;
  const auto a = random_floats(n, -1, 1), b = random_floats(n, -1, 1);
  std::vector<float> c(n);
  Buffer<float> d_a(a), d_b(b), d_c(n);
  const auto add_loop = [&] {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
  };
  volatile float one = 1;
  const auto scale_loop = [&, factor = one] {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) c[i] *= factor;
  };
  const auto row = [&](const char* name, auto loop, auto launch, auto&... wiped) {
    const double loop_ms = best_ms(loop), kernel_ms = best_ms(launch, wiped...);
    const auto got = d_c.read();
    for (int i = 0; i < n; ++i) expect(i, got[i], c[i]);
    std::printf("%s: %.2f ms, OpenMP %.2f ms, bandwidth ratio %.2f\n", name, kernel_ms, loop_ms, loop_ms / kernel_ms);
  };
  row("add", add_loop, [&] { add<<<n / 256, 256>>>(d_a.get(), d_b.get(), d_c.get(), n); }, d_c);
  row(
      "add, grid stride", add_loop, [&] { add_by_grid_stride<<<1056, 256>>>(d_a.get(), d_b.get(), d_c.get(), n); },
      d_c);
  row("scale in place", scale_loop, [&] { scale<<<n / 256, 256>>>(d_c.get(), one, n); });
}

double add_ms(int n) {
  Buffer<float> d_a(n), d_b(n), d_c(n);
  d_a.fill_bytes(0x3f);
  d_b.fill_bytes(0x3f);
  const double ms = best_ms([&] { add<<<n / 256, 256>>>(d_a.get(), d_b.get(), d_c.get(), n); }, d_c);
  float addend = 0, sum = 0;
  check(cudaMemcpy(&addend, d_a.get(), sizeof(float), cudaMemcpyDeviceToHost), "cudaMemcpy");
  check(cudaMemcpy(&sum, d_c.get() + n - 1, sizeof(float), cudaMemcpyDeviceToHost), "cudaMemcpy");
  expect(n - 1, sum, 2 * addend);
  return ms;
}

int main() {
  compare_with_openmp();
  const int n = 1 << 25;
  const double small_ms = add_ms(n), large_ms = add_ms(10 * n);
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("ten times the data: %.1f times the time\n", large_ms / small_ms);
  std::printf("peak memory beyond the allocations: %.0f MB\n",
              (usage.ru_maxrss * 1024.0 - 10.0 * n * 3 * sizeof(float)) / 1e6);
}
