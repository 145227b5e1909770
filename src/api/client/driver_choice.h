// Which driver a process uses: NVIDIA's, or heddle's CPU device. It needs nothing else of the runtime.
#pragma once

#include <string>

#include "cuda.h"
#include "heddle/driver_extension.h"
#include "os/library.h"

namespace heddle::runtime {

struct DriverChoice {
  /// Empty when there is no driver to use: `error` and `reason` then say why.
  os::Library library;
  /// Null unless the driver is heddle's.
  const HeddleExtension* extension = nullptr;
  CUresult error = CUDA_SUCCESS;
  std::string reason;
};

/// Loads and initialises the driver that HEDDLE_DEVICE asks for. `auto`, the default, takes the libcuda.so.1 that
/// the program itself would get, if that has a device, and otherwise heddle's.
DriverChoice chooseDriver();

}  // namespace heddle::runtime
