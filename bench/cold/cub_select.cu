// CUB's selection of the even numbers.
#include <cub/device/device_select.cuh>

#include "../modern/cub.h"

struct IsEven {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 0; }
};

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const int size = suite.size(1 << 22, 5000);
  Array<int> in(size, [] { return static_cast<int>(generator()); }), out(size), kept(1);
  std::vector<int> expected;
  std::copy_if(in.host.begin(), in.host.end(), std::back_inserter(expected), IsEven());
  suite.compareWithCopy(2 * in.bytes());
  const auto launch = withScratch([&](void* scratch, size_t& bytes) {
    cub::DeviceSelect::If(scratch, bytes, in.device, out.device, kept.device, size, IsEven());
  });
  suite.run("even", launch, [&] { return std::equal(expected.begin(), expected.end(), out.take().begin()); });
}
