// The process's driver, and calls into it.
//
//   HEDDLE_TRY(DRIVER(cuMemAlloc_v2)(&pointer, bytes));
//
// DRIVER takes the exported name, converts the runtime's types to their twins in the driver API, and gives a
// cudaError_t.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <type_traits>

#include "api/runtime/thread_state.h"
#include "heddle/driver_extension.h"
#include "support/error.h"

#define DRIVER(name) (::heddle::runtime::DriverFunction<#name, decltype(::name)>::call)

namespace heddle::runtime {

/// Loads the driver at the first call. A failure is explained once on stderr, and is final.
cudaError_t loadDriver();

/// heddle's additions to the driver API. Null with NVIDIA's driver, and before `loadDriver`.
const HeddleExtension* driverExtension();

/// The same, but only while a tool watches the process.
inline constinit std::atomic<const HeddleExtension*> observedDriver = nullptr;

/// The driver's function, or its twin for per-thread default streams if that is asked for and exists. May be null.
void* findDriverSymbol(const char* name, bool perThreadStream);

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

template <size_t Size>
struct SymbolName {
  constexpr SymbolName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size];
};

template <SymbolName Name, class Signature>
class DriverFunction;

/// Looked up at its first use, so a program pays for what it calls, and an older driver fails only in what it lacks.
template <SymbolName Name, class... Parameters>
class DriverFunction<Name, CUresult(Parameters...)> {
 public:
  template <class... Arguments>
  static cudaError_t call(Arguments... arguments) {
    return invoke(convert<Parameters>(arguments)...);
  }

 private:
  static cudaError_t invoke(Parameters... arguments) {
    const bool perThread = thisThread.perThreadStream;
    void* address = addresses_[perThread].load(std::memory_order_relaxed);
    if (address == nullptr) [[unlikely]] {
      address = findDriverSymbol(Name.text, perThread);
      if (address == nullptr) return cudaErrorCallRequiresNewerDriver;
      addresses_[perThread].store(address, std::memory_order_relaxed);
    }
    const CUresult result = reinterpret_cast<CUresult (*)(Parameters...)>(address)(arguments...);
    return result == CUDA_SUCCESS ? cudaSuccess : runtimeError(result);
  }

  static inline constinit std::atomic<void*> addresses_[2] = {};
};

}  // namespace heddle::runtime
