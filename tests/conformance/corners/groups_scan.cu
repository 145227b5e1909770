// Cooperative groups: the order of operands in scans and reductions, and partitions
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "probe.h"

namespace cg = cooperative_groups;
struct First {
  __device__ int operator()(int a, int) const { return a; }
};
__global__ void k(int* o) {
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  auto wide = cg::tiled_partition<64>(block);
  int t = threadIdx.x, v = t + 1;
  o[t] = cg::inclusive_scan(tile, v, First{});
  o[64 + t] = cg::exclusive_scan(tile, v, First{});
  o[128 + t] = cg::reduce(tile, v, First{});
  o[192 + t] = cg::inclusive_scan(wide, v, First{});
  o[256 + t] = cg::exclusive_scan(wide, v, cg::less<int>());
  o[320 + t] = cg::exclusive_scan(tile, v, cg::less<int>());
  auto odd = cg::binary_partition(cg::tiled_partition<32>(block), t % 3 == 0);
  o[384 + t] = cg::reduce(odd, v, First{});
  o[448 + t] = odd.shfl_up(v, 2) * 100 + odd.shfl_down(v, 9);
  auto part = cg::tiled_partition(odd, 4);
  o[512 + t] = part.size() * 100 + part.meta_group_rank() * 10 + part.meta_group_size();
  auto label = cg::labeled_partition(tile, t % 2 == 0);
  o[576 + t] = label.meta_group_rank() * 10 + label.meta_group_size();
  o[640 + t] = cg::this_thread().meta_group_rank() * 100 + cg::this_thread().meta_group_size();
}
int main() {
  int* o = managed<int>(704);
  k<<<1, 64>>>(o);
  SHOW(cudaDeviceSynchronize());
  const char* names[] = {"inclusive, first",        "exclusive, first",     "reduce, first",
                         "wide inclusive, first",   "wide exclusive, less", "exclusive, less",
                         "coalesced reduce, first", "coalesced shuffles",   "tiles of a coalesced group",
                         "labeled by bool",         "this_thread"};
  for (int row = 0; row < 11; ++row) {
    printf("%s:", names[row]);
    for (int t : {0, 1, 2, 3, 7, 30, 31, 32, 33, 63}) printf(" %d", o[row * 64 + t]);
    printf("\n");
  }
}
