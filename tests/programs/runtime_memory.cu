// The runtime's own share of memory calls: the shapes of copies, variables, arrays, and descriptions of textures.
#include <numeric>
#include <vector>

#include "check.h"

/// A failure is both returned and kept as the last error.
#define CHECK_FAILS(error, ...) (CHECK_EQ(__VA_ARGS__, error), CHECK_EQ(cudaGetLastError(), error))

__device__ int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__managed__ int counter = 40;

__global__ void addTableEntry() { counter += table[2]; }

std::vector<int> counting(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void variables() {
  int pair[2] = {30, 40};
  size_t bytes = 0;
  CHECK_OK(cudaGetSymbolSize(&bytes, table));
  CHECK_EQ(bytes, sizeof table);
  CHECK_OK(cudaMemcpyToSymbol(table, pair, sizeof pair, 2 * sizeof(int)));
  CHECK_OK(cudaMemcpyFromSymbol(pair, table, sizeof pair, 3 * sizeof(int)));
  CHECK(pair[0] == 40 && pair[1] == 5);
  CHECK_FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, pair, sizeof pair, 7 * sizeof(int)));
  CHECK_FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpyToSymbol(table, pair, 4, 0, cudaMemcpyDeviceToHost));
  CHECK_FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("table", pair, 4));

  ++counter;
  addTableEntry<<<1, 1>>>();
  CHECK_OK(cudaMemcpyFromSymbol(pair, counter, sizeof(int)));
  CHECK(pair[0] == 71 && counter == 71);
}

void boxes() {
  constexpr size_t kRowBytes = 4 * sizeof(int);
  cudaPitchedPtr device;
  CHECK_OK(cudaMalloc3D(&device, {kRowBytes, 3, 2}));
  std::vector<int> host = counting(24);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {host.data(), kRowBytes, 4, 3};
  copy.dstPtr = device;
  copy.extent = {kRowBytes, 3, 2};
  copy.kind = cudaMemcpyDefault;
  CHECK_OK(cudaMemcpy3D(&copy));
  CHECK_OK(cudaMemset3D(device, 0xff, {2 * sizeof(int), 2, 2}));
  std::swap(copy.srcPtr, copy.dstPtr);
  CHECK_OK(cudaMemcpy3D(&copy));
  for (int i = 0; i < 24; ++i) CHECK_EQ(host[i], i % 4 < 2 && i / 4 % 3 < 2 ? -1 : i);
  CHECK_FAILS(cudaErrorInvalidPitchValue,
              cudaMemcpy2D(host.data(), 8, device.ptr, device.pitch, kRowBytes, 2, cudaMemcpyDeviceToHost));
  CHECK_OK(cudaFree(device.ptr));
}

cudaArray_t intArray(size_t width, size_t height) {
  const cudaChannelFormatDesc element = cudaCreateChannelDesc<int>();
  cudaArray_t array = nullptr;
  CHECK_OK(cudaMallocArray(&array, &element, width, height));
  return array;
}

/// The old copies run on from the end of one row to the start of the next.
void runsThroughArrays() {
  cudaArray_t narrow = intArray(5, 6);
  cudaArray_t wide = intArray(7, 5);
  const std::vector<int> values = counting(21);
  const size_t bytes = values.size() * sizeof(int);
  std::vector<int> back(values.size());
  CHECK_OK(cudaMemcpyToArray(narrow, 3 * sizeof(int), 1, values.data(), bytes, cudaMemcpyHostToDevice));
  CHECK_OK(cudaMemcpy2DFromArray(back.data(), 8, narrow, sizeof(int), 2, 8, 2, cudaMemcpyDeviceToHost));
  CHECK(back[0] == 3 && back[1] == 4 && back[2] == 8 && back[3] == 9);
  CHECK_OK(cudaMemcpyArrayToArray(wide, sizeof(int), 0, narrow, 3 * sizeof(int), 1, bytes));
  CHECK_OK(cudaMemcpyFromArray(back.data(), wide, sizeof(int), 0, bytes, cudaMemcpyDeviceToHost));
  CHECK(back == values);
  CHECK_FAILS(cudaErrorInvalidValue, cudaMemcpyToArray(narrow, 0, 2, values.data(), bytes, cudaMemcpyHostToDevice));
  CHECK_OK(cudaFreeArray(narrow));
  CHECK_OK(cudaFreeArray(wide));
}

void textureDescriptions() {
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc uneven = {8, 16, 0, 0, cudaChannelFormatKindSigned};
  CHECK_FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &uneven, 4, 4));
  const cudaChannelFormatDesc element = cudaCreateChannelDesc<uchar2>();
  CHECK_OK(cudaMallocArray(&array, &element, 16, 4));
  cudaChannelFormatDesc found;
  cudaExtent extent;
  CHECK_OK(cudaArrayGetInfo(&found, &extent, nullptr, array));
  CHECK(found.y == 8 && found.z == 0 && found.f == element.f && extent.width == 16 && extent.height == 4);

  cudaResourceDesc resource = {};
  resource.res.array.array = array;
  cudaTextureDesc sampling = {};
  sampling.addressMode[1] = cudaAddressModeMirror;
  sampling.filterMode = cudaFilterModeLinear;
  sampling.normalizedCoords = 1;
  cudaTextureObject_t texture = 0;
  CHECK_FAILS(cudaErrorInvalidFilterSetting, cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  sampling.readMode = cudaReadModeNormalizedFloat;
  CHECK_OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource = {};
  sampling = {};
  CHECK_OK(cudaGetTextureObjectResourceDesc(&resource, texture));
  CHECK_OK(cudaGetTextureObjectTextureDesc(&sampling, texture));
  CHECK(resource.res.array.array == array && sampling.addressMode[1] == cudaAddressModeMirror);
  CHECK(sampling.readMode == cudaReadModeNormalizedFloat && sampling.normalizedCoords == 1);
  CHECK_OK(cudaDestroyTextureObject(texture));
  CHECK_OK(cudaFreeArray(array));
}

int main() {
  variables();
  boxes();
  runsThroughArrays();
  textureDescriptions();
  return finish();
}
