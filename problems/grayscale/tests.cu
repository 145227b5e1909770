#include "problem.h"

void solve(const uchar4* image, unsigned char* grey, int height, int width);

void test(Test& t) {
  const int height = t.size(0), width = t.size(1);
  const auto bytes = t.random<unsigned char>(4 * height * width, 0, 255);
  std::vector<unsigned char> grey(height * width);
  for (int i = 0; i < height * width; ++i)
    grey[i] = (77 * bytes[4 * i] + 150 * bytes[4 * i + 1] + 29 * bytes[4 * i + 2]) / 256;
  solve(reinterpret_cast<const uchar4*>(t.input(bytes)), t.output("grey", grey), height, width);
}
