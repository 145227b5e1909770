// Gathers the tile operations that follow each other in a basic block into one table.
#pragma once

#include "engine/prepare/tile_steps.h"

namespace heddle::ir {

/// An operation whose operands stand in their words.
struct PlacedStep {
  TileOperation operation;
  abi::TileStep row;
  /// A load that only other steps read has no words until its table is known: they may be transient.
  bool lacksWords = false;
  /// For the inputs that such loads give. `row.inputs` counts those from the load's first word.
  llvm::SmallVector<std::pair<unsigned, PlacedStep*>> sources;
  unsigned batch = 0;
};

/// Has the steps taken as late as they may be. It leaves their operations in place.
void takeInBatches(ThreadKernel& kernel, const llvm::DenseMap<const llvm::Value*, PlacedStep*>& steps);

}  // namespace heddle::ir
