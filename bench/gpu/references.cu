// NVIDIA's own routines, at the sizes of examples/tuned and timed in the same way. Build it with nvcc.
// link: -lcublas
#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <cub/device/device_reduce.cuh>

#include "../../examples/tuned/ladder.h"

int main() {
  constexpr int kSide = 16384, kCount = kSide * kSide, kProductSide = 4096;
  DeviceFloats in(randomFloats(kCount)), out(kCount);
  const float one = 1, zero = 0;
  cublasHandle_t blas;
  bool ok = cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS;
  ok = ok && cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH) == CUBLAS_STATUS_SUCCESS;
  const auto measure = [&](const char* name, double work, const char* unit, auto call) {
    const double time = bestMicroseconds([&] { ok = ok && call() == 0; });
    report(name, time, work, unit, ok);
  };

  measure("cudaMemcpy", 2.0 * in.bytes(), "GB/s",
          [&] { return cudaMemcpyAsync(out, in, in.bytes(), cudaMemcpyDeviceToDevice); });
  measure("cublasSgeam", 2.0 * in.bytes(), "GB/s", [&] {
    return cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, kSide, kSide, &one, in, kSide, &zero, out, kSide, out, kSide);
  });

  const float* values = in;
  float* total = out;
  size_t scratchBytes = 0;
  CUDA_CHECK(cub::DeviceReduce::Sum(nullptr, scratchBytes, values, total, kCount));
  DeviceFloats scratch(scratchBytes / sizeof(float) + 1);
  measure("cub::Sum", in.bytes(), "GB/s",
          [&] { return cub::DeviceReduce::Sum(scratch, scratchBytes, values, total, kCount); });

  constexpr int n = kProductSide;
  measure("cublasSgemm", 2.0 * n * n * n, "GFLOP/s", [&] {
    return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, in, n, in + n * n, n, &zero, out, n);
  });
  const std::vector<float> reals = randomFloats(2 * n * n);
  DeviceArray<__nv_bfloat16> shorts(std::vector<__nv_bfloat16>(reals.begin(), reals.end()));
  ok = ok && cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH) == CUBLAS_STATUS_SUCCESS;
  measure("cublasGemmEx", 2.0 * n * n * n, "GFLOP/s", [&] {
    return cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, shorts, CUDA_R_16BF, n, shorts + n * n,
                        CUDA_R_16BF, n, &zero, out, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  });
  cublasDestroy(blas);
}
