#include "api/runtime/formats.h"

#include <cstdio>

namespace heddle::runtime {
namespace {

/// 1, 2 or 4 channels.
constexpr unsigned kAnyCount = 0;

struct Format {
  cudaChannelFormatKind kind;
  int channelBits;
  unsigned channels;
  CUarray_format driverName;
};

constexpr Format kFormats[] = {
    {cudaChannelFormatKindUnsigned, 8, kAnyCount, CU_AD_FORMAT_UNSIGNED_INT8},
    {cudaChannelFormatKindUnsigned, 16, kAnyCount, CU_AD_FORMAT_UNSIGNED_INT16},
    {cudaChannelFormatKindUnsigned, 32, kAnyCount, CU_AD_FORMAT_UNSIGNED_INT32},
    {cudaChannelFormatKindSigned, 8, kAnyCount, CU_AD_FORMAT_SIGNED_INT8},
    {cudaChannelFormatKindSigned, 16, kAnyCount, CU_AD_FORMAT_SIGNED_INT16},
    {cudaChannelFormatKindSigned, 32, kAnyCount, CU_AD_FORMAT_SIGNED_INT32},
    {cudaChannelFormatKindFloat, 16, kAnyCount, CU_AD_FORMAT_HALF},
    {cudaChannelFormatKindFloat, 32, kAnyCount, CU_AD_FORMAT_FLOAT},
    {cudaChannelFormatKindUnsignedNormalized8X1, 8, 1, CU_AD_FORMAT_UNORM_INT8X1},
    {cudaChannelFormatKindUnsignedNormalized8X2, 8, 2, CU_AD_FORMAT_UNORM_INT8X2},
    {cudaChannelFormatKindUnsignedNormalized8X4, 8, 4, CU_AD_FORMAT_UNORM_INT8X4},
    {cudaChannelFormatKindUnsignedNormalized16X1, 16, 1, CU_AD_FORMAT_UNORM_INT16X1},
    {cudaChannelFormatKindUnsignedNormalized16X2, 16, 2, CU_AD_FORMAT_UNORM_INT16X2},
    {cudaChannelFormatKindUnsignedNormalized16X4, 16, 4, CU_AD_FORMAT_UNORM_INT16X4},
    {cudaChannelFormatKindSignedNormalized8X1, 8, 1, CU_AD_FORMAT_SNORM_INT8X1},
    {cudaChannelFormatKindSignedNormalized8X2, 8, 2, CU_AD_FORMAT_SNORM_INT8X2},
    {cudaChannelFormatKindSignedNormalized8X4, 8, 4, CU_AD_FORMAT_SNORM_INT8X4},
    {cudaChannelFormatKindSignedNormalized16X1, 16, 1, CU_AD_FORMAT_SNORM_INT16X1},
    {cudaChannelFormatKindSignedNormalized16X2, 16, 2, CU_AD_FORMAT_SNORM_INT16X2},
    {cudaChannelFormatKindSignedNormalized16X4, 16, 4, CU_AD_FORMAT_SNORM_INT16X4},
};

cudaChannelFormatDesc elementOf(const Format& format, unsigned channels) {
  const auto bits = [&](unsigned channel) { return channel < channels ? format.channelBits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), format.kind};
}

/// Video, block-compressed and packed formats.
cudaError_t refuseFormat() {
  std::fputs("heddle: arrays of compressed, packed or video formats are not supported\n", stderr);
  return cudaErrorNotSupported;
}

}  // namespace

cudaError_t driverFormat(const cudaChannelFormatDesc* element, CUarray_format& format, unsigned& channels) {
  if (element == nullptr) return cudaErrorInvalidValue;
  const auto [x, y, z, w, kind] = *element;
  if (kind == cudaChannelFormatKindNV12 || (kind >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
                                            kind <= cudaChannelFormatKindUnsignedNormalized1010102)) {
    return refuseFormat();
  }
  channels = y == 0 ? 1 : z == 0 ? 2 : 4;
  for (const Format& candidate : kFormats) {
    const cudaChannelFormatDesc offered =
        elementOf(candidate, candidate.channels == kAnyCount ? channels : candidate.channels);
    if (offered.x == x && offered.y == y && offered.z == z && offered.w == w && offered.f == kind) {
      format = candidate.driverName;
      return cudaSuccess;
    }
  }
  return cudaErrorInvalidChannelDescriptor;
}

cudaError_t channelFormat(CUarray_format format, unsigned channels, cudaChannelFormatDesc& element) {
  const Format* found = std::ranges::find(kFormats, format, &Format::driverName);
  if (found == std::end(kFormats)) return refuseFormat();
  element = elementOf(*found, channels);
  return cudaSuccess;
}

cudaError_t shapeOfArray(cudaArray_const_t array, ArrayShape& shape) {
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  HEDDLE_TRY(DRIVER(cuArray3DGetDescriptor_v2)(&descriptor, array));
  HEDDLE_TRY(channelFormat(descriptor.Format, descriptor.NumChannels, shape.element));
  shape.elementBytes = size_t{descriptor.NumChannels} * shape.element.x / 8;
  shape.extent = {descriptor.Width, descriptor.Height, descriptor.Depth};
  shape.flags = descriptor.Flags;
  return cudaSuccess;
}

}  // namespace heddle::runtime
