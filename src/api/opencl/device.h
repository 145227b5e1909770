// The platform, and its devices: those of the driver.
#pragma once

#include <array>

#include "api/opencl/answer.h"
#include "api/opencl/driver.h"
#include "api/opencl/object.h"

namespace heddle::opencl {

class Device : public ObjectOf<Device, cl_device_id, CL_INVALID_DEVICE> {
 public:
  static constexpr const char* kNoun = "device";

  struct Limits {
    size_t workGroupItems;
    std::array<size_t, 3> workGroup;
    std::array<size_t, 3> grid;
    size_t localBytes;
  };

  explicit Device(CUdevice ordinal);

  CUdevice ordinal() const { return ordinal_; }
  const Limits& limits() const { return limits_; }
  unsigned attribute(CUdevice_attribute which) const;
  uint64_t memoryBytes();
  uint64_t largestBuffer() { return memoryBytes() / 2; }

  /// Runs `body`, which gives a Status, with the device's primary context current. The thread's own comes back after.
  template <class Body>
  Status run(Body body) {
    HEDDLE_TRY(pushContext());
    const PopContext pop;
    return body();
  }

 private:
  struct PopContext {
    ~PopContext();
  };

  Status pushContext();

  CUdevice ordinal_;
  Limits limits_;
  std::once_flag started_, measured_;
  Status startup_;
  CUcontext context_ = nullptr;
  uint64_t memoryBytes_ = 0;
};

class Platform : public ObjectOf<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  static constexpr const char* kNoun = "platform";
  static constexpr const char* kVendor = "heddle";
  static constexpr const char* kProfile = "FULL_PROFILE";
  static constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);

  static Platform& get();
  /// Null stands for the one platform.
  static Status check(cl_platform_id handle);
  static std::string versionText();

  Result<std::vector<Device*>> devicesOfType(cl_device_type type) const;

 private:
  std::vector<Shared<Device>> devices_;
};

/// Names with their versions, as OpenCL 3.0 lists extensions and features.
std::vector<cl_name_version> withVersion(const std::vector<const char*>& names, cl_version version);
std::string spaced(const std::vector<const char*>& names);
std::vector<const char*> platformExtensions();

Status describeDevice(Device& device, cl_device_info name, const Answer& answer);

}  // namespace heddle::opencl
