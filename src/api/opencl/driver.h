// The driver that the process runs on: NVIDIA's, or the CPU device, by the same rules as for CUDA.
#pragma once

#include "api/client/driver_choice.h"
#include "api/opencl/errors.h"

namespace heddle::opencl {

/// Loads it at the first call.
const runtime::DriverChoice& driver();

/// Whether `heddle check` or another tool watches the process.
bool isObserved();

void* driverSymbol(const char* name);

/// OpenCL's codes say little of a fault in a kernel, so such a failure is also explained on stderr.
Status checkDriver(CUresult result);

}  // namespace heddle::opencl

/// A function of the driver, by its exported name.
#define DRIVER_FUNCTION(name)                                          \
  ([] {                                                                \
    static void* const symbol = ::heddle::opencl::driverSymbol(#name); \
    return reinterpret_cast<decltype(&::name)>(symbol);                \
  }())

/// Calls it, and gives a Status.
#define DRIVER(name, ...) ::heddle::opencl::checkDriver(DRIVER_FUNCTION(name)(__VA_ARGS__))
