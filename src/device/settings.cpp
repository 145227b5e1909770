#include "device/settings.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstdlib>

#include "abi/result.h"
#include "os/machine.h"

namespace heddle::device {
namespace {

constexpr uint32_t kMaxThreads = 1024;

std::string variable(const char* name, std::string fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::move(fallback);
}

Error badValue(const char* name, std::string_view expected) {
  return failure(CUDA_ERROR_INVALID_VALUE, fmt::format("{} is '{}', but must be {}", name, variable(name), expected));
}

Status readCount(const char* name, uint32_t most, uint32_t& count) {
  const std::string text = variable(name);
  if (text.empty()) return {};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && *end == '\0' && count >= 1 && count <= most) return {};
  return badValue(name, fmt::format("a number from 1 to {}", most));
}

Status readNumber(const char* name, std::optional<uint64_t>& number) {
  const std::string text = variable(name);
  if (text.empty()) return {};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.emplace());
  return error == std::errc() && *end == '\0' ? Status() : badValue(name, "a whole number");
}

/// The list in CUDA_VISIBLE_DEVICES ends at its first bad entry. One that names no virtual GPU is meant for real ones.
uint32_t visibleDevices(uint32_t count) {
  const std::string list = variable("CUDA_VISIBLE_DEVICES");
  uint32_t named = 0;
  for (const char* at = list.c_str();; ++at) {
    uint32_t ordinal = 0;
    const auto [end, error] = std::from_chars(at, list.c_str() + list.size(), ordinal);
    if (error != std::errc() || ordinal >= count) break;
    named |= 1U << ordinal;
    at = end;
    if (*at != ',') break;
  }
  return named == 0 ? count : std::popcount(named);
}

std::string modelKeys() {
  std::string keys;
  for (const Model& model : models()) keys += fmt::format("{}{}", keys.empty() ? "one of " : ", ", model.key);
  return keys;
}

}  // namespace

Result<Settings> Settings::fromEnvironment() {
  Settings settings = {.model = findModel(variable("HEDDLE_MODEL")),
                       .verifiesCompiler = variable("HEDDLE_JIT_VERIFY") == "1",
                       .threads = os::coresOfRank(),
                       .verbose = variable("HEDDLE_VERBOSE", "0") != "0",
                       .launchesBlock = variable("CUDA_LAUNCH_BLOCKING") == "1"};
  if (settings.model == nullptr) return badValue("HEDDLE_MODEL", modelKeys());
  const std::optional<abi::Tier> tier = abi::tierNamed(variable("HEDDLE_TIER", "auto"));
  if (!tier) return badValue("HEDDLE_TIER", "one of auto, warp, thread");
  settings.tier = *tier;
  const std::string numerics = variable("HEDDLE_NUMERICS");
  if (!numerics.empty() && numerics != "fast" && numerics != "exact")
    return badValue("HEDDLE_NUMERICS", "fast or exact");
  settings.numerics = numerics == "exact" ? Numerics::Exact : Numerics::Fast;
  HEDDLE_TRY(readNumber("HEDDLE_INTERIM_BLOCKS", settings.interimBlocks));
  HEDDLE_TRY(readNumber("HEDDLE_SHUFFLE", settings.shuffle));
  if (settings.shuffle) settings.threads = 1;  // So that a seed can be replayed.
  HEDDLE_TRY(readCount("HEDDLE_THREADS", kMaxThreads, settings.threads));
  HEDDLE_TRY(readCount("HEDDLE_DEVICES", kMaxDevices, settings.devices));
  settings.devices = visibleDevices(settings.devices);
  const Result<CacheFolder> kernels = CacheFolder::open("kernels");
  if (!kernels) return failure(CUDA_ERROR_INVALID_VALUE, kernels.error().message);
  settings.kernelFolder = *kernels;
  return settings;
}

}  // namespace heddle::device
