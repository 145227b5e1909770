// Arrays, the opaque images that textures and surfaces read.
#include "api/runtime/api.h"
#include "api/runtime/formats.h"

namespace heddle::runtime {
namespace {

cudaError_t describeArray(const cudaChannelFormatDesc* element, const cudaExtent& extent, unsigned flags,
                          CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  descriptor = {.Width = extent.width, .Height = extent.height, .Depth = extent.depth, .Flags = flags};
  return driverFormat(element, descriptor.Format, descriptor.NumChannels);
}

}  // namespace

cudaChannelFormatDesc api::cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t api::cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* element, size_t width, size_t height,
                                 unsigned flags) {
  return api::cudaMalloc3DArray(array, element, {width, height, 0}, flags);
}

cudaError_t api::cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* element, cudaExtent extent,
                                   unsigned flags) {
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  HEDDLE_TRY(describeArray(element, extent, flags, descriptor));
  return DRIVER(cuArray3DCreate_v2)(array, &descriptor);
}

cudaError_t api::cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* element,
                                          cudaExtent extent, unsigned levels, unsigned flags) {
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  HEDDLE_TRY(describeArray(element, extent, flags, descriptor));
  return DRIVER(cuMipmappedArrayCreate)(mipmap, &descriptor, levels);
}

cudaError_t api::cudaFreeArray(cudaArray_t array) {
  return array == nullptr ? cudaSuccess : DRIVER(cuArrayDestroy)(array);
}

cudaError_t api::cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return mipmap == nullptr ? cudaSuccess : DRIVER(cuMipmappedArrayDestroy)(mipmap);
}

cudaError_t api::cudaArrayGetInfo(cudaChannelFormatDesc* element, cudaExtent* extent, unsigned* flags,
                                  cudaArray_t array) {
  ArrayShape shape;
  HEDDLE_TRY(shapeOfArray(array, shape));
  if (element != nullptr) *element = shape.element;
  if (extent != nullptr) *extent = shape.extent;
  if (flags != nullptr) *flags = shape.flags;
  return cudaSuccess;
}

cudaError_t api::cudaGetChannelDesc(cudaChannelFormatDesc* element, cudaArray_const_t array) {
  if (element == nullptr) return cudaErrorInvalidValue;
  return api::cudaArrayGetInfo(element, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t api::cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* element, int device) {
  CUarray_format format = {};
  unsigned channels = 0;
  HEDDLE_TRY(driverFormat(element, format, channels));
  return DRIVER(cuDeviceGetTexture1DLinearMaxWidth)(width, format, channels, device);
}

}  // namespace heddle::runtime
