#include "api/libs/matrix/element.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cmath>

namespace heddle::libs {
namespace {

/// Calls `visit` with a value of the C++ type that stands for `type`, if there is one.
template <class Visitor>
void withElementType(cudaDataType type, Visitor visit) {
  switch (type) {
    case CUDA_R_32F:
      return visit(float{});
    case CUDA_R_64F:
      return visit(double{});
    case CUDA_C_32F:
      return visit(ComplexFloat{});
    case CUDA_C_64F:
      return visit(ComplexDouble{});
    case CUDA_R_16F:
      return visit(__half{});
    case CUDA_R_16BF:
      return visit(__nv_bfloat16{});
    case CUDA_R_8F_E4M3:
      return visit(__nv_fp8_e4m3{});
    case CUDA_R_8F_E5M2:
      return visit(__nv_fp8_e5m2{});
    case CUDA_R_8I:
      return visit(int8_t{});
    case CUDA_R_32I:
      return visit(int32_t{});
    default:
      return;
  }
}

template <class To, class From>
To convertElement(From value) {
  if constexpr (kIsComplex<From> && !kIsComplex<To>) {
    return convertElement<To>(value.real());
  } else if constexpr (std::is_same_v<To, int8_t>) {
    return static_cast<To>(std::clamp<long long>(std::llrint(value), INT8_MIN, INT8_MAX));
  } else if constexpr (std::is_same_v<To, int32_t>) {
    return static_cast<To>(std::llrint(value));
  } else if constexpr (std::is_class_v<From> && !kIsComplex<From>) {
    return To(static_cast<float>(value));
  } else {
    return To(value);
  }
}

}  // namespace

size_t sizeOf(cudaDataType type) {
  size_t size = 0;
  withElementType(type, [&](auto element) { size = sizeof element; });
  return size;
}

template <class T>
void loadElements(const void* from, cudaDataType type, int64_t step, int64_t count, T* to) {
  withElementType(type, [&]<class Element>(Element) {
    for (int64_t i = 0; i < count; ++i) to[i] = convertElement<T>(static_cast<const Element*>(from)[i * step]);
  });
}

template <class T>
void storeElements(const T* from, int64_t count, void* to, cudaDataType type, int64_t step) {
  withElementType(type, [&]<class Element>(Element) {
    for (int64_t i = 0; i < count; ++i) static_cast<Element*>(to)[i * step] = convertElement<Element>(from[i]);
  });
}

#define HEDDLE_INSTANTIATE(T)                                                  \
  template void loadElements(const void*, cudaDataType, int64_t, int64_t, T*); \
  template void storeElements(const T*, int64_t, void*, cudaDataType, int64_t);
HEDDLE_INSTANTIATE(float)
HEDDLE_INSTANTIATE(double)
HEDDLE_INSTANTIATE(ComplexFloat)
HEDDLE_INSTANTIATE(ComplexDouble)
#undef HEDDLE_INSTANTIATE

AnyScalar::AnyScalar(const void* address, cudaDataType type, Location location) : type_(type) {
  if (address == nullptr) {
    fault = "the pointer to a scalar is null";
  } else if (sizeOf(type) == 0) {
    fault = "a scalar has an unknown type";
  } else if (location == Location::Device) {
    range = rangeOf(address, sizeOf(type));
  } else {
    loadElements(address, type, 1, 1, &value_);
  }
}

ComplexDouble AnyScalar::resolve(void* memory) const {
  ComplexDouble value = value_;
  if (range.bytes != 0) loadElements(memory, type_, 1, 1, &value);
  return value;
}

}  // namespace heddle::libs
