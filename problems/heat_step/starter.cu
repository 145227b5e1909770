// Write your kernels here.

// The pointers are to device memory.
void solve(const float* in, float* out, int rows, int columns) {
  // Launch them here.
}
