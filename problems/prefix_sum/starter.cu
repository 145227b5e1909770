// Write your kernels here.

// The pointers are to device memory.
void solve(const int* in, int* out, int n) {
  // Launch them here.
}
