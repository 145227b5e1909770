// Elements whose type is known only at run time.
#pragma once

#include <library_types.h>

#include <cstddef>
#include <cstdint>

#include "api/libs/common/task.h"
#include "api/libs/matrix/openblas.h"

struct __half;

namespace heddle::libs {

/// 0 for a type that no routine takes.
size_t sizeOf(cudaDataType type);

inline bool isComplex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

template <class T>
constexpr cudaDataType kTypeOf = std::is_same_v<T, float>           ? CUDA_R_32F
                                 : std::is_same_v<T, double>        ? CUDA_R_64F
                                 : std::is_same_v<T, ComplexFloat>  ? CUDA_C_32F
                                 : std::is_same_v<T, ComplexDouble> ? CUDA_C_64F
                                                                    : CUDA_R_16F;

/// Converts `count` elements that lie `step` apart to consecutive ones of one of BLAS's four types.
template <class T>
void loadElements(const void* from, cudaDataType type, int64_t step, int64_t count, T* to);

/// The reverse. It rounds to nearest, and 8-bit results saturate.
template <class T>
void storeElements(const T* from, int64_t count, void* to, cudaDataType type, int64_t step);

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
