#include "problem.h"

void solve(const int* in, int* out, int n);

void test(Test& t) {
  const auto in = t.random<int>(t.size(), -50, 60);
  std::vector<int> out = in;
  for (size_t i = 1; i < out.size(); ++i) out[i] += out[i - 1];
  solve(t.input(in), t.output("out", out), t.size());
}
