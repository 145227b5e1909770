// The one way to choose and call a driver: NVIDIA's, or heddle's CPU device.
//
//   HEDDLE_TRY(HEDDLE_DRIVER(cuMemAlloc_v2, &address, bytes));
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "cuda.h"
#include "heddle/driver_extension.h"
#include "os/library.h"
#include "support/error.h"

namespace heddle::client {

enum class Device : uint8_t {
  Auto,  ///< The libcuda.so.1 that the program itself would get, if that has a device, and otherwise heddle's.
  Cpu,
  Gpu,
};

/// What HEDDLE_DEVICE says.
Result<Device> deviceInEnvironment();

/// Null unless the library is heddle's driver. Asking does not start the device.
const HeddleExtension* extensionOf(os::Library library);

struct Driver {
  /// Loads and initialises it. An Error has a CUresult.
  static Result<Driver> open(Device device);

  /// Calls a function by its exported name, which it looks up each time.
  template <class Function, class... Arguments>
  CUresult call(const char* name, Arguments... arguments) const {
    Function* function = library.find<Function>(name);
    return function != nullptr ? function(arguments...) : CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
  }

  os::Library library;
  /// Null for NVIDIA's driver.
  const HeddleExtension* extension = nullptr;
};

/// The one that HEDDLE_DEVICE asks for, opened at the first call. Each library of a process comes to the same choice.
const Result<Driver>& processDriver();
/// That driver's extension, or null.
const HeddleExtension* extension();
/// The same, but only while a tool watches the process.
const HeddleExtension* watcher();

/// The failure that a result of this thread's last call stands for, in the driver's words.
Status explain(CUresult result);

enum class DefaultStream : uint8_t { Legacy, PerThread };

/// The function of the process's driver, or its twin for per-thread default streams if it has one. May be null.
void* findFunction(const char* name, DefaultStream stream);

template <size_t Size>
struct SymbolName {
  constexpr SymbolName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size];
};

template <SymbolName Name, class Signature>
class Function;

/// Looked up at its first use, so a program pays for what it calls, and an older driver fails only in what it lacks.
template <SymbolName Name, class... Parameters>
class Function<Name, CUresult(Parameters...)> {
 public:
  static CUresult call(Parameters... arguments) { return callWith(DefaultStream::Legacy, arguments...); }

  static CUresult callWith(DefaultStream stream, Parameters... arguments) {
    std::atomic<void*>& known = addresses_[static_cast<size_t>(stream)];
    void* address = known.load(std::memory_order_relaxed);
    if (address == nullptr) [[unlikely]] {
      address = findFunction(Name.text, stream);
      if (address == nullptr) return CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
      known.store(address, std::memory_order_relaxed);
    }
    return reinterpret_cast<CUresult (*)(Parameters...)>(address)(arguments...);
  }

 private:
  static inline constinit std::atomic<void*> addresses_[2] = {};
};

}  // namespace heddle::client

/// A function of the process's driver, by its exported name. It gives a CUresult.
#define HEDDLE_DRIVER_FUNCTION(name) (::heddle::client::Function<#name, decltype(::name)>::call)
/// Calls it, and gives a Status.
#define HEDDLE_DRIVER(name, ...) ::heddle::client::explain(HEDDLE_DRIVER_FUNCTION(name)(__VA_ARGS__))
/// Calls a function of any Driver, and gives a CUresult.
#define HEDDLE_CALL(driver, name, ...) (driver).call<decltype(::name)>(#name __VA_OPT__(, ) __VA_ARGS__)
