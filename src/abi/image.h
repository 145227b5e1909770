// A compiled kernel, linked, as heddle-jit writes it and the cache keeps it. Loading it takes a copy and a few
// additions.
#pragma once

#include <cstdint>

namespace heddle::abi {

/// No CPU has larger pages.
inline constexpr uint32_t kLargestPageBytes = 64 << 10;

/// After it come the fixups, the names that they import (each with a null byte), and then the contents.
struct ImageHeader {
  static constexpr uint32_t kAbsent = UINT32_MAX;

  uint32_t fixups;
  uint32_t importBytes;
  /// The contents start with code and constants. Only code for a debugger has more, from a multiple of
  /// kLargestPageBytes on: its variables, and then an object file that describes it.
  uint32_t codeBytes;
  uint32_t contentBytes;
  // Offsets in the contents.
  uint32_t kernel;      ///< An abi::Kernel.
  uint32_t probes;      ///< An abi::ProbeTable, or kAbsent.
  uint32_t objectFile;  ///< It runs to the end. Or kAbsent.
};

/// Adds an address to the 64 bits at `offset` in the contents.
struct Fixup {
  static constexpr uint32_t kContents = UINT32_MAX;

  uint32_t offset;
  /// Where the name of a function of the C library or of the compiler's helpers starts, or kContents.
  uint32_t import;
};

}  // namespace heddle::abi
