// What the device does for `heddle debug`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// Called on the stack of a kernel's thread that faults, with an abi::Fault. gdb has a breakpoint here.
extern "C" [[gnu::visibility("default")]] void heddleOnFault(uint32_t fault, uint64_t address);

namespace heddle::device {

/// Whether HEDDLE_DEBUG is set. Device pointers are then plain addresses, so that gdb can follow them, and the windows
/// of shared and local memory are mapped for gdb to keep copies in.
bool isDebugged();

/// Tells gdb of an object file that describes code in memory. It must stay where it is.
void showToDebugger(std::span<const std::byte> object);

}  // namespace heddle::device
