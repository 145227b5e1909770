// Texture and surface objects.
#include "api/runtime/api.h"
#include "api/runtime/formats.h"

namespace heddle::runtime {
namespace {

cudaError_t driverResource(const cudaResourceDesc* resource, CUDA_RESOURCE_DESC& converted) {
  if (resource == nullptr) return cudaErrorInvalidValue;
  converted = {.resType = convert<CUresourcetype>(resource->resType), .res = {.reserved = {}}};
  const auto& from = resource->res;
  auto& to = converted.res;
  switch (resource->resType) {
    case cudaResourceTypeArray:
      to.array = {convert<CUarray>(from.array.array)};
      return cudaSuccess;
    case cudaResourceTypeMipmappedArray:
      to.mipmap = {convert<CUmipmappedArray>(from.mipmap.mipmap)};
      return cudaSuccess;
    case cudaResourceTypeLinear:
      to.linear = {.devPtr = convert<CUdeviceptr>(from.linear.devPtr), .sizeInBytes = from.linear.sizeInBytes};
      return driverFormat(&from.linear.desc, to.linear.format, to.linear.numChannels);
    case cudaResourceTypePitch2D:
      to.pitch2D = {.devPtr = convert<CUdeviceptr>(from.pitch2D.devPtr),
                    .width = from.pitch2D.width,
                    .height = from.pitch2D.height,
                    .pitchInBytes = from.pitch2D.pitchInBytes};
      return driverFormat(&from.pitch2D.desc, to.pitch2D.format, to.pitch2D.numChannels);
  }
  return cudaErrorInvalidValue;
}

cudaError_t runtimeResource(const CUDA_RESOURCE_DESC& resource, cudaResourceDesc* converted) {
  if (converted == nullptr) return cudaErrorInvalidValue;
  *converted = {.resType = convert<cudaResourceType>(resource.resType), .res = {.reserved = {}}};
  const auto& from = resource.res;
  auto& to = converted->res;
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      to.array = {convert<cudaArray_t>(from.array.hArray)};
      return cudaSuccess;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      to.mipmap = {convert<cudaMipmappedArray_t>(from.mipmap.hMipmappedArray)};
      return cudaSuccess;
    case CU_RESOURCE_TYPE_LINEAR:
      to.linear = {.devPtr = convert<void*>(from.linear.devPtr), .sizeInBytes = from.linear.sizeInBytes};
      return channelFormat(from.linear.format, from.linear.numChannels, to.linear.desc);
    case CU_RESOURCE_TYPE_PITCH2D:
      to.pitch2D = {.devPtr = convert<void*>(from.pitch2D.devPtr),
                    .width = from.pitch2D.width,
                    .height = from.pitch2D.height,
                    .pitchInBytes = from.pitch2D.pitchInBytes};
      return channelFormat(from.pitch2D.format, from.pitch2D.numChannels, to.pitch2D.desc);
  }
  return cudaErrorInvalidValue;
}

cudaError_t elementOfResource(const cudaResourceDesc& resource, cudaChannelFormatDesc& element) {
  if (resource.resType == cudaResourceTypeLinear || resource.resType == cudaResourceTypePitch2D) {
    element = resource.resType == cudaResourceTypeLinear ? resource.res.linear.desc : resource.res.pitch2D.desc;
    return cudaSuccess;
  }
  cudaArray_t array = nullptr;
  if (resource.resType == cudaResourceTypeArray) {
    array = resource.res.array.array;
  } else {
    HEDDLE_TRY(DRIVER(cuMipmappedArrayGetLevel)(&array, resource.res.mipmap.mipmap, 0));
  }
  return api::cudaGetChannelDesc(&element, array);
}

bool holdsIntegers(const cudaChannelFormatDesc& element) {
  return element.f == cudaChannelFormatKindSigned || element.f == cudaChannelFormatKindUnsigned;
}

/// The driver reads integers as normalised floats unless it is told not to, and the runtime the other way round.
cudaError_t chooseReading(const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
                          const cudaResourceViewDesc* view, bool& asInteger) {
  asInteger = sampling.readMode == cudaReadModeElementType;
  if (view != nullptr && view->format != cudaResViewFormatNone) {
    asInteger = asInteger && view->format <= cudaResViewFormatSignedInt4;
    return cudaSuccess;
  }
  cudaChannelFormatDesc element;
  HEDDLE_TRY(elementOfResource(resource, element));
  const bool hasNoRange = element.f == cudaChannelFormatKindFloat || (holdsIntegers(element) && element.x == 32);
  if (!asInteger && hasNoRange) return cudaErrorInvalidNormSetting;
  asInteger = asInteger && holdsIntegers(element);
  return asInteger && sampling.filterMode == cudaFilterModeLinear ? cudaErrorInvalidFilterSetting : cudaSuccess;
}

constexpr std::pair<int cudaTextureDesc::*, unsigned> kSamplingFlags[] = {
    {&cudaTextureDesc::normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES},
    {&cudaTextureDesc::sRGB, CU_TRSF_SRGB},
    {&cudaTextureDesc::disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION},
    {&cudaTextureDesc::seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP},
};

/// The members that the two descriptions of sampling share.
template <class To, class From>
To commonSampling(const From& from) {
  To to = {};
  using AddressMode = std::remove_extent_t<decltype(to.addressMode)>;
  std::ranges::transform(from.addressMode, to.addressMode, [](auto mode) { return convert<AddressMode>(mode); });
  std::ranges::copy(from.borderColor, to.borderColor);
  to.filterMode = convert<decltype(to.filterMode)>(from.filterMode);
  to.mipmapFilterMode = convert<decltype(to.filterMode)>(from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  return to;
}

}  // namespace

cudaError_t api::cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                         const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  if (sampling == nullptr) return cudaErrorInvalidValue;
  CUDA_RESOURCE_DESC converted;
  HEDDLE_TRY(driverResource(resource, converted));
  bool asInteger = false;
  HEDDLE_TRY(chooseReading(*resource, *sampling, view, asInteger));
  auto driverSampling = commonSampling<CUDA_TEXTURE_DESC>(*sampling);
  driverSampling.flags = asInteger ? CU_TRSF_READ_AS_INTEGER : 0;
  for (const auto& [member, flag] : kSamplingFlags) driverSampling.flags |= sampling->*member != 0 ? flag : 0;
  // Programs that were written before a view had reserved members leave those unset.
  CUDA_RESOURCE_VIEW_DESC driverView = {};
  if (view != nullptr) driverView = convert<CUDA_RESOURCE_VIEW_DESC>(*view);
  std::ranges::fill(driverView.reserved, 0);
  return DRIVER(cuTexObjectCreate)(texture, &converted, &driverSampling, view != nullptr ? &driverView : nullptr);
}

cudaError_t api::cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return texture == 0 ? cudaSuccess : DRIVER(cuTexObjectDestroy)(texture);
}

cudaError_t api::cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  CUDA_RESOURCE_DESC found;
  HEDDLE_TRY(DRIVER(cuTexObjectGetResourceDesc)(&found, texture));
  return runtimeResource(found, resource);
}

cudaError_t api::cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  if (sampling == nullptr) return cudaErrorInvalidValue;
  CUDA_TEXTURE_DESC found;
  cudaResourceDesc resource;
  cudaChannelFormatDesc element;
  HEDDLE_TRY(DRIVER(cuTexObjectGetTextureDesc)(&found, texture));
  HEDDLE_TRY(api::cudaGetTextureObjectResourceDesc(&resource, texture));
  HEDDLE_TRY(elementOfResource(resource, element));
  *sampling = commonSampling<cudaTextureDesc>(found);
  for (const auto& [member, flag] : kSamplingFlags) sampling->*member = (found.flags & flag) != 0;
  const bool normalised = holdsIntegers(element) && (found.flags & CU_TRSF_READ_AS_INTEGER) == 0;
  sampling->readMode = normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  return cudaSuccess;
}

cudaError_t api::cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  CUDA_RESOURCE_DESC converted;
  HEDDLE_TRY(driverResource(resource, converted));
  return DRIVER(cuSurfObjectCreate)(surface, &converted);
}

cudaError_t api::cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return surface == 0 ? cudaSuccess : DRIVER(cuSurfObjectDestroy)(surface);
}

cudaError_t api::cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  CUDA_RESOURCE_DESC found;
  HEDDLE_TRY(DRIVER(cuSurfObjectGetResourceDesc)(&found, surface));
  return runtimeResource(found, resource);
}

}  // namespace heddle::runtime
