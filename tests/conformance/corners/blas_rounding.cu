// cuBLAS and cuBLASLt: how inputs are rounded to TF32, half and bfloat16, and which routines do so
// link: -lcublas -lcublasLt
#include <cublasLt.h>
#include <cublas_v2.h>

#include <functional>

#include "probe.h"

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
constexpr int kLd = 512;
const float kOne[2] = {1, 0}, kZero[2] = {0, 0};
cublasHandle_t h;
float *a, *b, *c;

/// The product is of two matrices that have one element each: a number, and 1.
void showRounding(const char* title, const std::function<int()>& multiply) {
  std::printf("%s:", title);
  // Ties to an even and an odd TF32, just above a tie, just below a TF32, the same ties of bfloat16, and beyond a half.
  for (const float value : {1 + 0x1p-11F, 1 + 0x3p-11F, 1 + 0x1p-11F + 0x1p-20F, -1 - 0x1p-10F + 0x1p-20F, 1 + 0x1p-8F,
                            1 + 0x3p-8F, 100001.F}) {
    float result = 0;
    cudaMemcpy(a, &value, sizeof value, cudaMemcpyHostToDevice);
    const int status = multiply();
    cudaMemcpy(&result, c, sizeof result, cudaMemcpyDeviceToHost);
    status == 0 ? std::printf(" %08x", bitsOf(result)) : std::printf(" (%d)", status);
  }
  std::printf("\n");
}

#define ROUNDING(...) showRounding(#__VA_ARGS__, [&] { return __VA_ARGS__; })

int gemm(int compute, int m, int n, int k, cublasOperation_t op = N, int ld = kLd,
         int algorithm = CUBLAS_GEMM_DEFAULT) {
  return cublasGemmEx(h, op, N, m, n, k, kOne, a, CUDA_R_32F, ld, b, CUDA_R_32F, ld, kZero, c, CUDA_R_32F, ld,
                      cublasComputeType_t(compute), cublasGemmAlgo_t(algorithm));
}

int matmul(int compute, int n, cublasOperation_t op = N) {
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t layout;
  cublasLtMatmulDescCreate(&product, cublasComputeType_t(compute), CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &op, sizeof op);
  cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, n, n, kLd);
  return cublasLtMatmul(cublasLtHandle_t(h), product, kOne, a, layout, b, layout, kZero, c, layout, c, layout, nullptr,
                        nullptr, 0, nullptr);
}

void computeTypes() {
  constexpr int kTf32 = CUBLAS_COMPUTE_32F_FAST_TF32, kHalf = CUBLAS_COMPUTE_32F_FAST_16F,
                kBfloat = CUBLAS_COMPUTE_32F_FAST_16BF;
  ROUNDING(gemm(kTf32, 128, 128, 128));
  ROUNDING(gemm(kTf32, 128, 128, 128, T));
  ROUNDING(gemm(kTf32, 512, 512, 512));
  ROUNDING(gemm(kTf32, 512, 512, 512, T));
  ROUNDING(gemm(kTf32, 127, 127, 127, N, 127));
  ROUNDING(gemm(kTf32, 16, 16, 16));
  ROUNDING(gemm(kTf32, 2, 2, 2));
  ROUNDING(gemm(kTf32, 128, 1, 128));
  ROUNDING(gemm(kTf32, 1, 128, 128));
  ROUNDING(gemm(kTf32, 128, 128, 1));
  ROUNDING(gemm(kHalf, 128, 128, 128));
  ROUNDING(gemm(kHalf, 512, 512, 512, T));
  ROUNDING(gemm(kBfloat, 128, 128, 128));
  ROUNDING(gemm(kBfloat, 512, 512, 512, T));
  ROUNDING(gemm(CUBLAS_COMPUTE_32F, 128, 128, 128, N, kLd, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
  ROUNDING(matmul(kTf32, 128));
  ROUNDING(matmul(kTf32, 512, T));
  ROUNDING(matmul(kHalf, 128));
  ROUNDING(matmul(kBfloat, 128));
}

void mathModes() {
  const auto complex = [](const float* numbers) { return reinterpret_cast<cuComplex*>(const_cast<float*>(numbers)); };
  for (const auto mode : {CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH}) {
    std::printf("== math mode %d\n", mode);
    cublasSetMathMode(h, mode);
    ROUNDING(cublasSgemm(h, N, N, 128, 128, 128, kOne, a, kLd, b, kLd, kZero, c, kLd));
    ROUNDING(cublasSgemmStridedBatched(h, N, N, 128, 128, 128, kOne, a, kLd, 0, b, kLd, 0, kZero, c, kLd, 128, 2));
    ROUNDING(cublasCgemm(h, N, N, 128, 128, 128, complex(kOne), complex(a), 128, complex(b), 128, complex(kZero),
                         complex(c), 128));
    ROUNDING(cublasSgemv(h, N, 128, 128, kOne, a, kLd, b, 1, kZero, c, 1));
    ROUNDING(cublasSsymm(h, CUBLAS_SIDE_LEFT, kLower, 128, 128, kOne, a, kLd, b, kLd, kZero, c, kLd));
    ROUNDING(cublasSsyrk(h, kLower, N, 128, 128, kOne, a, kLd, kZero, c, kLd));
    ROUNDING(gemm(CUBLAS_COMPUTE_32F, 128, 128, 128));
    ROUNDING(gemm(CUBLAS_COMPUTE_32F_PEDANTIC, 128, 128, 128));
    ROUNDING(gemm(CUBLAS_COMPUTE_32F_FAST_TF32, 128, 128, 128));
  }
  cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
}

/// 2048, and then 0.75 at every `step`th place. A half drops each of those unless they are added to each other first.
void halfSums() {
  constexpr int kRows = 128, kDepth = 256;
  half *x = managed<half>(kRows * kDepth), *y = managed<half>(kRows * kDepth), *z = managed<half>(kRows * kRows);
  const half one = 1, zero = 0;
  for (const int rows : {1, 16, kRows}) {
    std::printf("sums of halves, %d rows:", rows);
    for (const int step : {1, 4, 8, 16, 32}) {
      for (int i = 0; i < kDepth; ++i) x[i] = i == 0 ? 2048.F : i % step == 0 ? 0.75F : 0.F, y[i] = one;
      cublasHgemm(h, T, N, rows, rows, kDepth, &one, x, kDepth, y, kDepth, &zero, z, kRows);
      cudaDeviceSynchronize();
      std::printf(" %g", float(z[0]));
    }
    std::printf("\n");
  }
}

int main() {
  cublasCreate(&h);
  a = device<float>(kLd * kLd);
  b = device<float>(kLd * kLd);
  c = device<float>(kLd * kLd);
  cudaMemcpy(b, kOne, sizeof(float), cudaMemcpyHostToDevice);
  computeTypes();
  mathModes();
  halfSums();
}
