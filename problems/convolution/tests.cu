#include "problem.h"

void solve(const float* in, const float* weights, float* out, int n);

void test(Test& t) {
  const int n = t.size();
  const auto in = t.random<float>(n, -8, 8), weights = t.random<float>(33, -2, 2, 0.25);
  std::vector<float> out(n);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < 33; ++k) out[i] += i + k >= 16 && i + k - 16 < n ? weights[k] * in[i + k - 16] : 0;
  }
  solve(t.input(in), t.input(weights), t.output("out", out, 1e-5), n);
}
