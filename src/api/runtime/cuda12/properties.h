// CUDA 12's cudaDeviceProp. CUDA 13 dropped eight members from its middle, which heddle's keeps at its end.
#pragma once

#include <cstring>

#include "cuda_runtime_api.h"

namespace heddle::runtime::cuda12 {

struct Properties {
#define HEDDLE_PROPERTY(type, name, extent) type name extent;
#include "heddle/runtime/cuda12_properties.def"
  int reserved[63];
};

template <class To, class From>
To converted(const From& from) {
  To to = {};
#define HEDDLE_PROPERTY(type, name, extent) std::memcpy(&to.name, &from.name, sizeof to.name);
#include "heddle/runtime/cuda12_properties.def"
  return to;
}

}  // namespace heddle::runtime::cuda12
