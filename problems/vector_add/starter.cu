// Write your kernels here.

// The pointers are to device memory.
void solve(const float* a, const float* b, float* c, int n) {
  // Launch them here.
}
