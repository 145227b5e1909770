#include <fmt/core.h>

#include <array>

#include "cli/command_line.h"
#include "cli/devices.h"
#include "cli/diagnosis.h"
#include "os/cpu.h"
#include "os/this_process.h"

namespace heddle::cli {
namespace {

std::string vectorUnit() {
  if (const std::string asked = os::variable("HEDDLE_CPU"); !asked.empty() && asked != "native")
    return "those of " + asked + ", by HEDDLE_CPU";
  return os::withWidestVectors([](auto vectors) { return fmt::format("{}, {} bits", vectors.kName, vectors.kBits); });
}

void printLimits(const client::Driver& driver, CUdevice device) {
  const auto value = [&](CUdevice_attribute which) { return attributeOf(driver, device, which); };
  const auto number = [&](const char* label, CUdevice_attribute which, const char* unit) {
    printInfoRow(label, fmt::format("{}{}", value(which), unit));
  };
  const auto extent = [&](const char* label, CUdevice_attribute x, CUdevice_attribute y, CUdevice_attribute z) {
    printInfoRow(label, fmt::format("{} x {} x {}", value(x), value(y), value(z)));
  };
  size_t bytes = 0;
  HEDDLE_CALL(driver, cuDeviceTotalMem_v2, &bytes, device);
  printInfoRow("Global memory", fmt::format("{} MiB", bytes >> 20));
  number("L2 cache", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, " bytes");
  number("Constant memory", CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, " bytes");
  number("Shared memory per block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, " bytes");
  number("Shared memory per multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, " bytes");
  number("Registers per block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, "");
  number("Warp size", CU_DEVICE_ATTRIBUTE_WARP_SIZE, "");
  number("Threads per block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "");
  number("Threads per multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, "");
  extent("Largest block", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
         CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  extent("Largest grid", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
         CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
}

void printDevices(const client::Driver& driver) {
  int count = 0;
  HEDDLE_CALL(driver, cuDeviceGetCount, &count);
  for (CUdevice device = 0; device < count; ++device) {
    const auto value = [&](CUdevice_attribute which) { return attributeOf(driver, device, which); };
    HeddleDeviceInfo info{};
    const bool isVirtual =
        driver.extension != nullptr && driver.extension->describeDevice(device, &info) == CUDA_SUCCESS;
    std::array<char, 256> name{};
    HEDDLE_CALL(driver, cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);
    fmt::print("{} {}: {}\n", isVirtual ? "CPU device" : "GPU", device, name.data());
    printInfoRow("Compute capability", fmt::format("{}.{}", value(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                                   value(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
    const int multiprocessors = value(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    printInfoRow("Multiprocessors",
                 isVirtual ? fmt::format("{} of {} cores each, {} in all", multiprocessors, info.coresPerMultiprocessor,
                                         multiprocessors * info.coresPerMultiprocessor)
                           : std::to_string(multiprocessors));
    printLimits(driver, device);
    if (isVirtual) printInfoRow("Workers", std::to_string(info.workers));
    if (isVirtual) printInfoRow("The CPU's vectors", vectorUnit());
    fmt::print("\n");
  }
}

Status printAllDevices() {
  // Once heddle's driver is loaded, it answers to the name of NVIDIA's.
  HEDDLE_LET(asked, client::deviceInEnvironment());
  const Result<client::Driver> gpu = client::Driver::open(client::Device::Gpu);
  if (!gpu && asked == client::Device::Gpu) return gpu.error();
  const Result<client::Driver> cpu = client::Driver::open(client::Device::Cpu);
  fmt::print("Programs run on the {}.{}\n\n", gpu && asked != client::Device::Cpu ? "GPU" : "CPU device",
             gpu ? "" : " No GPU was found.");
  if (gpu) printDevices(*gpu);
  if (cpu) printDevices(*cpu);
  HEDDLE_TRY(cpu);
  return {};
}

}  // namespace

ExitStatus infoCommand(const Words& words) {
  CommandLine commandLine("info [options]", "Describe the devices and the state of the installation.",
                          "Example:\n  heddle info --model k40");
  commandLine.addDeviceOptions();
  const Result<std::optional<Words>> rest = commandLine.parse(words);
  HEDDLE_TRY(rest);
  if (!*rest) return 0;
  if (!(*rest)->empty()) return Error{"`heddle info` does not take " + (*rest)->front()};

  // A setting that keeps the device from starting is no fault of the installation.
  if (probeDriver()) HEDDLE_TRY(printAllDevices());
  HEDDLE_TRY(diagnoseInstallation());
  return 0;
}

}  // namespace heddle::cli
