// A compiled program. It is the same for every device, and is what CL_PROGRAM_BINARIES gives and the cache keeps.
#pragma once

#include <array>
#include <string_view>

#include "api/opencl/errors.h"
#include "toolchain/opencl.h"

namespace heddle::opencl {

struct Binary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  /// As clang left it, or the linker.
  std::string bitcode;
  std::string log;
  /// Of an executable: heddle-lower's table of kernels, and a fat binary for the driver.
  std::string table;
  std::string image;

  std::string write() const;
  static Result<Binary> read(std::string_view bytes);
};

struct Argument {
  std::string name;
  compiler::opencl::Space space;
  size_t bytes;
  std::string type;
  std::string qualifiers;
};

struct Signature {
  std::string name;
  /// All 0 without reqd_work_group_size.
  std::array<size_t, 3> requiredSize;
  std::string attributes;
  std::vector<Argument> arguments;
};

std::vector<Signature> readSignatures(const std::string& table);

}  // namespace heddle::opencl
