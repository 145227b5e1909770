// The PTX that compute_120 adds to ordinary code. The values follow from the formats' definitions.
// link: -arch=compute_120
#include "device_check.h"

#define TO_PAIR(type, rounding, high, low)                                            \
  [](float a, float b) {                                                              \
    unsigned short bits;                                                              \
    asm("cvt." rounding "." type "x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(a), "f"(b)); \
    return bits;                                                                      \
  }(high, low)

#define FROM_PAIR(wide, type, code)                                       \
  [](unsigned short bits) {                                               \
    unsigned pair;                                                        \
    asm("cvt.rn." wide "x2." type "x2 %0, %1;" : "=r"(pair) : "h"(bits)); \
    return pair;                                                          \
  }(code)

__device__ unsigned throughFourBits(float high, float low, unsigned* halves) {
  unsigned code;
  asm("{ .reg .b8 pair; cvt.rn.satfinite.e2m1x2.f32 pair, %2, %3; cvt.rn.f16x2.e2m1x2 %1, pair; cvt.u32.u8 %0, pair; }"
      : "=r"(code), "=r"(*halves)
      : "f"(high), "f"(low));
  return code;
}

__global__ void convert(float one) {
  unsigned halves = 0;
  DEVICE_CHECK(throughFourBits(5 * one, -0.75f * one, &halves) == 0x6a && halves == 0x4400bc00);
  DEVICE_CHECK(throughFourBits(-100 * one, 0.3f * one, &halves) == 0xf1 && halves == 0xc6003800);
  DEVICE_CHECK(throughFourBits(NAN * one, 0.25f * one, &halves) == 0x70);
  DEVICE_CHECK(TO_PAIR("e2m3", "rn.satfinite", -9 * one, 0.125f * one) == 0x3f01);
  DEVICE_CHECK(TO_PAIR("e3m2", "rn.satfinite.relu", -one, 26 * one) == 0x001e);
  DEVICE_CHECK(FROM_PAIR("f16", "e2m3", 0x3f01) == 0xc7803000);
  DEVICE_CHECK(FROM_PAIR("f16", "e3m2", 0x011f) == 0x2c004f00);
  DEVICE_CHECK(TO_PAIR("ue8m0", "rz", 3 * one, 0 * one) == 0x8000);
  DEVICE_CHECK(TO_PAIR("ue8m0", "rp.satfinite", 3 * one, INFINITY * one) == 0x81fe);
  DEVICE_CHECK(FROM_PAIR("bf16", "ue8m0", 0x8000) == 0x40000040);
}

__global__ void compute(float one, unsigned short halfOfThree) {
  float x, y;
  asm("{ .reg .b64 a, b; mov.b64 a, {%2, %3}; mov.b64 b, {%3, %3}; fma.rn.ftz.f32x2 a, a, b, a; add.f32x2 a, a, b;"
      "mov.b64 {%0, %1}, a; }"
      : "=f"(x), "=f"(y)
      : "f"(2 * one), "f"(3 * one));
  DEVICE_CHECK(x == 11 && y == 15);
  asm("fma.rn.f32.f16 %0, %2, %2, %3; sub.f32.f16 %1, %2, %3;"
      : "=f"(x), "=f"(y)
      : "h"(halfOfThree), "f"(0x1p-20f * one));
  DEVICE_CHECK(x == 9 + 0x1p-20f && y == 3 - 0x1p-20f);
  asm("max.abs.f32 %0, %1, %2, %3;" : "=f"(x) : "f"(one), "f"(-4 * one), "f"(2 * one));
  DEVICE_CHECK(x == 4);

  __shared__ __align__(8) int words[10];
  for (int& word : words) word = 7;
  asm volatile("st.bulk.weak.shared::cta [%0], 32, 0;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(words)))
               : "memory");
  DEVICE_CHECK(words[0] == 0 && words[7] == 0 && words[8] == 7);
}

int main() {
  convert<<<1, 32>>>(1);
  compute<<<1, 1>>>(1, 0x4200);
  return finishDevice();
}
