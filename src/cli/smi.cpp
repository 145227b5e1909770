// The toolkit's nvidia-smi and __nvcc_device_query, as far as build scripts and job scripts use them.
#include <fmt/format.h>
#include <nvml.h>

#include <algorithm>
#include <array>

#include "cli/command_line.h"
#include "cli/devices.h"
#include "cli/program.h"
#include "cli/search_paths.h"
#include "os/files.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

/// A device's fields, by the names that --query-gpu takes.
using Fields = std::map<std::string, std::string>;

/// What the CPU device cannot measure. A GPU that lacks a sensor answers [N/A] too.
constexpr std::array kSensors = {"temperature.", "utilization.", "power.", "fan.", "pstate", "pcie.", "ecc.", "serial"};

#define NVML(name, ...) (nvml.find<decltype(name)>(#name)(__VA_ARGS__) == NVML_SUCCESS)

Result<Fields> readFields(os::Library nvml, unsigned index) {
  std::array<char, NVML_DEVICE_NAME_V2_BUFFER_SIZE> name{}, uuid{}, driver{};
  nvmlDevice_t device = nullptr;
  nvmlMemory_t memory{};
  nvmlPciInfo_t pci{};
  int major = 0, minor = 0;
  unsigned coreClock = 0, memoryClock = 0;
  const bool answered = NVML(nvmlDeviceGetHandleByIndex_v2, index, &device) &&
                        NVML(nvmlDeviceGetName, device, name.data(), name.size()) &&
                        NVML(nvmlDeviceGetUUID, device, uuid.data(), uuid.size()) &&
                        NVML(nvmlDeviceGetMemoryInfo, device, &memory) && NVML(nvmlDeviceGetPciInfo_v3, device, &pci) &&
                        NVML(nvmlDeviceGetCudaComputeCapability, device, &major, &minor) &&
                        NVML(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_SM, &coreClock) &&
                        NVML(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_MEM, &memoryClock) &&
                        NVML(nvmlSystemGetDriverVersion, driver.data(), driver.size());
  if (!answered) return Error{fmt::format("device {} does not answer", index)};
  const auto mebibytes = [](unsigned long long bytes) { return fmt::format("{} MiB", bytes >> 20); };
  return Fields{{"index", std::to_string(index)},
                {"name", name.data()},
                {"uuid", uuid.data()},
                {"pci.bus_id", pci.busId},
                {"driver_version", driver.data()},
                {"compute_cap", fmt::format("{}.{}", major, minor)},
                {"compute_mode", "Default"},
                {"clocks.max.sm", fmt::format("{} MHz", coreClock)},
                {"clocks.max.memory", fmt::format("{} MHz", memoryClock)},
                {"memory.total", mebibytes(memory.total)},
                {"memory.used", mebibytes(memory.used)},
                {"memory.free", mebibytes(memory.free)}};
}

Result<std::vector<Fields>> readDevices() {
  const os::Library nvml = os::Library::open(toolkitFolder() / "lib64/libnvidia-ml.so.1");
  if (!nvml) return Error{os::Library::lastError()};
  unsigned count = 0;
  if (!NVML(nvmlInit_v2) || !NVML(nvmlDeviceGetCount_v2, &count)) return Error{"the device does not start"};
  std::vector<Fields> devices;
  for (unsigned index = 0; index < count; ++index) {
    Result<Fields> fields = readFields(nvml, index);
    HEDDLE_TRY(fields);
    (*fields)["count"] = std::to_string(count);
    devices.push_back(std::move(*fields));
  }
  return devices;
}

#undef NVML

Result<std::string> fieldValue(const Fields& device, std::string name, bool withUnit) {
  if (name == "gpu_bus_id") name = "pci.bus_id";
  if (name.starts_with("gpu_")) name.erase(0, 4);
  if (std::ranges::any_of(kSensors, [&](const char* start) { return name.starts_with(start); })) {
    return std::string("[N/A]");
  }
  const auto found = device.find(name);
  if (found == device.end()) {
    std::string known;
    for (const auto& field : device) known += " " + field.first;
    return Error{"there is no field '" + name + "'; the fields are:" + known};
  }
  const bool hasUnit = name.starts_with("memory.") || name.starts_with("clocks.");
  return hasUnit && !withUnit ? found->second.substr(0, found->second.find(' ')) : found->second;
}

Status printQuery(const std::vector<Fields>& devices, std::string query, const std::string& format) {
  const Words options = splitList(format, ',');
  const auto has = [&](const char* option) { return std::ranges::count(options, option) != 0; };
  if (!has("csv")) return Error{"--query-gpu needs --format=csv, with noheader and nounits if wanted"};
  std::erase(query, ' ');
  Words header;
  std::vector<Words> rows(devices.size());
  for (const std::string& name : splitList(query, ',')) {
    header.push_back(name + (name.starts_with("memory.") ? " [MiB]" : name.starts_with("clocks.") ? " [MHz]" : ""));
    for (size_t at = 0; at < devices.size(); ++at) {
      const Result<std::string> value = fieldValue(devices[at], name, !has("nounits"));
      HEDDLE_TRY(value);
      rows[at].push_back(*value);
    }
  }
  if (!has("noheader")) rows.insert(rows.begin(), header);
  for (const Words& row : rows) fmt::print("{}\n", fmt::join(row, ", "));
  return {};
}

void printBanner() {
  fmt::print(
      "heddle {0}, standing in for nvidia-smi. The devices are virtual: `heddle info` describes them.\n"
      "NVIDIA-SMI {0}    Driver Version: {0}    CUDA Version: {1}.{2}\n",
      version(), compiler::kCudaMajor, compiler::kCudaMinor);
}

void printOverview(const std::vector<Fields>& devices) {
  constexpr std::string_view kRow = "{:>3}  {:<40}  {:<10}  {:>12}  {:>12}\n";
  printBanner();
  fmt::print("\n");
  fmt::print(kRow, "GPU", "Name", "Capability", "Memory", "Free");
  for (const Fields& device : devices) {
    fmt::print(kRow, device.at("index"), device.at("name"), device.at("compute_cap"), device.at("memory.total"),
               device.at("memory.free"));
  }
}

/// Where programs run on a GPU, its own nvidia-smi has the answers.
ExitStatus runNvidiaSmi(const Words& words) {
  std::error_code ignored;
  for (const std::filesystem::path folder : splitList(os::variable("PATH"), ':')) {
    const bool isOurs = std::filesystem::exists(folder / "heddle-jit", ignored);
    Command command = {folder / "nvidia-smi"};
    if (isOurs || !os::canExecute(command[0])) continue;
    compiler::append(command, words);
    const Result<ProcessResult> result = runInForeground(command);
    HEDDLE_TRY(result);
    return result->status;
  }
  return Error{"programs run on a GPU here, but NVIDIA's nvidia-smi is not on PATH; `heddle info` describes the GPU"};
}

}  // namespace

ExitStatus smiCommand(const Words& words) {
  const Result<DeviceTarget> target = chooseTarget();
  HEDDLE_TRY(target);
  if (!target->isCpu) return runNvidiaSmi(words);

  CommandLine commandLine("nvidia-smi [options]", "heddle's stand-in for nvidia-smi, which lists the virtual GPUs.",
                          "Example:\n  nvidia-smi --query-gpu=name,compute_cap --format=csv,noheader");
  std::string query, format, chosen;
  bool list = false, versionOnly = false;
  commandLine.addFlag("-L,--list-gpus", list, "Print a line for each device");
  commandLine.addFlag("--version", versionOnly, "Print the versions");
  commandLine.addValue("-i,--id", "LIST", chosen, "Only these devices, by index or UUID");
  commandLine.addValue("--query-gpu", "LIST", query, "Print these fields, such as name,compute_cap,memory.total");
  commandLine.addValue("--format", "csv[,noheader][,nounits]", format, "How to print them");
  const Result<std::optional<Words>> rest = commandLine.parse(words);
  HEDDLE_TRY(rest);
  if (!*rest) return 0;
  if (!(*rest)->empty()) return Error{"heddle's nvidia-smi does not take " + (*rest)->front() + "; see --help"};

  Result<std::vector<Fields>> devices = readDevices();
  HEDDLE_TRY(devices);
  const Words ids = splitList(chosen, ',');
  std::erase_if(*devices, [&](const Fields& device) {
    return !ids.empty() &&
           std::ranges::count(ids, device.at("index")) + std::ranges::count(ids, device.at("uuid")) == 0;
  });
  if (devices->empty()) return Error{"there is no device " + chosen + "; `nvidia-smi -L` lists them"};

  if (versionOnly) {
    printBanner();
  } else if (!query.empty()) {
    HEDDLE_TRY(printQuery(*devices, query, format));
  } else if (list) {
    for (const Fields& device : *devices) {
      fmt::print("GPU {}: {} (UUID: {})\n", device.at("index"), device.at("name"), device.at("uuid"));
    }
  } else {
    printOverview(*devices);
  }
  return 0;
}

ExitStatus deviceQueryCommand(const Words&) {
  const Result<DeviceTarget> target = chooseTarget();
  HEDDLE_TRY(target);
  fmt::print("{}\n", target->architecture);
  return 0;
}

}  // namespace heddle::cli
