// Write your kernels here.

// The pointers are to device memory.
void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  // Launch them here.
}
