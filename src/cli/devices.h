// The drivers, as the command sees them.
#pragma once

#include "api/client/driver.h"
#include "support/error.h"

namespace heddle::cli {

/// 0 if the driver does not say.
int attributeOf(const client::Driver& driver, CUdevice device, CUdevice_attribute which);

/// What HEDDLE_DEVICE and HEDDLE_MODEL come to on this machine.
struct DeviceTarget {
  bool isCpu = true;
  /// What to compile for, such as 90.
  unsigned architecture = 0;
};

Result<DeviceTarget> chooseTarget();

}  // namespace heddle::cli
