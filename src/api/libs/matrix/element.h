// Elements whose type is known only at run time.
#pragma once

#include <cuComplex.h>
#include <library_types.h>

#include <cstddef>
#include <cstdint>

#include "api/libs/common/task.h"
#include "api/libs/matrix/openblas.h"

struct __half;
struct __nv_bfloat16;

namespace heddle::libs {

/// 0 for a type that no routine takes.
size_t sizeOf(cudaDataType type);

inline bool isComplex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }
inline bool isNarrowFloat(cudaDataType type) { return type == CUDA_R_16F || type == CUDA_R_16BF; }
inline bool isFp8(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }
inline cudaDataType realTypeOf(cudaDataType type) {
  return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

template <class T>
constexpr cudaDataType kTypeOf = std::is_same_v<T, float>           ? CUDA_R_32F
                                 : std::is_same_v<T, double>        ? CUDA_R_64F
                                 : std::is_same_v<T, ComplexFloat>  ? CUDA_C_32F
                                 : std::is_same_v<T, ComplexDouble> ? CUDA_C_64F
                                 : std::is_same_v<T, __nv_bfloat16> ? CUDA_R_16BF
                                                                    : CUDA_R_16F;

/// Converts `count` elements that lie `step` apart to consecutive ones of one of BLAS's four types.
template <class T>
void loadElements(const void* from, cudaDataType type, int64_t step, int64_t count, T* to);

/// The reverse. It rounds to nearest, and 8-bit results saturate.
template <class T>
void storeElements(const T* from, int64_t count, void* to, cudaDataType type, int64_t step);

/// The type in which the routines take an argument of the public type T.
template <class T>
struct Native : std::type_identity<T> {};
template <>
struct Native<cuComplex> : std::type_identity<ComplexFloat> {};
template <>
struct Native<cuDoubleComplex> : std::type_identity<ComplexDouble> {};
template <class T>
struct Native<const T> : std::type_identity<const typename Native<T>::type> {};
template <class T>
struct Native<T*> : std::type_identity<typename Native<T>::type*> {};

template <class T>
auto native(T argument) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<typename Native<T>::type>(argument);
  } else {
    return argument;
  }
}

template <class T>
T narrow(ComplexDouble value) {
  if constexpr (kIsComplex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

enum class Location { Host, Device };

/// A factor such as alpha. One on the host is read at once, and one on the device when the task runs.
class AnyScalar : public Operand {
 public:
  explicit AnyScalar(ComplexDouble value) : value_(value) {}
  AnyScalar(const void* address, cudaDataType type, Location location);

  ComplexDouble resolve(void* memory) const;
  bool isKnownZero() const { return range.bytes == 0 && value_ == 0.0; }

 private:
  cudaDataType type_ = CUDA_C_64F;
  ComplexDouble value_;
};

}  // namespace heddle::libs
