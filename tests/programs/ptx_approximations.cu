// The .approx instructions stay within PTX's error bounds, and are exact where its tables fix a result.
#include <cfloat>

#include "check.h"

enum Function { Ex2, Ex2Ftz, Lg2, Lg2Ftz, Sin, Cos, Tanh, Rsqrt, FunctionCount };

struct Results {
  float of[FunctionCount];
};

__global__ void evaluate(const float* inputs, Results* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
#define RUN(function, name) asm(name ".f32 %0, %1;" : "=f"(results[i].of[function]) : "f"(inputs[i]))
  RUN(Ex2, "ex2.approx");
  RUN(Ex2Ftz, "ex2.approx.ftz");
  RUN(Lg2, "lg2.approx");
  RUN(Lg2Ftz, "lg2.approx.ftz");
  RUN(Sin, "sin.approx");
  RUN(Cos, "cos.approx");
  RUN(Tanh, "tanh.approx");
  RUN(Rsqrt, "rsqrt.approx");
}

double ulpOf(double value) { return std::fmax(std::ldexp(1.0, std::ilogb(value) - 23), 0x1p-149); }

void checkBounds(double x, const float* of) {
  if (x < 128) CHECK_NEAR(of[Ex2], std::exp2(x), 2.5 * ulpOf(std::exp2(x) + DBL_MIN));
  CHECK_EQ(of[Ex2Ftz], x < -126 ? 0 : of[Ex2]);
  CHECK_NEAR(of[Tanh], std::tanh(x), std::fabs(std::tanh(x)) * 0x1p-11);
  if (std::fabs(x) <= M_PI) {
    CHECK_NEAR(of[Sin], std::sin(x), std::exp2(-20.5));
    CHECK_NEAR(of[Cos], std::cos(x), std::exp2(-20.5));
  }
  if (x <= 0) return;
  CHECK_NEAR(of[Lg2], std::log2(x), 0x1p-22 * std::fmax(1, std::fabs(std::log2(x))));
  CHECK_EQ(of[Lg2Ftz], x < FLT_MIN ? -INFINITY : of[Lg2]);
  CHECK_NEAR(of[Rsqrt], 1 / std::sqrt(x), 2 * ulpOf(1 / std::sqrt(x)));
}

int main() {
  constexpr int kCount = 8192;
  const float specials[] = {0, INFINITY, -INFINITY, NAN, -1, 8};
  Managed<float> inputs(kCount);
  Managed<Results> results(kCount);
  for (int i = 0; i < kCount; ++i) {
    const double t = (i + 0.37) / kCount;
    const double sweeps[] = {12.5 * t - 6.25, 290 * t - 160, std::exp2(276 * t - 148.5), 0.5 + 1.5 * t};
    inputs[i] = i < 6 ? specials[i] : sweeps[i % 4];
  }
  evaluate<<<kCount / 256, 256>>>(inputs, results);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 4; i < kCount; ++i) checkBounds(inputs[i], results[i].of);

  const float expected[][FunctionCount] = {{1, 1, -INFINITY, -INFINITY, 0, 1, 0, INFINITY},
                                           {INFINITY, INFINITY, INFINITY, INFINITY, NAN, NAN, 1, 0},
                                           {0, 0, NAN, NAN, NAN, NAN, -1, NAN},
                                           {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
  for (int i = 0; i < 4; ++i) {
    for (int function = 0; function < FunctionCount; ++function) {
      if (std::isnan(expected[i][function])) {
        CHECK(std::isnan(results[i].of[function]));
      } else {
        CHECK_EQ(results[i].of[function], expected[i][function]);
      }
    }
  }
  CHECK_EQ(results[5].of[Ex2], 256);
  CHECK_EQ(results[5].of[Lg2], 3);
  return finish();
}
