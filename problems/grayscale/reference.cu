__global__ void toGrey(const uchar4* image, unsigned char* grey, int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pixels) return;
  const uchar4 pixel = image[i];
  grey[i] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) / 256;
}

void solve(const uchar4* image, unsigned char* grey, int height, int width) {
  toGrey<<<(height * width + 255) / 256, 256>>>(image, grey, height * width);
}
