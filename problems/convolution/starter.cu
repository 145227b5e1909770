// Write your kernels here.

// The pointers are to device memory.
void solve(const float* in, const float* weights, float* out, int n) {
  // Launch them here.
}
