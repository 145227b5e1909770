// half, bfloat16 and the smaller formats. The device's instructions and the host's software check each other, and
// known values anchor both.
#include <cuda_fp4.h>

#include <random>

#include "check.h"

constexpr int kCases = 8192;
constexpr int kResults = 24;

struct Operands {
  unsigned short a, b, c;
  float real;
  long long whole;
};

template <class One>
__host__ __device__ unsigned bits(One value) {
  return __hisnan(value) ? 0x7FFF : __heddle::bitsOf(value);
}

template <class One, class Two>
__host__ __device__ void calculate(const Operands& in, unsigned* out) {
  const One a = __heddle::bitCast<One>(in.a), b = __heddle::bitCast<One>(in.b), c = __heddle::bitCast<One>(in.c);
  const Two pair = __hfma2(Two(a, b), Two(b, c), Two(c, a));
  for (One value : {__hadd_rn(a, b), a - b, __hmul_rn(a, b), a / b, __hfma(a, b, c), __hadd_sat(a, c), __hmax(a, b),
                    __hmin_nan(a, b), pair.x, pair.y, One(in.real), One(in.whole), One(static_cast<int>(in.whole))}) {
    *out++ = bits(value);
  }
  *out++ = static_cast<int>(a);
  *out++ = __hltu2_mask(Two(a, b), Two(b, c));
}

__host__ __device__ void calculateAll(const Operands& in, unsigned* out) {
  calculate<half, half2>(in, out);
  calculate<nv_bfloat16, nv_bfloat162>(in, out += kResults);
  out[15] = bits(__float2half_rz(in.real));
  out[16] = bits(__float2half_ru(in.real));
  out[17] = bits(__float2half_rd(in.real));
  out[18] = __nv_fp8x2_e4m3(float2{in.real, -in.real}).__x;
}

__global__ void calculateOnDevice(const Operands* in, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  calculateAll(in[i], out + i * 2 * kResults);
}

void checkDeviceAgainstHost() {
  Managed<Operands> in(kCases);
  Managed<unsigned> out(kCases * 2 * kResults);
  std::mt19937_64 random(1);
  const auto half = [&] { return static_cast<unsigned short>(random()); };
  for (Operands& operands : in) {
    operands = {half(), half(), half(), std::ldexp(static_cast<short>(half()) * 1.0F, half() % 50 - 42),
                static_cast<long long>(random()) >> half() % 64};
  }
  calculateOnDevice<<<kCases / 128, 128>>>(in, out);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < kCases; ++i) {
    unsigned expected[2 * kResults] = {};
    calculateAll(in[i], expected);
    for (int k = 0; k < 2 * kResults; ++k) {
      if (!CHECK(out[i * 2 * kResults + k] == expected[k]) && failures < 9) printf("case %d, result %d\n", i, k);
    }
  }
}

template <class Tiny>
void checkRoundTrips(int codes, float largest) {
  for (int code = 0; code < codes; ++code) {
    Tiny tiny;
    tiny.__x = code;
    if (std::isfinite(static_cast<float>(tiny))) CHECK_EQ(Tiny(static_cast<float>(tiny)).__x, code);
  }
  CHECK_EQ(static_cast<float>(Tiny(1e300)), largest);
}

int main() {
  checkDeviceAgainstHost();
  CHECK_EQ(bits(half(65519.9)), 0x7BFF);
  CHECK_EQ(bits(half(65520)), 0x7C00);
  CHECK_EQ(bits(half(0x1p-25)), 0);
  CHECK_EQ(bits(half(0x1.0000000001p-25)), 1);
  CHECK_EQ(bits(__float2bfloat16_rd(-1.001F)), 0xBF81);
  CHECK_EQ(bits(nv_bfloat16((1LL << 62) + (1LL << 54) + 1)), 0x5E81);
  CHECK_EQ(__half2ushort_rn(half(-3)), 0);
  CHECK_EQ(__nv_cvt_float_to_fp8(465, __NV_NOSAT, __NV_E4M3), 0x7F);
  CHECK_EQ(__nv_cvt_float2_to_fp4x2({1.9F, -6}, __NV_E2M1, cudaRoundZero), 0xF3);
  checkRoundTrips<__nv_fp8_e4m3>(256, 448);
  checkRoundTrips<__nv_fp8_e5m2>(256, 57344);
  checkRoundTrips<__nv_fp8_e8m0>(256, 0x1p127F);
  checkRoundTrips<__nv_fp6_e2m3>(64, 7.5F);
  checkRoundTrips<__nv_fp6_e3m2>(64, 28);
  checkRoundTrips<__nv_fp4_e2m1>(16, 6);
  return finish();
}
