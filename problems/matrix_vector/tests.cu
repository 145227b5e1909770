#include "problem.h"

void solve(const float* a, const float* x, float* y, int rows, int columns);

void test(Test& t) {
  const int rows = t.size(0), columns = t.size(1);
  const auto a = t.random<float>(rows * columns, -4, 4), x = t.random<float>(columns, -2, 2, 0.5);
  std::vector<float> y(rows);
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < columns; ++k) y[row] += a[row * columns + k] * x[k];
  }
  solve(t.input(a), t.input(x), t.output("y", y, 1e-5), rows, columns);
}
