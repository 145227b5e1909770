// Write your kernels here.

// The pointers are to device memory.
void solve(const float* a, const float* x, float* y, int rows, int columns) {
  // Launch them here.
}
