#include "problem.h"

void solve(const float* in, float* out, int rows, int columns);

void test(Test& t) {
  const int rows = t.size(0), columns = t.size(1);
  const auto in = t.random<float>(rows * columns, 190, 200, 0.125);
  std::vector<float> out(in.size());
  for (int first = 0; first < rows * columns; first += columns) {
    double sum = 0;
    for (int at = first; at < first + columns; ++at) sum += out[at] = std::exp(in[at] - 200);
    for (int at = first; at < first + columns; ++at) out[at] /= sum;
  }
  solve(t.input(in), t.output("out", out, 5e-6), rows, columns);
}
