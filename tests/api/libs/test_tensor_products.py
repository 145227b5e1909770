"""cuBLAS and a kernel that goes through k in order agree in every bit, as on a GPU."""

import pytest
from harness import Heddle

SOURCE = r"""
#include <cublas_v2.h>
#include <mma.h>

#include <cstdio>
#include <cstring>
#include <random>

using namespace nvcuda::wmma;
constexpr int kM = 48, kN = 256, kK = 528;

template <class Factor, class Sum, class OrderOfA>
__global__ void multiply(const Factor* a, int strideOfA, const Factor* b, Sum* c) {
  const int row = blockIdx.x * 16, column = blockIdx.y * 16;
  fragment<matrix_a, 16, 16, 16, Factor, OrderOfA> left;
  fragment<matrix_b, 16, 16, 16, Factor, col_major> right;
  fragment<accumulator, 16, 16, 16, Sum> sums;
  fill_fragment(sums, Sum(0));
  for (int k = 0; k < kK; k += 16) {
    load_matrix_sync(left, a + (strideOfA == kK ? row * kK + k : k * kM + row), strideOfA);
    load_matrix_sync(right, b + column * kK + k, kK);
    mma_sync(sums, left, right, sums);
  }
  store_matrix_sync(c + column * kM + row, sums, kM, mem_col_major);
}

template <class Factor, class Sum, class OrderOfA>
void compare(cudaDataType factors, cudaDataType sums, cublasComputeType_t compute) {
  constexpr bool kByRows = std::is_same_v<OrderOfA, row_major>;
  Factor* a;
  Sum* c;
  cudaMallocManaged(&a, (kM + kN) * kK * sizeof(Factor));
  cudaMallocManaged(&c, 2 * kM * kN * sizeof(Sum));
  std::minstd_rand random;
  for (int i = 0; i < (kM + kN) * kK; ++i) a[i] = std::normal_distribution<float>()(random);
  const Sum one = 1, zero = 0;
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasGemmEx(handle, kByRows ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, kM, kN, kK, &one, a, factors,
               kByRows ? kK : kM, a + kM * kK, factors, kK, &zero, c + kM * kN, sums, kM, compute,
               CUBLAS_GEMM_DEFAULT);
  multiply<Factor, Sum, OrderOfA><<<dim3(kM / 16, kN / 16), 32>>>(a, kByRows ? kK : kM, a + kM * kK, c);
  cudaDeviceSynchronize();
  std::puts(float(c[0]) != 0 && std::memcmp(c, c + kM * kN, kM * kN * sizeof(Sum)) == 0 ? "same" : "different");
}

int main() {
  compare<__nv_bfloat16, float, row_major>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  compare<half, float, col_major>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  compare<half, half, row_major>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
}
"""


@pytest.mark.parametrize("numerics", ["fast", "exact"])
def test_cublas_sums_as_the_tensor_cores_do(heddle: Heddle, numerics: str) -> None:
    heddle("cc", "-O2", "-arch=sm_80", heddle.write("products.cu", SOURCE), "-lcublas", "-o", "products")
    assert heddle("run", "--numerics", numerics, "./products").stdout.split() == ["same"] * 3
