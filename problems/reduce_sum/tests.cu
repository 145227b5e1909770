#include "problem.h"

void solve(const int* values, int* total, int n);

void test(Test& t) {
  const auto values = t.random<int>(t.size(), -100, 120);
  int total = 0;
  for (const int value : values) total += value;
  solve(t.input(values), t.output<int>("total", {total}), t.size());
}
