// What the environment asks of the device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "abi/code_options.h"
#include "device/model/model.h"
#include "support/cache.h"
#include "support/error.h"

namespace heddle::device {

inline constexpr uint32_t kMaxDevices = 16;

/// Exact gives the sums of the tensor cores an H100's bits.
enum class Numerics : uint8_t { Fast, Exact };

struct Settings {
  const Model* model = nullptr;      ///< HEDDLE_MODEL
  abi::Tier tier = abi::Tier::Auto;  ///< HEDDLE_TIER
  /// HEDDLE_INTERIM_BLOCKS: how many blocks each kernel runs on the thread tier first, whatever that costs.
  std::optional<uint64_t> interimBlocks;
  bool verifiesCompiler = false;            ///< HEDDLE_JIT_VERIFY, under which a crash of the compiler is an error.
  Numerics numerics = Numerics::Fast;       ///< HEDDLE_NUMERICS
  uint32_t threads = 1;                     ///< HEDDLE_THREADS
  uint32_t devices = 1;                     ///< HEDDLE_DEVICES
  std::optional<CacheFolder> kernelFolder;  ///< HEDDLE_CACHE_DIR and HEDDLE_CACHE_SIZE
  std::optional<uint64_t> shuffle;          ///< HEDDLE_SHUFFLE
  bool verbose = false;                     ///< HEDDLE_VERBOSE
  bool launchesBlock = false;               ///< CUDA_LAUNCH_BLOCKING

  /// Fails on a value that makes no sense, and says which ones do.
  static Result<Settings> fromEnvironment();
};

}  // namespace heddle::device
