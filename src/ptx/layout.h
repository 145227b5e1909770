// Where a kernel's parameters and variables lie, and what variables hold at first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "abi/address.h"
#include "ptx/module.h"

namespace heddle::ptx {

/// An H100's limits for one kernel.
inline constexpr uint32_t kMaxStaticSharedBytes = 227 * 1024;
/// Unless the target is specific to an architecture, as sm_90a is.
inline constexpr uint32_t kMaxPortableStaticSharedBytes = 48 * 1024;
inline constexpr uint32_t kMaxLocalBytes = 512 * 1024;
/// For one module.
inline constexpr uint32_t kMaxConstantBytes = 64 * 1024;

struct ParameterSlot {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct SharedSlot {
  uint32_t variable = 0;  ///< In Module::variables.
  uint32_t offset = 0;    ///< In the shared window, so at least abi::kSharedMargin.
  uint32_t bytes = 0;     ///< 0 for dynamic shared memory.
};

/// The launch bounds are in the kernel's Function.
struct KernelLayout {
  std::vector<ParameterSlot> parameters;
  uint32_t parameterBytes = 0;
  /// The functions that the kernel can reach, itself first, as indices into Module::functions.
  std::vector<uint32_t> functions;
  /// The shared variables that those name, by ascending offset.
  std::vector<SharedSlot> shared;
  /// From abi::kSharedMargin to the start of dynamic shared memory.
  uint32_t staticSharedBytes = 0;
  bool usesDynamicShared = false;
  /// The local variables of those functions, each counted once.
  uint32_t localBytes = 0;
};

/// `kernel` is one of the module's. Fails past the limits above. It parses nothing.
Result<KernelLayout> layOut(const Module& module, const Function& kernel);

/// About how many registers a thread would have on a GPU. It parses the kernel's body, so keep the answer.
uint32_t estimateRegisters(const Module& module, const Function& kernel);

/// It follows from the name, so that it is the same in a module and in each slice of it.
uint64_t functionAddress(const Function& function);

/// Writes a global or constant variable's first value to `memory`, which has its size and is already zero.
/// `addresses` has an entry for each of Module::variables.
void initialize(const Variable& variable, std::span<const uint64_t> addresses, std::span<std::byte> memory);

}  // namespace heddle::ptx
