#include "device/observe/debugger.h"

#include <sys/mman.h>

#include <cstdlib>
#include <initializer_list>
#include <tuple>

#include "abi/address.h"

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
    std::ignore = mmap(reinterpret_cast<void*>(abi::windowBase(space)), kMirrorBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  }
  return true;
}

}  // namespace

bool isDebugged() {
  static const bool debugged = prepareForDebugger();
  return debugged;
}

}  // namespace heddle::device
