// What a reducing copy does to each element of its target.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/async.h"
#include "abi/tensor_map.h"

namespace heddle::device {

struct Reduction {
  /// Throws a UnitFault if the type has no such operation.
  static Reduction of(abi::TensorReduction operation, abi::TensorElement element);

  /// Each element of the target changes atomically.
  void apply(std::byte* target, const std::byte* source, uint32_t bytes) const;

  abi::AtomicKind kind;
  uint32_t elementBytes;
  bool flushesSubnormals = true;
};

}  // namespace heddle::device
