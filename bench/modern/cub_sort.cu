// CUB's radix sort, against std::sort.
#include <cub/device/device_radix_sort.cuh>

#include "cub.h"

template <class T>
void run(Suite& suite, const char* name) {
  const int size = suite.size(1 << 21, 10000);
  Array<T> in(size, [] { return static_cast<T>(generator() * 2654435761U % (1ULL << 32)); }), out(size);
  std::vector<T> sorted;
  suite.reference = [&] {
    sorted = in.host;
    std::sort(sorted.begin(), sorted.end());
  };
  suite.reference();
  const auto launch = withScratch([&](void* scratch, size_t& bytes) {
    cub::DeviceRadixSort::SortKeys(scratch, bytes, in.device, out.device, size);
  });
  suite.run(name, launch, [&] { return out.take() == sorted; });
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  run<unsigned>(suite, "integers");
  run<float>(suite, "floats*");
}
