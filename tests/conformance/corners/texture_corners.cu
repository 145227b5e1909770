// Textures and surfaces: borders, missing channels, filtering of integers, cube seams, alignment and refusals
#include "probe.h"

template <class T>
cudaArray_t array2(int w, int h, const T* data, unsigned flags = 0) {
  cudaChannelFormatDesc c = cudaCreateChannelDesc<T>();
  cudaArray_t a;
  cudaMallocArray(&a, &c, w, h, flags);
  cudaMemcpy2DToArray(a, 0, 0, data, w * sizeof(T), w * sizeof(T), h, cudaMemcpyHostToDevice);
  return a;
}
cudaResourceDesc over(cudaArray_t a) {
  cudaResourceDesc r = {};
  r.resType = cudaResourceTypeArray;
  r.res.array.array = a;
  return r;
}
cudaTextureObject_t make(cudaResourceDesc r, cudaTextureDesc t) {
  cudaTextureObject_t o = 0;
  cudaError_t e = cudaCreateTextureObject(&o, &r, &t, nullptr);
  if (e) printf("create: %s\n", cudaGetErrorName(e));
  return o;
}
template <class T>
__global__ void at(cudaTextureObject_t t, float x, float y, T* o) {
  *o = tex2D<T>(t, x, y);
}
__global__ void cube(cudaTextureObject_t t, float* o) { *o = texCubemap<float>(t, 1, 0, 0.9f); }
__global__ void fetch(cudaTextureObject_t t, int i, float* o) { *o = tex1Dfetch<float>(t, i); }
template <class T>
void show(const char* what, cudaTextureObject_t t, float x, float y) {
  if (!t) return;
  T* o = managed<T>(1);
  at<<<1, 1>>>(t, x, y, o);
  cudaDeviceSynchronize();
  printf("%s:", what);
  for (size_t i = 0; i < sizeof(T) / 4; ++i) printf(" %08x", ((unsigned*)o)[i]);
  printf("\n");
}
int main() {
  float f[] = {1, 2, 3, 4};
  int n[] = {1, 2, 3, 4};
  unsigned char u[] = {0, 255, 10, 77};
  signed char sc[] = {-128, 127, -127, 5};
  float odd[] = {0x1p-140f, NAN, INFINITY, 1};
  cudaTextureDesc t = {};
  t.addressMode[0] = t.addressMode[1] = cudaAddressModeBorder;
  t.borderColor[0] = 2.5f;
  t.borderColor[1] = 6;
  t.borderColor[3] = 9;
  show<float4>("one channel read as four", make(over(array2(2, 2, f)), t), 0.5f, 0.5f);
  show<float4>("its border", make(over(array2(2, 2, f)), t), -5, 0.5f);
  show<int4>("integers read as four", make(over(array2(2, 2, n)), t), 0.5f, 0.5f);
  show<int>("border of ints", make(over(array2(2, 2, n)), t), -5, 0.5f);
  show<unsigned>("border of bytes", make(over(array2(2, 2, u)), t), -5, 0.5f);
  t.readMode = cudaReadModeNormalizedFloat;
  show<float>("border of normalised bytes", make(over(array2(2, 2, u)), t), -5, 0.5f);
  show<float>("-128 normalised", make(over(array2(2, 2, sc)), t), 0.5f, 0.5f);
  t = {};
  t.readMode = cudaReadModeNormalizedFloat;
  t.filterMode = cudaFilterModeLinear;
  show<float>("bytes, filtered", make(over(array2(2, 2, u)), t), 0.8f, 1.1f);
  t.sRGB = 1;
  t.filterMode = cudaFilterModePoint;
  show<float>("sRGB of 77", make(over(array2(2, 2, u)), t), 1.5f, 1.5f);
  t = {};
  show<float>("subnormal, point", make(over(array2(2, 2, odd)), t), 0.5f, 0.5f);
  show<float>("wrap, unnormalised", make(over(array2(2, 2, f)), t), 2.5f, 0.5f);
  show<float>("NaN coordinate", make(over(array2(2, 2, f)), t), NAN, 1.5f);
  t.filterMode = cudaFilterModeLinear;
  show<float>("subnormal, linear at the centre", make(over(array2(2, 2, odd)), t), 0.5f, 0.5f);
  show<float>("floats, filtered", make(over(array2(2, 2, f)), t), 0.8f, 1.1f);
  t.readMode = cudaReadModeNormalizedFloat;
  show<float>("floats with the normalised read mode", make(over(array2(2, 2, f)), t), 0.5f, 0.5f);
  cudaChannelFormatDesc c = cudaCreateChannelDesc<float>();
  cudaArray_t faces;
  cudaMalloc3DArray(&faces, &c, make_cudaExtent(2, 2, 6), cudaArrayCubemap);
  float texels[24];
  for (int i = 0; i < 24; ++i) texels[i] = i / 4 * 10;
  cudaMemcpy3DParms p = {};
  p.srcPtr = make_cudaPitchedPtr(texels, 8, 2, 2);
  p.dstArray = faces;
  p.extent = make_cudaExtent(2, 2, 6);
  p.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&p);
  float* o = managed<float>(1);
  for (int seamless : {0, 1}) {
    t = {};
    t.filterMode = cudaFilterModeLinear;
    t.normalizedCoords = 1;
    t.addressMode[0] = t.addressMode[1] = t.addressMode[2] = cudaAddressModeClamp;
    t.seamlessCubemap = seamless;
    cube<<<1, 1>>>(make(over(faces), t), o);
    cudaDeviceSynchronize();
    printf("near a cube's edge, seamless %d: %.1f\n", seamless, *o);
  }
  float* line = managed<float>(1024);
  for (int i = 0; i < 1024; ++i) line[i] = i + 1;
  cudaTextureObject_t x;
  t = {};
  cudaResourceDesc r = {};
  r.resType = cudaResourceTypeLinear;
  r.res.linear.devPtr = line;
  r.res.linear.desc = c;
  r.res.linear.sizeInBytes = 64;
  t.borderColor[0] = 5;
  fetch<<<1, 1>>>(make(r, t), 16, o);
  cudaDeviceSynchronize();
  printf("past a linear texture: %g\n", *o);
  r.res.linear.devPtr = line + 1;
  x = 0;
  SHOW(cudaCreateTextureObject(&x, &r, &t, nullptr));
  if (x) {
    fetch<<<1, 1>>>(x, 0, o);
    cudaDeviceSynchronize();
    printf("4 bytes into the allocation: %g\n", *o);
  }
  r = {};
  r.resType = cudaResourceTypePitch2D;
  r.res.pitch2D.devPtr = line + 8;
  r.res.pitch2D.desc = c;
  r.res.pitch2D.width = 4;
  r.res.pitch2D.height = 4;
  r.res.pitch2D.pitchInBytes = 64;
  SHOW(cudaCreateTextureObject(&x, &r, &t, nullptr));
  cudaSurfaceObject_t s;
  r = over(array2(2, 2, f));
  SHOW(cudaCreateSurfaceObject(&s, &r));
  cudaArray_t a;
  SHOW(cudaMallocArray(&a, &c, 0, 0));
  SHOW(cudaMallocArray(&a, &c, 16, 0, cudaArrayTextureGather));
  SHOW(cudaMallocArray(&a, &c, 16, 16, cudaArrayLayered));
  SHOW(cudaMallocArray(&a, &c, 1 << 20, 2));
  c = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  SHOW(cudaMallocArray(&a, &c, 4, 4));
}
