// What heddle-lower and the OpenCL platform agree on.
//
// A kernel's PTX takes the source's arguments in order, with a 32-bit offset into dynamic shared memory for each
// pointer to local memory, and then the 64-bit words of a Range: the first alone in the plain version.
//
// heddle-lower prints a table of the kernels, with tabs between the fields:
//   kernel    NAME  REQUIRED-X  REQUIRED-Y  REQUIRED-Z  ATTRIBUTES
//   argument  NAME  SPACE  BYTES  TYPE  QUALIFIERS
#pragma once

#include <array>
#include <cstdint>

namespace heddle::compiler::opencl {

// In the toolkit.
inline constexpr const char* kBuiltins = "opencl/builtins.bc";
inline constexpr const char* kLibclc = "opencl/libclc.bc";

/// As clang numbers them in a kernel's metadata.
enum class Space : uint8_t { Private, Global, Constant, Local };

/// Of each argument in local memory: the size of the largest type.
inline constexpr uint32_t kLocalAlignment = 128;

/// src/api/opencl/builtins/work_items.cl reads it by the index of each word.
struct Range {
  uint64_t dimensions = 1;
  std::array<uint64_t, 3> offset = {};
  /// A range that is too large for one grid takes several launches.
  std::array<uint64_t, 3> firstGroup = {};
  std::array<uint64_t, 3> groups = {1, 1, 1};
};

inline constexpr unsigned kRangeWords = sizeof(Range) / sizeof(uint64_t);

}  // namespace heddle::compiler::opencl
