"""Kernels that only the thread tier takes."""

from harness import Heddle

PROGRAM = r"""
#include <cstdio>
// Each call has an array of its own, reads its caller's through a pointer, and meets the block at a barrier.
__device__ __noinline__ int descend(int depth, const int* above, int* row) {
  int own[4];
  for (int i = 0; i < 4; ++i) own[i] = above[(i + depth) % 4] + 1;
  row[threadIdx.x] = depth;
  __syncthreads();
  const int neighbour = row[(threadIdx.x + 33) % blockDim.x];
  __syncthreads();
  return depth == 0 ? own[0] : descend(depth - 1, own, row) + neighbour + own[depth % 4];
}
__global__ void start(int depth) {
  __shared__ int row[64];
  const int zeros[4] = {};
  const int result = descend(depth, zeros, row);
  if (threadIdx.x == 63) printf("%d\n", result);
}
__device__ __noinline__ unsigned endless(unsigned n) { return n == 1 ? n : (endless(n + 2) * 3) ^ n; }
__global__ void overflow(unsigned n) { printf("%u\n", endless(n)); }
__device__ __noinline__ int visit(int node, int* count) {
  atomicAdd(count, 1);
  return node == -1 ? 0 : visit(node + 1, count) * 3 + node;
}
__device__ int visits;
__global__ void walk() { printf("%d\n", visit(0, &visits)); }
int main(int count, char**) {
  start<<<1, 64>>>(5);
  cudaDeviceSetLimit(cudaLimitStackSize, 16384);
  start<<<1, 64>>>(200);
  if (count == 1) start<<<1, 64>>>(100000);
  if (count == 2) overflow<<<1, 1>>>(0);
  if (count == 3) cudaDeviceSetLimit(cudaLimitStackSize, 1024), walk<<<1, 32>>>();
  printf("%s\n", cudaDeviceSynchronize() == cudaSuccess ? "fits" : "overflows");
}
"""


def test_frames_are_separate_and_an_overflow_is_an_error(heddle: Heddle) -> None:
    program = heddle.compile(PROGRAM)
    expected = [str(depth * (depth + 1) + depth + 1) for depth in (5, 200)] + ["overflows"]
    assert heddle.execute(program).stdout.split() == expected
    assert heddle.execute(program, "without locals").stdout.split() == expected
    assert heddle.execute(program, "without locals", "but with waits").stdout.split() == expected
