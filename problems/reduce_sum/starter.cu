// Write your kernels here.

// The pointers are to device memory.
void solve(const int* values, int* total, int n) {
  // Launch them here.
}
