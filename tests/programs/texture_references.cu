// Textures as books from before CUDA 12 have them.
#include "check.h"

texture<float> line;
static texture<uchar2, cudaTextureType2D, cudaReadModeNormalizedFloat> picture;

__global__ void readLine(float* out) { out[threadIdx.x] = tex1Dfetch(line, threadIdx.x); }
__global__ void readPicture(float* out) { *out = tex2D(picture, 1.5f, 0.25f).y; }

int main() {
  Managed<float> first = {1, 2}, second = {3, 4}, out(4);
  CHECK_OK(cudaBindTexture(nullptr, line, first, 2 * sizeof(float)));
  readLine<<<1, 2>>>(out);
  CHECK_OK(cudaBindTexture(nullptr, line, second));
  readLine<<<1, 2>>>(out + 2);
  CHECK_OK(cudaUnbindTexture(line));
  CHECK(out[1] == 2 && out[3] == 4);

  const uchar2 texels[] = {{0, 0}, {0, 255}, {9, 9}, {9, 9}};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
  cudaArray_t array;
  CHECK_OK(cudaMallocArray(&array, &format, 2, 2));
  CHECK_OK(cudaMemcpyToArray(array, 0, 0, texels, sizeof texels, cudaMemcpyHostToDevice));
  picture.normalized = true;
  picture.filterMode = cudaFilterModeLinear;
  picture.addressMode[0] = cudaAddressModeWrap;
  CHECK_OK(cudaBindTextureToArray(picture, array, format));
  readPicture<<<1, 1>>>(out);
  CHECK_OK(cudaUnbindTexture(&picture));
  CHECK_EQ(out[0], 32768 / 65535.F);  // The filter keeps 16 bits.
  CHECK_OK(cudaFreeArray(array));
  return finish();
}
