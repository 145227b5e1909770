// The entry points of the table of routines.
#include <climits>

#include "api/libs/blas/level1.h"
#include "api/libs/blas/level2.h"
#include "api/libs/blas/products.h"
#include "api/libs/blas/solvers.h"
#include "api/libs/common/rows.h"

namespace heddle::libs::blas {
namespace {

/// Why an argument is invalid whatever the routine, or null.
template <class T>
const char* faultOf(T argument) {
  if constexpr (std::is_same_v<T, int64_t>) {
    if (argument < INT_MIN || argument > INT_MAX) return "a size is over 2^31 - 1, the limit of OpenBLAS";
  } else if constexpr (std::is_same_v<T, Op>) {
    if (static_cast<unsigned>(argument) > CUBLAS_OP_C) return "an operation is not CUBLAS_OP_N, _T or _C";
  } else if constexpr (std::is_same_v<T, Fill> || std::is_same_v<T, Side> || std::is_same_v<T, Diagonal>) {
    if (static_cast<unsigned>(argument) > 1) return "a fill mode, side or kind of diagonal is invalid";
  }
  return nullptr;
}

/// The type in which the shapes take an argument of type T.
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

Status checkArguments(cublasHandle_t handle, std::initializer_list<const char*> faults) {
  if (handle == nullptr) return nullHandle();
  for (const char* fault : faults) {
    if (fault != nullptr) return invalidValue(fault);
  }
  return {};
}

}  // namespace

#define HEDDLE_ROUTINE(name, tag, wide, shape, parameters)                                  \
  HEDDLE_SERVE(cublas##name##tag##wide, [](cublasHandle_t handle, auto... rest) -> Status { \
    HEDDLE_TRY(checkArguments(handle, {faultOf(rest)...}));                                 \
    return shape(Call{*handle, #name}, native(rest)...);                                    \
  })
HEDDLE_BLAS_STANDARD(HEDDLE_ROUTINE)
HEDDLE_BLAS_EXTENSIONS(HEDDLE_ROUTINE)

}  // namespace heddle::libs::blas
