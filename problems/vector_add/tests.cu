#include "problem.h"

void solve(const float* a, const float* b, float* c, int n);

void test(Test& t) {
  const int n = t.size();
  const auto a = t.random<float>(n, -100, 100), b = t.random<float>(n, -100, 100);
  std::vector<float> c(n);
  for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
  solve(t.input(a), t.input(b), t.output("c", c), n);
}
