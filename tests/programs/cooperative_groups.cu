// Every kind of group against what its ranks predict, with the copies and barriers that go with groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include "device_check.h"

namespace cg = cooperative_groups;

struct Span {
  double first;
  char last;
};

template <class Group>
__device__ void checkCollectives(const Group& group) {
  const int rank = group.thread_rank();
  const int size = group.size();
  DEVICE_CHECK(group.shfl(rank * 3, size - 1) == (size - 1) * 3);
  DEVICE_CHECK(cg::reduce(group, rank, cg::plus<int>()) == size * (size - 1) / 2);
  DEVICE_CHECK(cg::reduce(group, 1.5F - rank, cg::less<float>()) == 2.5F - size);
  DEVICE_CHECK(cg::exclusive_scan(group, rank) == rank * (rank - 1) / 2);
  const Span span = cg::inclusive_scan(group, Span{rank + 0.5, char(rank)},
                                       [](Span own, Span earlier) { return Span{earlier.first, own.last}; });
  DEVICE_CHECK(span.first == 0.5 && span.last == char(rank));
  DEVICE_CHECK(group.any(rank == size - 1) && group.all(rank < size) && !group.all(rank != 0));
  DEVICE_CHECK(cg::invoke_one_broadcast(group, [=] { return rank + 7; }) == 7);
}

__device__ __noinline__ void checkAsAnyGroup(cg::thread_group group, unsigned rank, unsigned size) {
  group.sync();
  DEVICE_CHECK(group.thread_rank() == rank && group.size() == size);
}

__global__ void tilesOfWarps() {
  const cg::thread_block block = cg::this_thread_block();
  const unsigned rank = block.thread_rank();
  const auto wide = cg::tiled_partition<128>(block);
  const cg::thread_block_tile<64> half = cg::tiled_partition<64>(wide);
  checkCollectives(half);
  DEVICE_CHECK(cg::reduce(wide, 1, cg::plus<int>()) == 128 && half.meta_group_rank() == rank / 64 % 2);
  checkAsAnyGroup(half, rank % 64, 64);
}

__global__ void tilesOfLanes() {
  const cg::thread_block block = cg::this_thread_block();
  const unsigned rank = block.thread_rank();
  const auto warp = cg::tiled_partition<32>(block);
  checkCollectives(warp);
  checkCollectives(cg::tiled_partition<4>(warp));
  checkCollectives(cg::this_thread());
  DEVICE_CHECK(warp.meta_group_size() == 8);
  checkAsAnyGroup(block, rank, 256);
  checkAsAnyGroup(cg::tiled_partition(block, 8), rank % 8, 8);
}

__global__ void partitions() {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const unsigned rank = warp.thread_rank();
  const cg::coalesced_group third = cg::labeled_partition(warp, rank % 3);
  checkCollectives(third);
  DEVICE_CHECK(third.meta_group_rank() == rank % 3 && third.ballot(third.thread_rank() % 2) == (0x2AAU));
  const cg::coalesced_group four = cg::tiled_partition(third, 4);
  DEVICE_CHECK(four.thread_rank() == third.thread_rank() % 4 &&
               four.size() == min(4, third.size() - third.thread_rank() / 4 * 4));
}

__global__ void copies(const char* from) {
  __shared__ __align__(16) char staged[1000];
  __shared__ __mbarrier_t barrier;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) __mbarrier_init(&barrier, blockDim.x);
  for (int offset : {0, 4, 5}) {
    cg::memcpy_async(block, staged, from + offset, 903);
    cg::wait(block);
    for (int i = threadIdx.x; i < 903; i += blockDim.x) DEVICE_CHECK(staged[902 - i] == from[offset + 902 - i]);
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
  }
}

__global__ void rounds(unsigned* counter) {
  const cg::grid_group grid = cg::this_grid();
  for (unsigned round = 1; round <= 3; ++round) {
    atomicAdd(counter, 1);
    grid.sync();
    DEVICE_CHECK(*counter == round * grid.size());
    checkAsAnyGroup(grid, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
  }
}

__global__ void plainLaunch() { DEVICE_CHECK(!cg::this_grid().is_valid()); }

int main() {
  Managed<char> bytes(1000);
  for (int i = 0; i < 1000; ++i) bytes[i] = static_cast<char>(i * 7);
  Managed<unsigned> counter(1);
  unsigned* argument = counter;
  void* arguments[] = {&argument};
  tilesOfWarps<<<2, dim3(16, 16)>>>();
  tilesOfLanes<<<2, dim3(16, 16)>>>();
  partitions<<<1, 64>>>();
  copies<<<1, 96>>>(bytes);
  plainLaunch<<<1, 1>>>();
  CHECK_OK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rounds), 5, 48, arguments));
  return finishDevice();
}
