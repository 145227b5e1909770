// The drivers, as the command sees them.
#pragma once

#include <string>

#include "api/client/driver_choice.h"
#include "support/error.h"

namespace heddle::cli {

class LoadedDriver {
 public:
  /// `device` is "cpu" or "gpu".
  static Result<LoadedDriver> open(const char* device);

  /// Null for NVIDIA's driver.
  const HeddleExtension* extension() const { return choice_.extension; }

  int deviceCount() const;
  std::string name(CUdevice device) const;
  size_t memoryBytes(CUdevice device) const;
  int attribute(CUdevice device, CUdevice_attribute which) const;

 private:
  runtime::DriverChoice choice_;
};

/// What HEDDLE_DEVICE and HEDDLE_MODEL come to on this machine.
struct DeviceTarget {
  bool isCpu = true;
  /// What to compile for, such as 90.
  unsigned architecture = 0;
};

Result<DeviceTarget> chooseTarget();

}  // namespace heddle::cli
