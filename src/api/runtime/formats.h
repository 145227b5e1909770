// Elements of arrays and textures: the runtime counts bits for each channel, and the driver names a format.
#pragma once

#include "api/runtime/driver.h"

namespace heddle::runtime {

cudaError_t driverFormat(const cudaChannelFormatDesc* element, CUarray_format& format, unsigned& channels);

cudaError_t channelFormat(CUarray_format format, unsigned channels, cudaChannelFormatDesc& element);

struct ArrayShape {
  cudaChannelFormatDesc element = {};
  size_t elementBytes = 0;
  cudaExtent extent = {};
  unsigned flags = 0;
};

cudaError_t shapeOfArray(cudaArray_const_t array, ArrayShape& shape);

}  // namespace heddle::runtime
