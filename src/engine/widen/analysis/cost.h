// Guesses at what code will cost, and the choices that rest on them. None of them changes a race-free result.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/target/target.h"
#include "engine/widen/analysis/sites.h"

namespace heddle::widen {

/// Whether lanes `stride` bytes apart are best moved by whole vectors and shuffles, or by one scalar access.
bool isDense(int64_t stride, unsigned bytes, unsigned elementBytes);

/// Whether an address comes from what different lanes have loaded, and so is unlikely to be regular.
bool followsData(const llvm::Value* address, const Divergence& divergence);

bool hasManyIrregularAccesses(const Divergence& divergence);

/// The groups in which the kernel is likely to run fastest, among those that it cannot tell from warps.
struct Grouping {
  Geometry geometry;
  /// Roughly in cycles for a block. Nothing if the kernel leaves no choice.
  std::optional<double> cost;
};
Grouping chooseGrouping(const ir::ThreadKernel& kernel, const BlockOrder& order, const Target& target);

/// For each point, how many groups run in one turn of its stretch's loop. With all of them, masks and shared addresses
/// are constants. With a few, their chains of arithmetic can run side by side.
llvm::SmallVector<unsigned> groupsPerIteration(const Divergence& divergence, const Sites& sites,
                                               const Geometry& geometry, const Target& target);

/// Whether memory is walked in order if each row of threads is run across all blocks before the next row.
bool prefersRowsOutermost(const Divergence& divergence, const Geometry& geometry);

}  // namespace heddle::widen
