// Calls of the driver, in the runtime's terms.
//
//   HEDDLE_TRY(DRIVER(cuMemAlloc_v2)(&pointer, bytes));
//
// DRIVER takes the exported name, converts the runtime's types to their twins in the driver API, and gives a
// cudaError_t.
#pragma once

#include <atomic>
#include <bit>
#include <type_traits>

#include "api/client/driver.h"
#include "api/runtime/thread_state.h"

#define DRIVER(name) (::heddle::runtime::DriverFunction<#name, decltype(::name)>::call)

namespace heddle::runtime {

/// Loads the driver at the first call. A failure is explained once on stderr, and is final.
cudaError_t loadDriver();

/// heddle's extension table, while a tool watches the process and the driver is loaded.
inline constinit std::atomic<const HeddleExtension*> observedDriver = nullptr;

cudaError_t runtimeError(CUresult result);

/// The value as the other API spells it. The two APIs agree on the numbers of enumerations and on most layouts.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, CUdeviceptr> && std::is_pointer_v<From>) {
    return reinterpret_cast<CUdeviceptr>(value);
  } else if constexpr (std::is_convertible_v<From, To>) {
    return value;
  } else if constexpr (std::is_enum_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
    using Target = std::remove_pointer_t<To>;
    using Source = std::remove_pointer_t<From>;
    if constexpr (requires { sizeof(Target) + sizeof(Source); }) {  // NOLINT(bugprone-sizeof-expression)
      static_assert(sizeof(Target) == sizeof(Source));              // NOLINT(bugprone-sizeof-expression)
    }
    return (To)value;  // This may drop a const, which the two APIs place differently.
  } else {
    return std::bit_cast<To>(value);
  }
}

template <client::SymbolName Name, class Signature>
struct DriverFunction;

template <client::SymbolName Name, class... Parameters>
struct DriverFunction<Name, CUresult(Parameters...)> {
  template <class... Arguments>
  static cudaError_t call(Arguments... arguments) {
    const CUresult result = client::Function<Name, CUresult(Parameters...)>::callWith(
        thisThread.defaultStream, convert<Parameters>(arguments)...);
    return result == CUDA_SUCCESS ? cudaSuccess : runtimeError(result);
  }
};

}  // namespace heddle::runtime
