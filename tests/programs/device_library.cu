// Intrinsics, overloads, surfaces, warp matrices and the device runtime, on values whose results are known.
// link: -arch=sm_90 -rdc=true
#include <math_constants.h>
#include <mma.h>

#include <complex>
#include <memory>

#include "device_check.h"

namespace wmma = nvcuda::wmma;

/// `one` hides the operands from the optimiser.
__global__ void intrinsics(unsigned one) {
  const unsigned a = 0x807F01FFU * one, b = 0xFF010280U * one;
  DEVICE_CHECK(__vadd4(a, b) == 0x7F80037F && __vaddss4(a, b) == 0x807F0380 && __vaddus4(a, b) == 0xFF8003FF);
  DEVICE_CHECK(__vcmpgts4(a, b) == 0x00FF00FF && __vsetltu2(a, b) == 0x00010001 && __vsadu4(a, b) == 381);
  DEVICE_CHECK(__vabsss4(a) == 0x7F7F0101 && __vavgs4(a, b) == 0xBF4002BF);
  DEVICE_CHECK(__viaddmax_s32_relu(one, -5, -2) == 0 && __vimin3_u16x2(a, b, 0xFFFF0001) == 0x807F0001);
  DEVICE_CHECK(__ffs(0 * one) == 0 && __clz(0 * one) == 32 && __byte_perm(a, b, 0x7410) == 0xFF8001FF);

  const float unit = one;
  DEVICE_CHECK(__fadd_ru(unit, 1e-30F) > 1 && __fsub_rd(unit, 1e-30F) < 1 && __float2int_rd(-unit / 2) == -1);
  DEVICE_CHECK(fabsf(__expf(unit) - 2.7182818F) < 1e-6F && fabsf(__tanhf(unit / 64) - 0.01562373F) < 1e-6F);
  DEVICE_CHECK(sinpif(unit / 2) == 1 && acosf(-unit) == CUDART_PI_F && isnan(unit * CUDART_NAN_F));
  DEVICE_CHECK(norm3df(2 * unit, 3, 6) == 7 && tgamma(unit * 11.0) == 3628800 && pow(unit * 3, 4) == 81);
  static_assert(std::is_same<decltype(exp(unit) + std::sqrt(unit) + abs(unit) + min(unit, unit)), float>::value, "");
  const std::complex<float> z(3 * unit, 4);
  DEVICE_CHECK(std::abs(z) == 5 && z * z / z == z);
}

__global__ void surfaces(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite(make_ushort2(x, y), surface, 4 * x, y);
  DEVICE_CHECK(surf2Dread<unsigned>(surface, 4 * x, y) == (y << 16 | x));
  DEVICE_CHECK(surf2Dread<unsigned>(surface, 4 * x, y + 8, cudaBoundaryModeZero) == 0);
}

__global__ void textures(cudaTextureObject_t texture) {
  const ushort2 texel = tex2D<ushort2>(texture, threadIdx.x + 0.5F, 99);
  DEVICE_CHECK(texel.x == threadIdx.x && texel.y == 7);
  const ushort4 rows = tex2Dgather<ushort4>(texture, 2, 3, 1);
  DEVICE_CHECK(rows.x == 3 && rows.y == 3 && rows.z == 2 && rows.w == 2);
}

void checkSurfacesAndTextures() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<ushort2>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  CHECK_OK(
      cudaMallocArray(&resource.res.array.array, &format, 8, 8, cudaArraySurfaceLoadStore | cudaArrayTextureGather));
  const cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaSurfaceObject_t surface;
  cudaTextureObject_t texture;
  CHECK_OK(cudaCreateSurfaceObject(&surface, &resource));
  CHECK_OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  surfaces<<<1, dim3(8, 8)>>>(surface);
  textures<<<1, 8>>>(texture);
}

template <int Size, int K, class Input, class Sum>
__global__ void constantProduct(int expected) {
  wmma::fragment<wmma::matrix_a, Size, Size, K, Input, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, Size, Size, K, Input, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, Size, Size, K, Sum> sum;
  __shared__ __align__(32) Sum stored[Size * Size];
  wmma::fill_fragment(a, 2);
  wmma::fill_fragment(b, 3);
  wmma::fill_fragment(sum, 1);
  wmma::mma_sync(sum, a, b, sum, true);
  wmma::store_matrix_sync(stored, sum, Size, wmma::mem_row_major);
  __syncwarp();
  DEVICE_CHECK(stored[threadIdx.x * 2] == expected);
}

__global__ void deviceRuntime(int* words) {
  DEVICE_CHECK(cudaMemsetAsync(words, 1, 400 * sizeof(int)) == cudaSuccess);
  DEVICE_CHECK(cudaMemcpyAsync(words + 400, words, 399 * sizeof(int), cudaMemcpyDeviceToDevice) == cudaSuccess);
  DEVICE_CHECK(cudaGetErrorString(cudaGetLastError())[0] == 'n');
}

int main() {
  intrinsics<<<1, 1>>>(1);
  checkSurfacesAndTextures();
  constantProduct<16, 8, wmma::precision::tf32, float><<<1, 32>>>(49);
  constantProduct<8, 4, double, double><<<1, 32>>>(25);
  constantProduct<16, 16, unsigned char, int><<<1, 32>>>(97);
  constantProduct<8, 32, wmma::experimental::precision::s4, int><<<1, 32>>>(193);

  // The device's overloads must not make the host's functions ambiguous as values.
  int* words = nullptr;
  CHECK_OK(cudaMallocManaged(&words, 800 * sizeof(int)));
  const std::unique_ptr<int, decltype(&cudaFree)> owner(words, cudaFree);
  words[799] = 0;
  deviceRuntime<<<1, 1>>>(words);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK(words[798] == 0x01010101 && words[799] == 0);
  return finishDevice();
}
