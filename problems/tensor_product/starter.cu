#include <cuda_fp16.h>

// Write your kernels here.

// The pointers are to device memory.
void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
  // Launch them here.
}
