#include "api/client/driver_choice.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <vector>

#include "os/files.h"

/// The installation that built the program. heddle's compiler defines it.
extern "C" [[gnu::weak]] const char __heddle_home[];

namespace heddle::runtime {
namespace {

constexpr const char* kGpuDriver = "libcuda.so.1";
constexpr const char* kCpuDriver = "libheddle-driver.so";
/// The first driver that reads PTX 8.5, which the compiler writes.
constexpr int kOldestDriver = 12050;

#define SYMBOL(library, name) (library).find<decltype(::name)>(#name)

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

DriverChoice noDriver(CUresult error, std::string reason) { return {.error = error, .reason = std::move(reason)}; }

const HeddleExtension* extensionOf(os::Library library) {
  const auto getTable = SYMBOL(library, cuGetExportTable);
  const void* table = nullptr;
  if (getTable == nullptr || getTable(&table, &kHeddleExtensionId) != CUDA_SUCCESS) return nullptr;
  return static_cast<const HeddleExtension*>(table);
}

std::string explainStartFailure(os::Library library, CUresult error) {
  if (extensionOf(library) != nullptr) return "it does not start";  // It says why itself.
  if (error == CUDA_ERROR_STUB_LIBRARY) return "it is only a stub library";
  if (error == CUDA_ERROR_NO_DEVICE) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible == nullptr ? "it finds no GPU"
                              : std::string("it finds no GPU with CUDA_VISIBLE_DEVICES=\"") + visible + '"';
  }
  const auto getName = SYMBOL(library, cuGetErrorName);
  const char* name = nullptr;
  if (getName != nullptr) getName(error, &name);
  return "cuInit fails with " + (name != nullptr ? name : "error " + std::to_string(error));
}

DriverChoice startDriver(os::Library library, const std::string& file) {
  const auto unusable = [&](CUresult error, const std::string& why) {
    return noDriver(error, "cannot use " + file + ": " + why);
  };
  const auto init = SYMBOL(library, cuInit);
  const auto getVersion = SYMBOL(library, cuDriverGetVersion);
  const auto getCount = SYMBOL(library, cuDeviceGetCount);
  if (init == nullptr || getVersion == nullptr || getCount == nullptr) {
    return unusable(CUDA_ERROR_STUB_LIBRARY, "it lacks the driver API");
  }
  CUresult error = init(0);
  int count = 0;
  if (error == CUDA_SUCCESS) error = getCount(&count);
  if (error == CUDA_SUCCESS && count == 0) error = CUDA_ERROR_NO_DEVICE;
  if (error != CUDA_SUCCESS) return unusable(error, explainStartFailure(library, error));
  int version = 0;
  if (getVersion(&version) != CUDA_SUCCESS || version < kOldestDriver) {
    return unusable(CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, "it is older than CUDA 12.5; update the driver");
  }
  return {.library = library, .extension = extensionOf(library)};
}

DriverChoice openGpuDriver() {
  os::Library library = os::Library::open(kGpuDriver);
  if (!library) {
    return noDriver(CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER,
                    std::string("NVIDIA's driver does not load: ") + os::Library::lastError());
  }
  DriverChoice choice = startDriver(library, kGpuDriver);
  // This frees the name for heddle's driver, so that libraries which open it themselves reach the same device.
  if (!choice.library) library.close();
  return choice;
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
  for (std::string_view rest = environment("PATH"); !rest.empty();) {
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
  addHome(environment("HEDDLE_HOME"));
  if (&__heddle_home != nullptr) addHome(__heddle_home);
  files.emplace_back(kCpuDriver);  // By the run path, which also names the installation that built the program.
  addHome(homeOnPath());
  return files;
}

DriverChoice openCpuDriver() {
  if (os::Library loaded = loadedCpuDriver()) return startDriver(loaded, "the CPU device");
  for (const std::string& file : cpuDriverCandidates()) {
    if (const os::Library library = os::Library::open(file)) return startDriver(library, "the CPU device");
    if (file != kCpuDriver && os::exists(file)) {
      return noDriver(CUDA_ERROR_NO_DEVICE, std::string("the CPU device does not load: ") + os::Library::lastError());
    }
  }
  return noDriver(CUDA_ERROR_NO_DEVICE,
                  "the CPU device was not found: set HEDDLE_HOME to the folder that holds bin/heddle, "
                  "or put heddle on PATH");
}

DriverChoice requireGpu() {
  DriverChoice gpu = openGpuDriver();
  if (gpu.extension != nullptr) gpu = noDriver(CUDA_ERROR_NO_DEVICE, "libcuda.so.1 is heddle's CPU device");
  if (!gpu.library) gpu.reason = "HEDDLE_DEVICE is gpu, but " + gpu.reason;
  return gpu;
}

DriverChoice preferGpu() {
  DriverChoice gpu = openGpuDriver();
  if (gpu.library) return gpu;
  DriverChoice cpu = openCpuDriver();
  if (!cpu.library) cpu.reason += " (and there is no GPU: " + gpu.reason + ")";
  return cpu;
}

#undef SYMBOL

}  // namespace

DriverChoice chooseDriver() {
  const std::string_view wanted = environment("HEDDLE_DEVICE");
  if (wanted.empty() || wanted == "auto") return preferGpu();
  if (wanted == "cpu") return openCpuDriver();
  if (wanted == "gpu") return requireGpu();
  return noDriver(CUDA_ERROR_NOT_INITIALIZED,
                  "HEDDLE_DEVICE is \"" + std::string(wanted) + "\"; it must be auto, cpu or gpu");
}

}  // namespace heddle::runtime
