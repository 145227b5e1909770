#include "cli/devices.h"

#include <algorithm>

#include "device/model/model.h"
#include "os/this_process.h"
#include "toolchain/cc/architecture.h"

namespace heddle::cli {
namespace {

/// A model limits what a program sees, not its instructions, so one older than the default target gets that target.
unsigned modelArchitecture() {
  const device::Model* model = device::findModel(os::variable("HEDDLE_MODEL"));
  return std::max(compiler::Architecture{}.number, model != nullptr ? model->major * 10 + model->minor : 0);
}

}  // namespace

int attributeOf(const client::Driver& driver, CUdevice device, CUdevice_attribute which) {
  int value = 0;
  HEDDLE_CALL(driver, cuDeviceGetAttribute, &value, which, device);
  return value;
}

Result<DeviceTarget> chooseTarget() {
  HEDDLE_LET(asked, client::deviceInEnvironment());
  if (asked != client::Device::Cpu) {
    const Result<client::Driver> gpu = client::Driver::open(client::Device::Gpu);
    if (gpu) {
      const int major = attributeOf(*gpu, 0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
      const int minor = attributeOf(*gpu, 0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
      return DeviceTarget{false, compiler::nearestArchitecture(major * 10 + minor)};
    }
    if (asked == client::Device::Gpu) return gpu.error();
  }
  return DeviceTarget{true, modelArchitecture()};
}

}  // namespace heddle::cli
