// A cuBLAS handle, and the operands that routines make of their arguments.
#pragma once

#include <cublas_api.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "api/libs/matrix/matrix.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomicsMode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  int smCountTarget = 0;
};

namespace heddle::libs::blas {

/// The handle's settings, and the row of blas_routines.h that is being called.
struct Call : cublasContext {
  /// Such as "Sgemv", which is also the name of BLAS's routine.
  const char* name;

  Routine routine() const { return Routine(name); }
};

using Handle = const Call&;
using Op = cublasOperation_t;
using Fill = cublasFillMode_t;
using Side = cublasSideMode_t;
using Diagonal = cublasDiagType_t;

inline char letter(Op op) { return "NTC"[op]; }
inline char letter(Fill fill) { return "LU"[fill]; }
inline char letter(Side side) { return "LR"[side]; }
inline char letter(Diagonal diagonal) { return "NU"[diagonal]; }

inline Error nullHandle() { return {"the handle is null; call cublasCreate first", CUBLAS_STATUS_NOT_INITIALIZED}; }

/// Why an argument is invalid whatever the routine, or null.
template <class T>
const char* faultOf(T argument) {
  if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, size_t>) {
    if (!std::in_range<int>(argument)) return "a size is over 2^31 - 1, the limit of OpenBLAS";
  } else if constexpr (std::is_same_v<T, Op>) {
    if (static_cast<unsigned>(argument) > CUBLAS_OP_C) return "an operation is not CUBLAS_OP_N, _T or _C";
  } else if constexpr (std::is_same_v<T, Fill> || std::is_same_v<T, Side> || std::is_same_v<T, Diagonal>) {
    if (static_cast<unsigned>(argument) > 1) return "a fill mode, side or kind of diagonal is invalid";
  } else if constexpr (std::is_same_v<T, cublasGemmAlgo_t>) {
    const bool isPlain = argument >= CUBLAS_GEMM_DEFAULT && argument <= CUBLAS_GEMM_ALGO23;
    const bool isTensor = argument >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && argument <= CUBLAS_GEMM_ALGO15_TENSOR_OP;
    if (!isPlain && !isTensor && argument != CUBLAS_GEMM_AUTOTUNE) return "there is no such algorithm";
  }
  return nullptr;
}

Status checkArguments(const void* handle, std::initializer_list<const char*> faults);

inline AnyScalar scalar(Handle handle, const void* address, cudaDataType type) {
  return {address, type, handle.pointerMode == CUBLAS_POINTER_MODE_HOST ? Location::Host : Location::Device};
}

template <class T>
struct Scalar : AnyScalar {
  Scalar(Handle handle, const T* address) : AnyScalar(scalar(handle, address, kTypeOf<T>)) {}
  T resolve(void* memory) const { return narrow<T>(AnyScalar::resolve(memory)); }
};

/// A few values that lie where the pointer mode says. Those on the host are copied in, and back by `finish`.
template <class T>
class Values : public Operand {
 public:
  Values(Handle handle, T* address, size_t count = 1) : address_(address) {
    if (address == nullptr) {
      fault = "the pointer to a scalar or a result is null";
    } else if (handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) {
      range = rangeOf(address, count * sizeof(T));
    } else {
      copy_ = std::make_shared<Copy>(address, address + count);
    }
  }

  T* resolve(void* memory) const { return copy_ ? copy_->data() : static_cast<T*>(memory); }

  Status finish(Handle handle) const {
    if (!copy_) return {};
    HEDDLE_TRY(HEDDLE_DRIVER(cuStreamSynchronize, handle.stream));
    std::ranges::copy(*copy_, address_);
    return {};
  }

 private:
  using Copy = std::vector<std::remove_const_t<T>>;
  T* address_;
  std::shared_ptr<Copy> copy_;
};

/// A size or an option, which a task receives as it is, or as BLAS's letter for it.
template <class T>
struct Plain : Operand {
  explicit Plain(T plain) : value(plain) {}
  T resolve(void* /*memory*/) const { return value; }
  T value;
};

template <class T>
auto operand(const T& argument) {
  if constexpr (std::is_enum_v<T>) {
    return Plain(letter(argument));
  } else if constexpr (std::is_integral_v<T>) {
    return Plain(argument);
  } else {
    return argument;
  }
}

/// Queues a call of the row's routine in BLAS.
template <class... Arguments>
Status delegate(Handle handle, const Arguments&... arguments) {
  return launch(
      handle.stream, [routine = handle.routine()](auto... all) { routine.call(all...); }, operand(arguments)...);
}

/// Runs `body(operands...)`, and stores what it returns in `result`.
template <class T, class Body, class... Operands>
Status reduce(Handle handle, T* result, Body body, const Operands&... operands) {
  const Values<T> place(handle, result);
  HEDDLE_TRY(launch(handle.stream, [=](T* value, auto... rest) { *value = body(rest...); }, place, operands...));
  return place.finish(handle);
}

/// A vector of level 1, where a negative length means an empty one and the increment may be 0.
template <class T>
Array<T> elements(T* x, int n, int increment) {
  return {x, n <= 0 ? 0 : size_t(n - 1) * std::abs(int64_t{increment}) + 1};
}

template <class T>
Array<T> vector(T* x, int n, int increment) {
  Array<T> array = elements(x, n, increment);
  if (n < 0 || increment == 0) array.fault = "a size is negative, or an increment is 0";
  return array;
}

template <class T>
Shape shapeOf(T* /*unused*/, int rows, int columns, int ld, Op op = CUBLAS_OP_N) {
  return Shape::of(kTypeOf<std::remove_const_t<T>>, rows, columns, ld, op);
}

/// The matrix A, of which op(A) has this many rows and columns.
template <class T>
Array<T> matrix(T* a, int rows, int columns, int ld, Op op = CUBLAS_OP_N) {
  const Shape shape = shapeOf(a, rows, columns, ld, op);
  return {a, shape.bytes() / sizeof(T), shape.fault()};
}

/// A band of `n` columns, with this many diagonals below and above the main one.
template <class T>
Array<T> band(T* a, int n, int below, int above, int ld) {
  return matrix(a, below < 0 || above < 0 ? -1 : below + above + 1, n, ld);
}

/// A triangle, packed by columns.
template <class T>
Array<T> packed(T* a, int n) {
  return {a, n <= 0 ? 0 : size_t(n) * (size_t(n) + 1) / 2};
}

}  // namespace heddle::libs::blas
