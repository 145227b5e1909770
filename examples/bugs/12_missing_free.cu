// leak: each frame allocates a buffer and forgets it, so a long run fills the GPU.
// Fix: call cudaFree at the end of drawFrame, or allocate once before the loop.
#include <cstdio>

void drawFrame(int shade) {
  unsigned char* pixels;
  cudaMalloc(&pixels, 640 * 480);  // BUG
  cudaMemset(pixels, shade, 640 * 480);
}

int main() {
  for (int frame = 0; frame < 10; ++frame) drawFrame(frame);
  std::printf("10 frames\n");
}
