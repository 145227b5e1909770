// Write your kernels here.

// The pointers are to device memory.
void solve(const unsigned char* bytes, int* counts, int n) {
  // Launch them here.
}
