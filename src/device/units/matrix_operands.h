// The operands of a product that do not come as dense registers: those in shared memory, and sparse ones.
#pragma once

#include <vector>

#include "device/execute/block_memory.h"
#include "device/observe/async_events.h"
#include "device/units/fragment.h"

namespace heddle::device {

/// An operand of `wgmma`, as its descriptor lays it out. It consists of tiles of 8 rows of 16 bytes.
class SharedMatrix {
 public:
  SharedMatrix(uint64_t descriptor, bool isTransposed);

  /// The tile with these eight rows of A or columns of B, and these 16 bytes along k. A transposed one stays so.
  void fetch(const BlockMemory& memory, uint32_t outerTile, uint32_t kTile, TileWord& to) const;
  void addSpans(uint32_t outerTile, uint32_t kTile, std::vector<Span>& spans) const;

 private:
  uint32_t cornerOf(uint32_t outerTile, uint32_t kTile) const;
  uint32_t swizzled(uint32_t address) const { return address ^ ((address - baseOffset_) >> 3 & (span_ - 16)); }

  uint32_t start_, leading_, stride_, baseOffset_;
  uint32_t span_;  // The bytes from one row of a tile to the next. 16 is no swizzle.
  bool isTransposed_;
};

/// Gives the `product.registers(A)` words of the whole matrix.
void expandSparse(abi::MatrixProduct product, Fragment stored, const TileWord& metadata, TileWord* dense);

}  // namespace heddle::device
