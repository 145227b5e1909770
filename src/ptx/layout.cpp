#include "ptx/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "support/hash.h"

namespace heddle::ptx {
namespace {

uint64_t alignUp(uint64_t offset, uint64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

/// An indirect call may reach any function whose address is taken.
std::vector<uint32_t> reachableFrom(const Module& module, const Function& kernel) {
  std::vector<uint32_t> order;
  std::unordered_set<uint32_t> seen;
  const auto reach = [&](uint32_t index) {
    index = module.resolveAlias(index);
    if (module.functions[index].isDefined() && seen.insert(index).second) order.push_back(index);
  };
  reach(&kernel - module.functions.data());
  bool tookAddressTaken = false;
  for (size_t next = 0; next < order.size(); ++next) {
    const Function& function = module.functions[order[next]];
    std::ranges::for_each(function.callees, reach);
    if (!function.callsIndirectly || std::exchange(tookAddressTaken, true)) continue;
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
      if (module.functions[index].isAddressTaken && !module.functions[index].isKernel) reach(index);
    }
  }
  return order;
}

Status checkLimit(const Function& kernel, std::string_view what, uint64_t bytes, uint64_t limit) {
  if (bytes <= limit) return {};
  return Error{fmt::format("kernel '{}' has {} bytes of {}, and the limit is {}", kernel.name, bytes, what, limit),
               CUDA_ERROR_INVALID_PTX};
}

Status placeParameters(const Function& kernel, KernelLayout& layout) {
  uint64_t end = 0;
  for (const Variable& parameter : kernel.parameters) {
    const uint64_t offset = alignUp(end, parameter.alignment);
    layout.parameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(parameter.bytes)});
    end = offset + parameter.bytes;
  }
  layout.parameterBytes = end;
  return checkLimit(kernel, "parameters", end, kMaxParameterBytes);
}

/// Returns the static bytes. All dynamic variables start at one offset, after the static ones.
uint64_t placeShared(const Module& module, const std::set<uint32_t>& variables, KernelLayout& layout) {
  constexpr uint32_t kDynamicAlignment = 16;
  uint64_t end = abi::kSharedMargin;
  uint32_t dynamicAlignment = kDynamicAlignment;
  std::vector<uint32_t> dynamic;
  for (const uint32_t index : variables) {
    const Variable& variable = module.variables[index];
    if (variable.isDynamicShared()) {
      dynamic.push_back(index);
      dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
    } else if (variable.space == StateSpace::Shared) {
      const uint64_t offset = alignUp(end, variable.alignment);
      layout.shared.push_back({index, static_cast<uint32_t>(offset), static_cast<uint32_t>(variable.bytes)});
      end = offset + variable.bytes;
    }
  }
  layout.usesDynamicShared = !dynamic.empty();
  if (layout.usesDynamicShared) end = alignUp(end, dynamicAlignment);
  for (const uint32_t index : dynamic) layout.shared.push_back({index, static_cast<uint32_t>(end), 0});
  return end - abi::kSharedMargin;
}

uint64_t appendIfIn(StateSpace space, const Variable& variable, uint64_t end) {
  return variable.space == space ? alignUp(end, variable.alignment) + variable.bytes : end;
}

}  // namespace

Result<KernelLayout> layOut(const Module& module, const Function& kernel) {
  KernelLayout layout;
  HEDDLE_TRY(placeParameters(kernel, layout));
  layout.functions = reachableFrom(module, kernel);
  std::set<uint32_t> variables;
  for (const uint32_t index : layout.functions) {
    variables.insert(module.functions[index].variables.begin(), module.functions[index].variables.end());
  }

  const uint64_t sharedBytes = placeShared(module, variables, layout);
  HEDDLE_TRY(checkLimit(kernel, "static shared memory", sharedBytes, kMaxStaticSharedBytes));
  layout.staticSharedBytes = sharedBytes;

  uint64_t localBytes = 0;
  for (const uint32_t index : variables)
    localBytes = appendIfIn(StateSpace::Local, module.variables[index], localBytes);
  HEDDLE_TRY(checkLimit(kernel, "local memory", localBytes, kMaxLocalBytes));
  layout.localBytes = localBytes;

  return layout;
}

uint64_t functionAddress(const Function& function) {
  const uint64_t hash = std::stoull(hashOf({function.name}).substr(0, 16), nullptr, 16);
  return abi::kFunctionBase | (hash & abi::kFunctionBits);
}

void initialize(const Variable& variable, std::span<const uint64_t> addresses, std::span<std::byte> memory) {
  std::ranges::copy(std::as_bytes(std::span(variable.initial)), memory.begin());
  for (const Relocation& relocation : variable.relocations) {
    const uint64_t bits = (addresses[relocation.variable] + relocation.addend) >> relocation.shift;
    for (unsigned i = 0; i < relocation.bytes; ++i)
      memory[relocation.offset + i] = static_cast<std::byte>(bits >> 8 * i);
  }
}

}  // namespace heddle::ptx
