// Texture references, which CUDA 12 dropped and older books still teach, over texture objects. heddle's compiler reads
// `texture<float, 2> image;` as a __managed__ TextureReference, so that a program may have a `texture` of its own.
#pragma once

#include <channel_descriptor.h>
#include <heddle/libc.h>
#include <heddle/texture_functions.h>

namespace __heddle {

struct TextureState {
  int normalized = 0;
  cudaTextureFilterMode filterMode = cudaFilterModePoint;
  cudaTextureAddressMode addressMode[3] = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp};
  cudaChannelFormatDesc channelDesc = {};
  cudaTextureObject_t __object = 0;
  /// What `__settings` gave when the object was made.
  int __boundSettings = 0;

  __HEDDLE_HOST_DEVICE int __settings() const {
    return (normalized != 0) | filterMode << 1 | addressMode[0] << 2 | addressMode[1] << 4 | addressMode[2] << 6;
  }

  __HEDDLE_DEVICE cudaTextureObject_t __bound() const {
    if (__object == 0 || __settings() != __boundSettings) {
      __assert_fail("the texture reference is bound, and has kept its modes since", "texture", 0, "fetch");
    }
    return __object;
  }
};

template <class Texel, int Geometry = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct TextureReference : TextureState {
  static constexpr int kChannels = sizeof(Texel) / sizeof(componentOf(static_cast<Texel*>(nullptr), 0));
  using Floats = typename std::conditional<kChannels == 1, float,
                                           typename std::conditional<kChannels == 2, float2, float4>::type>::type;
  using Result = typename std::conditional<Mode == cudaReadModeElementType, Texel, Floats>::type;

  /// Kernels that are still queued read the old object, so this waits for them.
  cudaError_t __unbind() {
    const cudaError_t error = cudaDeviceSynchronize();
    const cudaTextureObject_t old = __object;
    __object = 0;
    return error != cudaSuccess || old == 0 ? error : cudaDestroyTextureObject(old);
  }

  cudaError_t __bind(const cudaResourceDesc& resource, size_t* offset = nullptr) {
    if (const cudaError_t error = __unbind()) return error;
    if (offset != nullptr) *offset = 0;
    const bool isLinear = resource.resType == cudaResourceTypeLinear;
    cudaTextureDesc sampling = {
        {addressMode[0], addressMode[1], addressMode[2]}, isLinear ? cudaFilterModePoint : filterMode, Mode};
    sampling.normalizedCoords = isLinear ? 0 : normalized;
    __boundSettings = __settings();
    return cudaCreateTextureObject(&__object, &resource, &sampling, nullptr);
  }

  /// A program that passes `channelDesc` without having set it means the format of a Texel.
  static cudaChannelFormatDesc __format(const cudaChannelFormatDesc& given) {
    return given.x != 0 ? given : cudaCreateChannelDesc<Texel>();
  }
};

}  // namespace __heddle

#define __HEDDLE_REFERENCE_TEMPLATE template <class Texel, int Geometry, cudaTextureReadMode Mode>
#define __HEDDLE_REFERENCE __heddle::TextureReference<Texel, Geometry, Mode>

__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture(size_t* offset, __HEDDLE_REFERENCE& texture, const void* data,
                            const cudaChannelFormatDesc& format, size_t bytes = ~0U) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {const_cast<void*>(data), texture.__format(format), bytes};
  if (bytes == ~0U) {
    // The rest of the allocation is meant. Only the driver knows where that ends.
    using Query = int (*)(size_t* base, size_t* bytes, const void* address);
    void* query = nullptr;
    size_t base = 0;
    if (const cudaError_t error = cudaGetDriverEntryPointByVersion("cuMemGetAddressRange", &query, 12000, 0))
      return error;
    if (reinterpret_cast<Query>(query)(&base, &bytes, data) != 0) return cudaErrorInvalidValue;
    resource.res.linear.sizeInBytes = base + bytes - reinterpret_cast<size_t>(data);
  }
  return texture.__bind(resource, offset);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture(size_t* offset, __HEDDLE_REFERENCE& texture, const void* data, size_t bytes = ~0U) {
  return cudaBindTexture(offset, texture, data, texture.channelDesc, bytes);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture2D(size_t* offset, __HEDDLE_REFERENCE& texture, const void* data,
                              const cudaChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {const_cast<void*>(data), texture.__format(format), width, height, pitch};
  return texture.__bind(resource, offset);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture2D(size_t* offset, __HEDDLE_REFERENCE& texture, const void* data, size_t width,
                              size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, texture, data, texture.channelDesc, width, height, pitch);
}
/// An array has its own format.
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTextureToArray(__HEDDLE_REFERENCE& texture, cudaArray_const_t array,
                                   const cudaChannelFormatDesc& = {}) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return texture.__bind(resource);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaUnbindTexture(__HEDDLE_REFERENCE& texture) { return texture.__unbind(); }

// C's spellings, which take pointers.
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture(size_t* offset, __HEDDLE_REFERENCE* texture, const void* data,
                            const cudaChannelFormatDesc* format, size_t bytes = ~0U) {
  return cudaBindTexture(offset, *texture, data, *format, bytes);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTexture2D(size_t* offset, __HEDDLE_REFERENCE* texture, const void* data,
                              const cudaChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, *texture, data, *format, width, height, pitch);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaBindTextureToArray(__HEDDLE_REFERENCE* texture, cudaArray_const_t array, const cudaChannelFormatDesc*) {
  return cudaBindTextureToArray(*texture, array);
}
__HEDDLE_REFERENCE_TEMPLATE
cudaError_t cudaUnbindTexture(__HEDDLE_REFERENCE* texture) { return texture->__unbind(); }

#define __HEDDLE_FETCH_BY_REFERENCE(name)                                                                          \
  template <class Texel, int Geometry, cudaTextureReadMode Mode, class... Coordinates>                             \
  __HEDDLE_DEVICE typename __HEDDLE_REFERENCE::Result name(const __HEDDLE_REFERENCE& texture, Coordinates... at) { \
    return name<typename __HEDDLE_REFERENCE::Result>(texture.__bound(), at...);                                    \
  }
__HEDDLE_FETCH_BY_REFERENCE(tex1Dfetch)
__HEDDLE_FETCH_BY_REFERENCE(tex1D)
__HEDDLE_FETCH_BY_REFERENCE(tex2D)
__HEDDLE_FETCH_BY_REFERENCE(tex3D)
__HEDDLE_FETCH_BY_REFERENCE(tex1DLayered)
__HEDDLE_FETCH_BY_REFERENCE(tex2DLayered)
__HEDDLE_FETCH_BY_REFERENCE(texCubemap)
#undef __HEDDLE_FETCH_BY_REFERENCE
#undef __HEDDLE_REFERENCE
#undef __HEDDLE_REFERENCE_TEMPLATE
