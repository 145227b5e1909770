#include "problem.h"

void solve(const unsigned char* bytes, int* counts, int n);

void test(Test& t) {
  const auto bytes = t.random<unsigned char>(t.size(), 0, 255);
  std::vector<int> counts(256);
  for (const unsigned char byte : bytes) ++counts[byte];
  solve(t.input(bytes), t.output("counts", counts), t.size());
}
