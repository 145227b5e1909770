// One finding each of several kinds, for test_check_reports.py. It finds lines by the words in their comments.
#include <cstdio>
#include <cstdlib>
#include <cstring>

template <class T, int kExtra>
__global__ void spill(T* cells) {
  /* é <script>alert("&")</script> */ cells[threadIdx.x + kExtra] = 1;  // SPILL
}

__global__ void collide(int* cell) {
  *cell = blockIdx.x;  // COLLIDE
}

__global__ void idle() {}

__attribute__((noinline)) int* obtain(size_t count) {
  int* memory;
  cudaMalloc(&memory, count * sizeof(int));  // ALLOCATE
  return memory;
}

int main(int count, char** arguments) {
  const char* mode = count > 1 ? arguments[1] : "";
  int* cells = obtain(32);  // OBTAIN
  idle<<<2, 40>>>();        // IDLE
  if (std::strcmp(mode, "clean") == 0) return cudaFree(cells), 5;
  for (int turn = 0; turn < 3; ++turn) spill<int, 1><<<1, 32>>>(cells);
  collide<<<2, 32>>>(cells);
  cudaDeviceSynchronize();
  if (std::strcmp(mode, "abort") == 0) std::abort();
  std::puts("done");
}
