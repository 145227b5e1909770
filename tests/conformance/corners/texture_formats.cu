// Textures by format: filters, borders, sRGB, the seams of cubes, and what may be created
#include "probe.h"

template <class T>
cudaArray_t arrayOf(const std::vector<T>& texels, size_t width,
                    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaArray_t array;
  cudaMallocArray(&array, &format, width, texels.size() / width);
  cudaMemcpy2DToArray(array, 0, 0, texels.data(), width * sizeof(T), width * sizeof(T), texels.size() / width,
                      cudaMemcpyHostToDevice);
  return array;
}

cudaTextureObject_t textureOf(cudaArray_t array, const cudaTextureDesc& sampling) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  cudaTextureObject_t texture = 0;
  if (const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr))
    showAnswer("creating it", error);
  return texture;
}

__global__ void alongLine(cudaTextureObject_t texture, float2 start, float2 step, unsigned* bits) {
  bits[threadIdx.x] = tex2D<unsigned>(texture, start.x + step.x * threadIdx.x, start.y + step.y * threadIdx.x);
}
__global__ void alongLineAsFloats(cudaTextureObject_t texture, float2 start, float2 step, unsigned* bits) {
  bits[threadIdx.x] =
      __float_as_uint(tex2D<float>(texture, start.x + step.x * threadIdx.x, start.y + step.y * threadIdx.x));
}
__global__ void onCube(cudaTextureObject_t texture, const float3* directions, float* values) {
  const float3 at = directions[threadIdx.x];
  values[threadIdx.x] = texCubemap<float>(texture, at.x, at.y, at.z);
}

void showLine(const char* title, cudaTextureObject_t texture, float2 start, float2 step, int count,
              bool givesFloats = true) {
  static unsigned* const bits = managed<unsigned>(256);
  if (texture == 0) return;
  (givesFloats ? alongLineAsFloats : alongLine)<<<1, count>>>(texture, start, step, bits);
  cudaDeviceSynchronize();
  std::printf("%s:", title);
  for (int i = 0; i < count; ++i) std::printf("%s %x", i % 16 == 0 && i != 0 ? "\n " : "", bits[i]);
  std::printf("\n");
}

template <class T>
void probeFormat(const char* name, const std::vector<T>& texels, cudaTextureReadMode mode,
                 cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  std::printf("== %s\n", name);
  const cudaArray_t array = arrayOf(texels, 2, format);
  cudaTextureDesc sampling = {};
  sampling.readMode = mode;
  const bool givesFloats = mode == cudaReadModeNormalizedFloat || format.f == cudaChannelFormatKindFloat;
  showLine("texels", textureOf(array, sampling), {0.5F, 0.5F}, {0.5F, 0.25F}, 4, givesFloats);
  if (givesFloats) {
    sampling.filterMode = cudaFilterModeLinear;
    showLine("filtered along a row", textureOf(array, sampling), {0.5F, 1.5F}, {17.F / 256, 0}, 16);
    showLine("filtered", textureOf(array, sampling), {0.5F, 0.5F}, {17.F / 256, 11.F / 256}, 16);
    sampling.filterMode = cudaFilterModePoint;
  }
  sampling.addressMode[0] = cudaAddressModeBorder;
  for (const float border : {0.3F, -0.7F, 300.7F}) {
    sampling.borderColor[0] = border;
    showLine("border", textureOf(array, sampling), {-5, 0.5F}, {}, 1, givesFloats);
  }
}

void cubes() {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaArray_t faces;
  cudaMalloc3DArray(&faces, &floats, {2, 2, 6}, cudaArrayCubemap);
  float texels[24];
  for (int i = 0; i < 24; ++i) texels[i] = float(i * i);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {texels, 8, 2, 2};
  copy.dstArray = faces;
  copy.extent = {2, 2, 6};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  float3* directions = managed<float3>(6);
  float* values = managed<float>(6);
  for (const int seamless : {0, 1}) {
    for (const auto mode : {cudaAddressModeWrap, cudaAddressModeClamp}) {
      cudaTextureDesc sampling = {{mode, mode, mode}, cudaFilterModeLinear};
      sampling.normalizedCoords = 1;
      sampling.seamlessCubemap = seamless;
      std::printf("== a cube, seamless %d, address mode %d\n", seamless, mode);
      for (const float2 at : {float2{0.75F, 0.25F}, {-0.75F, 0.25F}, {0.25F, 0.75F}, {0.25F, -0.75F}, {0.75F, 0.75F}}) {
        for (int face = 0; face < 6; ++face) {
          const float major = face % 2 == 0 ? 1 : -1;
          directions[face] = face < 2   ? float3{major, at.x, at.y}
                             : face < 4 ? float3{at.x, major, at.y}
                                        : float3{at.x, at.y, major};
        }
        onCube<<<1, 6>>>(textureOf(faces, sampling), directions, values);
        showValues("on each face", values, 6);
      }
    }
  }
}

cudaError_t overMemory(size_t offset, size_t height, size_t bytes = 64,
                       cudaTextureFilterMode filter = cudaFilterModePoint) {
  static char* const memory = device<char>(8192);
  cudaResourceDesc resource = {height == 0 ? cudaResourceTypeLinear : cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory + offset, cudaCreateChannelDesc<float>(), height == 0 ? bytes : 4, height,
                          height == 0 ? 0 : bytes};
  cudaTextureDesc sampling = {};
  sampling.filterMode = filter;
  cudaTextureObject_t texture;
  return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
}

cudaError_t allocate(cudaExtent extent, unsigned flags) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  return cudaMalloc3DArray(&array, &floats, extent, flags);
}

void refusals() {
  for (const size_t offset : {4, 16, 32, 128, 256, 512})
    std::printf("at %zu: linear %d, pitched %d\n", offset, overMemory(offset, 0), overMemory(offset, 4));
  SHOW(overMemory(0, 0, 0));
  SHOW(overMemory(0, 0, 6));
  SHOW(overMemory(0, 0, 64, cudaFilterModeLinear));
  SHOW(overMemory(0, 4, 48));
  SHOW(allocate({16, 16, 0}, cudaArrayTextureGather));
  SHOW(allocate({16, 16, 4}, cudaArrayTextureGather));
  SHOW(allocate({16, 16, 4}, cudaArrayTextureGather | cudaArrayLayered));
  SHOW(allocate({40000, 2, 0}, cudaArrayTextureGather));
  SHOW(allocate({16, 0, 4}, 0));
  SHOW(allocate({16, 16, 0}, 1 << 4));
  SHOW(allocate({16, 16, 0}, 1 << 12));
}

int main() {
  const auto normalised = cudaReadModeNormalizedFloat, plain = cudaReadModeElementType;
  probeFormat<uint8_t>("normalised bytes", {3, 255, 10, 77}, normalised);
  probeFormat<int8_t>("normalised signed bytes", {-128, 127, -50, 77}, normalised);
  probeFormat<uint16_t>("normalised shorts", {3, 65535, 1000, 7777}, normalised);
  probeFormat<int16_t>("normalised signed shorts", {-32768, 32767, -5000, 7777}, normalised);
  probeFormat<uint16_t>("halves", {0x0001, 0x3c01, 0x4123, 0xc777}, plain, cudaCreateChannelDescHalf());
  probeFormat<float>("floats", {0.1F, 1000.7F, 3.3F, -0.007F}, plain);
  probeFormat<uint8_t>("bytes", {3, 255, 10, 77}, plain);
  probeFormat<int8_t>("signed bytes", {-128, 127, -50, 77}, plain);
  probeFormat<int16_t>("signed shorts", {-32768, 32767, -5000, 7777}, plain);
  cudaTextureDesc sampling = {};
  sampling.readMode = normalised;
  textureOf(arrayOf<uint16_t>({0, 0}, 2, cudaCreateChannelDescHalf()), sampling);
  std::vector<uint8_t> ramp(256);
  for (int i = 0; i < 256; ++i) ramp[i] = i;
  sampling.sRGB = 1;
  showLine("sRGB", textureOf(arrayOf(ramp, 256), sampling), {0.5F, 0.5F}, {1, 0}, 256);
  cubes();
  refusals();
}
