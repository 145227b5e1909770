#include "cli/devices.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "device/model/model.h"
#include "os/this_process.h"
#include "toolchain/cc/architecture.h"

namespace heddle::cli {
namespace {

template <class... Arguments>
void callDriver(os::Library library, const char* name, Arguments... arguments) {
  if (void* function = library.find(name)) reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

/// A model limits what a program sees, not its instructions, so one older than the default target gets that target.
unsigned modelArchitecture() {
  const device::Model* model = device::findModel(os::variable("HEDDLE_MODEL"));
  return std::max(compiler::Architecture{}.number, model != nullptr ? model->major * 10 + model->minor : 0);
}

}  // namespace

Result<LoadedDriver> LoadedDriver::open(const char* device) {
  const std::string asked = os::variable("HEDDLE_DEVICE");
  os::setVariable("HEDDLE_DEVICE", device);
  LoadedDriver driver;
  driver.choice_ = runtime::chooseDriver();
  os::setVariable("HEDDLE_DEVICE", asked.empty() ? "auto" : asked);
  if (!driver.choice_.library) return Error{driver.choice_.reason};
  return driver;
}

int LoadedDriver::deviceCount() const {
  int count = 0;
  callDriver(choice_.library, "cuDeviceGetCount", &count);
  return count;
}

std::string LoadedDriver::name(CUdevice device) const {
  std::array<char, 256> text{};
  callDriver(choice_.library, "cuDeviceGetName", text.data(), static_cast<int>(text.size() - 1), device);
  return text.data();
}

size_t LoadedDriver::memoryBytes(CUdevice device) const {
  size_t bytes = 0;
  callDriver(choice_.library, "cuDeviceTotalMem_v2", &bytes, device);
  return bytes;
}

int LoadedDriver::attribute(CUdevice device, CUdevice_attribute which) const {
  int value = 0;
  callDriver(choice_.library, "cuDeviceGetAttribute", &value, which, device);
  return value;
}

Result<DeviceTarget> chooseTarget() {
  const std::string asked = os::variable("HEDDLE_DEVICE");
  if (asked != "cpu") {
    const Result<LoadedDriver> gpu = LoadedDriver::open("gpu");
    if (gpu) {
      const int major = gpu->attribute(0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
      const int minor = gpu->attribute(0, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
      return DeviceTarget{false, static_cast<unsigned>(major >= 9 ? 90 : major * 10 + minor)};
    }
    if (asked == "gpu") return gpu.error();
  }
  return DeviceTarget{true, modelArchitecture()};
}

}  // namespace heddle::cli
