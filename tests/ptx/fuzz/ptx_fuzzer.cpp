// Everything that loading a module does with its text.
#include <string>

#include "ptx/body.h"
#include "ptx/layout.h"
#include "ptx/link.h"

using namespace heddle;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  constexpr uint64_t kLargestFilled = 1 << 16;
  const std::string text(data, size);
  const Result<ptx::Module> module = ptx::parse(text);
  if (!module) return 0;
  for (const ptx::Function& function : module->functions) {
    if (!function.isDefined()) continue;
    // A body that the module accepted must read again.
    if (!parseBody(*module, function)) __builtin_trap();
    if (function.isKernel && layOut(*module, function)) estimateRegisters(*module, function);
  }
  const std::vector<uint64_t> addresses(module->variables.size());
  for (const ptx::Variable& variable : module->variables) {
    if (!variable.isInDeviceMemory() || variable.bytes > kLargestFilled) continue;
    std::vector<std::byte> memory(variable.bytes);
    initialize(variable, addresses, memory);
  }
  const std::string twice[] = {text, text};
  (void)ptx::link(twice);
  return 0;
}
