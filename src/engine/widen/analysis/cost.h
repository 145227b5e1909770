// Guesses at what code will cost, and the choices that rest on them. None of them changes a race-free result.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/target/cpu.h"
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
Grouping chooseGrouping(const ir::ThreadKernel& kernel, const Order& order, Cpu cpu);

/// For each point, how many groups run in one turn of its stretch's loop. With all of them, masks and shared addresses
/// are constants. With a few, their chains of arithmetic can run side by side.
llvm::SmallVector<unsigned> groupsPerTurn(const Divergence& divergence, const Sites& sites, const Geometry& geometry,
                                          Cpu cpu);

/// Whether memory is walked in order if each row of threads is run across all blocks before the next row.
bool prefersRowsOutermost(const Divergence& divergence, const Geometry& geometry);

/// The stores that may bypass the caches: those to arrays that the kernel only writes.
llvm::SmallPtrSet<const llvm::Instruction*, 8> streamingStores(const Order& order);

}  // namespace heddle::widen
