// cuBLAS: compute types, math modes, integer products and batched solvers
// link: -lcublas
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "probe.h"

const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const auto ALGO = CUBLAS_GEMM_DEFAULT;
int main() {
  cublasHandle_t h;
  cublasCreate(&h);
  const int n = 128;
  float *a = managed<float>(n * n), *b = managed<float>(n * n), *c = managed<float>(n * n);
  float one = 1, zero = 0;
  for (int i = 0; i < n; ++i) {
    a[i * n + i] = 1 + 0x1p-15f;
    b[i * n + i] = 1;
  }
  for (auto type : {CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_FAST_16F,
                    CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_16F, (cublasComputeType_t)999}) {
    c[0] = 0;
    int s =
        cublasGemmEx(h, N, N, n, n, n, &one, a, CUDA_R_32F, n, b, CUDA_R_32F, n, &zero, c, CUDA_R_32F, n, type, ALGO);
    cudaDeviceSynchronize();
    printf("floats, compute type %d -> %d, %08x\n", (int)type, s, bitsOf(c[0]));
  }
  cublasSetMathMode(h, CUBLAS_TF32_TENSOR_OP_MATH);
  cublasSgemm(h, N, N, n, n, n, &one, a, n, b, n, &zero, c, n);
  cudaDeviceSynchronize();
  printf("Sgemm in the TF32 mode %08x\n", bitsOf(c[0]));
  cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
  const int k = 8192;
  half *x = managed<half>(16 * k), *y = managed<half>(16 * k), *z = managed<half>(256), h1 = half(1.f), h0 = half(0.f);
  for (int i = 0; i < 16 * k; ++i) {
    x[i] = half(i % k < k / 2 ? 256.f : -256.f);
    y[i] = half(1.f);
  }
  SHOW(cublasHgemm(h, T, N, 16, 16, k, &h1, x, k, y, k, &h0, z, 16));
  cudaDeviceSynchronize();
  printf("a half sum that passes 65504 on its way to 0 is finite: %d\n", (int)std::isfinite((float)z[0]));
  signed char* p = managed<signed char>(4096);
  int *q = managed<int>(4096), i1 = 1, i0 = 0, i3 = 3;
  memset(p, 2, 4096);
  SHOW(cublasGemmEx(h, T, N, 4, 4, 4, &i1, p, CUDA_R_8I, 4, p, CUDA_R_8I, 4, &i0, q, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I,
                    ALGO));
  SHOW(cublasGemmEx(h, T, N, 3, 3, 3, &i1, p, CUDA_R_8I, 3, p, CUDA_R_8I, 3, &i0, q, CUDA_R_32I, 3, CUBLAS_COMPUTE_32I,
                    ALGO));
  SHOW(cublasGemmEx(h, T, N, 4, 4, 4, &i1, p + 1, CUDA_R_8I, 4, p, CUDA_R_8I, 4, &i0, q, CUDA_R_32I, 4,
                    CUBLAS_COMPUTE_32I, ALGO));
  SHOW(cublasGemmEx(h, N, T, 4, 4, 4, &i3, p, CUDA_R_8I, 4, p, CUDA_R_8I, 4, &i0, q, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I,
                    ALGO));
  SHOW(cublasGemmEx(h, T, N, 16, 16, 16, &i1, p, CUDA_R_8I, 16, p, CUDA_R_8I, 16, &i0, q, CUDA_R_8I, 16,
                    CUBLAS_COMPUTE_32I, ALGO));
  SHOW(cublasGemmEx(h, N, N, 16, 16, 16, &one, p, CUDA_R_8F_E4M3, 16, p, CUDA_R_8F_E4M3, 16, &zero, c, CUDA_R_32F, 16,
                    CUBLAS_COMPUTE_32F, ALGO));
  SHOW(cublasGemmEx(h, N, N, 16, 16, 16, &one, a, CUDA_R_32F, 16, b, CUDA_R_32F, 16, &zero, c, CUDA_R_32F, 16,
                    CUBLAS_COMPUTE_32F, (cublasGemmAlgo_t)555));
  float r;
  SHOW(cublasDotEx(h, 4, x, CUDA_R_16F, 1, y, CUDA_R_16F, 1, &r, CUDA_R_32F, CUDA_R_32F));
  SHOW(cublasDotEx(h, 4, x, CUDA_R_16F, 1, a, CUDA_R_32F, 1, &r, CUDA_R_32F, CUDA_R_32F));
  SHOW(cublasAxpyEx(h, 4, &h1, CUDA_R_16F, x, CUDA_R_16F, 1, y, CUDA_R_16F, 1, CUDA_R_16F));
  cudaDeviceSynchronize();
  float** list = managed<float*>(2);
  int *pivots = managed<int>(8), *info = managed<int>(1), hostInfo = 9;
  list[0] = a;
  list[1] = c;
  const float singular[] = {1, 2, 3, 2, 4, 6, 1, 0, 1};
  memcpy(a, singular, 36);
  SHOW(cublasSgetrfBatched(h, 3, list, 3, pivots, info, 1));
  cudaDeviceSynchronize();
  printf("info %d, pivots %d %d %d\n", *info, pivots[0], pivots[1], pivots[2]);
  SHOW(cublasSgetrsBatched(h, N, 3, 1, list, 2, pivots, list + 1, 3, &hostInfo, 1));
  printf("info %d\n", hostInfo);
  SHOW(cublasSgeqrfBatched(h, 3, 3, list, 2, list + 1, &hostInfo, 1));
  printf("info %d\n", hostInfo);
}
