// What a framework such as PyTorch tells the tools, in its own words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/memory/address.h"

namespace heddle::device {

struct ArrayName {
  std::string name;
  std::string elementType;  ///< Empty for a parameter that is no pointer.
  uint32_t elementBytes = 0;
};

struct KernelNames {
  std::string language;
  std::vector<ArrayName> parameters;
};

/// A strided array, with at least one element.
struct Operand : ArrayName {
  struct Axis {
    uint64_t size;
    uint64_t strideBytes;
  };

  DeviceAddress address;
  std::vector<Axis> axes;
  bool reads = false;
  bool writes = false;
  bool needsValues = false;  ///< The result depends on each element.

  /// Without the copies that a stride of 0 makes.
  uint64_t distinctBytes() const {
    uint64_t bytes = elementBytes;
    for (const Axis& axis : axes) bytes *= axis.strideBytes != 0 ? axis.size : 1;
    return bytes;
  }
};

/// Work that the CPU does in place of one of the framework's kernels.
struct Operator {
  std::string name;
  std::vector<Operand> operands;
  double arithmetic = 0;  ///< The multiplications and additions of a product or a convolution.
};

}  // namespace heddle::device
