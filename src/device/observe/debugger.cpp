#include "device/observe/debugger.h"

#include <cstdlib>
#include <initializer_list>

#include "abi/address.h"
#include "os/memory.h"

extern "C" [[gnu::noinline]] void heddleOnFault(uint32_t fault, uint64_t address) {
  asm volatile("" : : "r"(fault), "r"(address) : "memory");
}

namespace heddle::device {
namespace {

constexpr size_t kMirrorBytes = 1 << 20;

bool prepareForDebugger() {
  if (std::getenv("HEDDLE_DEBUG") == nullptr) return false;
  for (const abi::Space space : {abi::Space::Shared, abi::Space::Local}) {
    // gdb may use these pages, and the program still may not.
    os::mapZeros(kMirrorBytes, os::Placement::at(reinterpret_cast<void*>(abi::windowBase(space))),
                 os::Protection::None);
  }
  return true;
}

}  // namespace

bool isDebugged() {
  static const bool debugged = prepareForDebugger();
  return debugged;
}

}  // namespace heddle::device
