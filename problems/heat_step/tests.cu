#include "problem.h"

void solve(const float* in, float* out, int rows, int columns);

void test(Test& t) {
  const int rows = t.size(0), columns = t.size(1);
  const auto in = t.random<float>(rows * columns, 0, 100);
  std::vector<float> out = in;
  for (int row = 1; row < rows - 1; ++row) {
    for (int at = row * columns + 1; at < (row + 1) * columns - 1; ++at)
      out[at] = (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]) / 4;
  }
  solve(t.input(in), t.output("out", out, 1e-6), rows, columns);
}
