// Which driver a process uses.
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <vector>

#include "api/client/driver.h"
#include "os/files.h"
#include "os/this_process.h"

/// The installation that built the program. heddle's compiler defines it.
extern "C" [[gnu::weak]] const char __heddle_home[];

namespace heddle::client {
namespace {

constexpr const char* kGpuDriver = "libcuda.so.1";
constexpr const char* kCpuDriver = "libheddle-driver.so";
/// The first driver that reads PTX 8.5, which the compiler writes.
constexpr int kOldestDriver = 12050;

std::string explainStartFailure(const Driver& driver, CUresult error) {
  if (driver.extension != nullptr) return "it does not start";  // It says why itself.
  if (error == CUDA_ERROR_STUB_LIBRARY) return "it is only a stub library";
  if (error == CUDA_ERROR_NO_DEVICE) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible == nullptr ? "it finds no GPU"
                              : std::string("it finds no GPU with CUDA_VISIBLE_DEVICES=\"") + visible + '"';
  }
  const char* name = nullptr;
  HEDDLE_CALL(driver, cuGetErrorName, error, &name);
  return "cuInit fails with " + (name != nullptr ? name : "error " + std::to_string(error));
}

Result<Driver> startDriver(os::Library library, const std::string& file) {
  const auto unusable = [&](CUresult error, const std::string& why) {
    return failure(error, "cannot use " + file + ": " + why);
  };
  for (const char* name : {"cuInit", "cuDriverGetVersion", "cuDeviceGetCount"}) {
    if (library.find(name) == nullptr) return unusable(CUDA_ERROR_STUB_LIBRARY, "it lacks the driver API");
  }
  Driver driver = {library};
  CUresult error = HEDDLE_CALL(driver, cuInit, 0);
  driver.extension = extensionOf(library);
  int count = 0;
  if (error == CUDA_SUCCESS) error = HEDDLE_CALL(driver, cuDeviceGetCount, &count);
  if (error == CUDA_SUCCESS && count == 0) error = CUDA_ERROR_NO_DEVICE;
  if (error != CUDA_SUCCESS) return unusable(error, explainStartFailure(driver, error));
  int version = 0;
  if (HEDDLE_CALL(driver, cuDriverGetVersion, &version) != CUDA_SUCCESS || version < kOldestDriver) {
    return unusable(CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, "it is older than CUDA 12.5; update the driver");
  }
  return driver;
}

Result<Driver> openGpuDriver() {
  os::Library library = os::Library::open(kGpuDriver);
  if (!library) {
    return failure(CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, "NVIDIA's driver does not load: " + os::Library::lastError());
  }
  Result<Driver> driver = startDriver(library, kGpuDriver);
  // This frees the name for heddle's driver, so that libraries which open it themselves reach the same device.
  if (!driver) library.close();
  return driver;
}

/// heddle's driver, if the program has loaded it. Once loaded, it answers to the name of NVIDIA's.
os::Library loadedCpuDriver() {
  os::Library library = os::Library::ifLoaded(kGpuDriver);
  if (!library || extensionOf(library) != nullptr) return library;
  library.close();
  return {};
}

/// The folder above the one that really holds the first `heddle` on PATH, or nothing.
std::string homeOnPath() {
  const std::string folders = os::variable("PATH");
  for (std::string_view rest = folders; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    const std::string command = std::string(folder.empty() ? "." : folder) + "/heddle";
    std::error_code missing;
    const std::string path = std::filesystem::canonical(command, missing);
    constexpr std::string_view kInHome = "/bin/heddle";
    if (path.ends_with(kInHome)) return path.substr(0, path.size() - kInHome.size());
  }
  return {};
}

std::vector<std::string> cpuDriverCandidates() {
  std::vector<std::string> files;
  const auto addHome = [&](std::string_view home) {
    if (!home.empty()) files.push_back(std::string(home) + "/lib/heddle/lib64/" + kCpuDriver);
  };
  addHome(os::variable("HEDDLE_HOME"));
  if (&__heddle_home != nullptr) addHome(__heddle_home);
  files.emplace_back(kCpuDriver);  // By the run path, which also names the installation that built the program.
  addHome(homeOnPath());
  return files;
}

Result<Driver> openCpuDriver() {
  if (os::Library loaded = loadedCpuDriver()) return startDriver(loaded, "the CPU device");
  for (const std::string& file : cpuDriverCandidates()) {
    if (const os::Library library = os::Library::open(file)) return startDriver(library, "the CPU device");
    if (file != kCpuDriver && os::exists(file)) {
      return failure(CUDA_ERROR_NO_DEVICE, std::string("the CPU device does not load: ") + os::Library::lastError());
    }
  }
  return failure(CUDA_ERROR_NO_DEVICE,
                 "the CPU device was not found: set HEDDLE_HOME to the folder that holds bin/heddle, "
                 "or put heddle on PATH");
}

Result<Driver> requireGpu() {
  Result<Driver> gpu = openGpuDriver();
  if (gpu && gpu->extension != nullptr) gpu = failure(CUDA_ERROR_NO_DEVICE, "libcuda.so.1 is heddle's CPU device");
  if (gpu) return gpu;
  return failure(gpu.error().code, "HEDDLE_DEVICE is gpu, but " + gpu.error().message);
}

Result<Driver> preferGpu() {
  Result<Driver> gpu = openGpuDriver();
  if (gpu) return gpu;
  Result<Driver> cpu = openCpuDriver();
  if (cpu) return cpu;
  return failure(cpu.error().code, cpu.error().message + " (and there is no GPU: " + gpu.error().message + ")");
}

}  // namespace

Result<Device> deviceInEnvironment() {
  const std::string wanted = os::variable("HEDDLE_DEVICE");
  if (wanted.empty() || wanted == "auto") return Device::Auto;
  if (wanted == "cpu") return Device::Cpu;
  if (wanted == "gpu") return Device::Gpu;
  return failure(CUDA_ERROR_NOT_INITIALIZED, "HEDDLE_DEVICE is \"" + wanted + "\"; it must be auto, cpu or gpu");
}

const HeddleExtension* extensionOf(os::Library library) {
  const void* table = nullptr;
  const CUresult result = HEDDLE_CALL(Driver{library}, cuGetExportTable, &table, &kHeddleExtensionId);
  return result == CUDA_SUCCESS ? static_cast<const HeddleExtension*>(table) : nullptr;
}

Result<Driver> Driver::open(Device device) {
  return device == Device::Cpu ? openCpuDriver() : device == Device::Gpu ? requireGpu() : preferGpu();
}

}  // namespace heddle::client
