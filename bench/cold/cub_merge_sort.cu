// CUB's merge sort.
#include <cub/device/device_merge_sort.cuh>

#include "../modern/cub.h"

struct IsLess {
  __device__ bool operator()(int left, int right) const { return left < right; }
};

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const int size = suite.size(1 << 20, 10000);
  Array<int> in(size, [] { return static_cast<int>(generator()); }), out(size);
  std::vector<int> sorted;
  suite.reference = [&] {
    sorted = in.host;
    std::sort(sorted.begin(), sorted.end());
  };
  suite.reference();
  const auto launch = withScratch([&](void* scratch, size_t& bytes) {
    cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, in.device, out.device, size, IsLess());
  });
  suite.run("integers", launch, [&] { return out.take() == sorted; });
}
