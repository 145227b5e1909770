#include "problem.h"

void solve(const float* in, float* out, int rows, int columns);

void test(Test& t) {
  const int rows = t.size(0), columns = t.size(1);
  const auto in = t.random<float>(rows * columns, 0, 1e6);
  std::vector<float> out(in.size());
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) out[column * rows + row] = in[row * columns + column];
  }
  solve(t.input(in), t.output("out", out), rows, columns);
}
