// The integers that follow from a thread's index alone, worked out for each thread of the block.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include <deque>

#include "engine/widen/geometry.h"

namespace heddle::widen {

class ThreadTables {
 public:
  /// A value for each lane of each group, without its sign.
  using Table = std::vector<uint64_t>;

  explicit ThreadTables(const Geometry& geometry) : geometry_(geometry) {}

  /// Null if the value depends on anything else, or the block's size is not known.
  const Table* of(const llvm::Value* value, unsigned depth = 0);

 private:
  std::optional<Table> compute(const llvm::Value& value, unsigned depth);

  Geometry geometry_;
  std::deque<Table> storage_;
  llvm::DenseMap<const llvm::Value*, const Table*> tables_;
};

}  // namespace heddle::widen
