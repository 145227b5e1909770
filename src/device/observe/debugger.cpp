#include "device/observe/debugger.h"

#include <cstdlib>
#include <initializer_list>
#include <mutex>

#include "abi/address.h"
#include "os/memory.h"

extern "C" [[gnu::noinline]] void heddleOnFault(uint32_t fault, uint64_t address) {
  asm volatile("" : : "r"(fault), "r"(address) : "memory");
}

// gdb's interface for code that a program makes. It finds these two by their names.
extern "C" {

struct JitCodeEntry {
  JitCodeEntry *next, *previous;
  const std::byte* object;
  uint64_t bytes;
};

[[gnu::used]] struct {
  uint32_t version = 1;
  uint32_t action = 1;  // To register.
  JitCodeEntry *relevant = nullptr, *first = nullptr;
} __jit_debug_descriptor;

[[gnu::noinline]] void __jit_debug_register_code() { asm volatile("" : : "r"(&__jit_debug_descriptor) : "memory"); }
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

void showToDebugger(std::span<const std::byte> object) {
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  auto* entry = new JitCodeEntry{__jit_debug_descriptor.first, nullptr, object.data(), object.size()};
  if (entry->next != nullptr) entry->next->previous = entry;
  __jit_debug_descriptor.relevant = __jit_debug_descriptor.first = entry;
  __jit_debug_register_code();
}

bool isDebugged() {
  static const bool debugged = prepareForDebugger();
  return debugged;
}

}  // namespace heddle::device
