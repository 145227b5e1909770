#include <cuda_fp16.h>

#include "problem.h"

void solve(const __half* a, const __half* b, float* c, int m, int n, int k);

void test(Test& t) {
  const int m = t.size(0), n = t.size(1), k = t.size(2);
  const auto a = t.random<float>(m * k, -4, 4), b = t.random<float>(k * n, -2, 2, 0.5);
  std::vector<float> c(m * n);
  for (int row = 0; row < m; ++row) {
    for (int step = 0; step < k; ++step) {
      for (int column = 0; column < n; ++column) c[row * n + column] += a[row * k + step] * b[step * n + column];
    }
  }
  const std::vector<__half> left(a.begin(), a.end()), right(b.begin(), b.end());
  solve(t.input(left), t.input(right), t.output("c", c, 1e-5), m, n, k);
}
