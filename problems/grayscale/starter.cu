// Write your kernels here.

// The pointers are to device memory.
void solve(const uchar4* image, unsigned char* grey, int height, int width) {
  // Launch them here.
}
