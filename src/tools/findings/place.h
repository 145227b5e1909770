// Places in a program: a line of device code, and a call that host code made.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "os/faults.h"

namespace heddle::findings {

struct SourcePlace {
  std::string file;   ///< Absolute, where the image says so.
  uint32_t line = 0;  ///< 0 if it is not known.
  uint32_t column = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

struct HostFrame {
  /// An address within the instruction. With `module`, it is the one that the module's debug information uses.
  uint64_t address = 0;
  std::string module;

  auto operator<=>(const HostFrame&) const = default;
};

/// Where host code was. Addresses become lines in the report, outside the program's process.
struct HostCall {
  std::string api;                  ///< Such as "cudaMalloc". Empty for the host's own access to memory.
  std::vector<HostFrame> stack;     ///< Innermost first.
  std::vector<SourcePlace> script;  ///< The Python frames, innermost first, if an interpreter made the call.

  /// The calling thread's stack, from the frame that `returnAddress` lies in; or all of it, if that is null.
  /// It takes some microseconds, and may take Python's lock: hold no lock of your own.
  static HostCall capture(std::string api, const void* returnAddress = nullptr);

  /// The same without Python's frames, so that the caller may hold any lock.
  static HostCall captureNative(const void* returnAddress);

  /// In the handler of a fault: the stack from the faulting instruction.
  static HostCall captureFault(const os::Fault& fault);

  bool empty() const { return stack.empty() && script.empty(); }
};

/// Gives each frame its module, and makes its address relative to that.
void locateModules(HostCall& call);

}  // namespace heddle::findings
