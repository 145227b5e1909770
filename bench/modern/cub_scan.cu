// CUB's prefix sums.
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "cub.h"

template <class T, bool kIsInclusive>
void run(Suite& suite, const char* name) {
  const int size = suite.size(1 << 24, 5000);
  Array<T> in(size, [] { return static_cast<T>(generator() % 2); }), out(size);
  std::vector<T> expected(size);
  std::exclusive_scan(in.host.begin(), in.host.end(), expected.begin(), T{});
  if (kIsInclusive) std::inclusive_scan(in.host.begin(), in.host.end(), expected.begin());
  suite.compareWithCopy(2 * in.bytes());
  const auto launch = withScratch([&](void* scratch, size_t& bytes) {
    if constexpr (kIsInclusive) {
      cub::DeviceScan::InclusiveSum(scratch, bytes, in.device, out.device, size);
    } else {
      cub::DeviceScan::ExclusiveSum(scratch, bytes, in.device, out.device, size);
    }
  });
  suite.run(name, launch, [&] { return out.take() == expected; });
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  run<int, false>(suite, "integers");
  run<float, true>(suite, "floats*");
}
