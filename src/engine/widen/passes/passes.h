// The passes that put thread IR into the form that analysis and emission expect. None changes what a thread does.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "engine/ir/kernel.h"

namespace heddle::widen {

/// Does in 32 bits the arithmetic of which only 32 bits are used, as that of shared addresses is.
///   trunc(add(shl(zext x, 2), 1024))   =>   add(shl(x, 2), 1024)
void narrowArithmetic(llvm::Function& kernel);

/// Takes the start out of each 64-bit induction, so that what moves is uniform when the step is.
///   p = phi(start, p + step)   =>   p = start + phi(0, moved + step)
void splitInductions(llvm::Function& kernel);

/// Whether a turn adds to a header's phi only things that the loop does not change, which go to `steps`.
bool findSteps(const llvm::PHINode& phi, const llvm::Loop& loop, llvm::SmallVectorImpl<llvm::Value*>& steps);

/// Undoes those of LLVM's canonical forms that hide shapes or hold only for active lanes: `or disjoint`, `zext nneg`,
/// poison flags, and phis and selects of structures. Afterwards each `extractvalue` directly follows its source.
void expose(llvm::Function& kernel);

/// Cuts accesses to local memory into pieces of at most a word, the unit in which lanes are interleaved.
void splitLocalAccesses(llvm::Function& kernel);

/// Puts a Sync::Yield into each loop that polls.
void yieldInPollingLoops(llvm::Function& kernel);

/// Gives each loop one latch, which only jumps back.
void isolateLatches(llvm::Function& kernel);

/// Ends a block after each Sync that may wait, and its results.
void endBlocksAtSyncs(llvm::Function& kernel);

/// Makes values leave loops by phis alone.
void closeLoops(llvm::Function& kernel);

/// Replaces the address of each global access by an Op::Address directly before it; see `AddressSum`. A shared
/// address gets its constant there too, so that neighbours are known as such and share one value.
void decomposeAddresses(llvm::Function& kernel);

/// Sets `AddressSum::ahead` from how each address moves with the turns of its loop, or else with the block's index.
void lookAhead(llvm::Function& kernel);

/// Makes a block take the turns of a grid-stride loop together, so that it walks memory in longer pieces.
///   if (i < n) do { body; i += step; } while (i < n);
///   =>   on = i < n;  do { if (on) { body; on = i + step < n; }  i += step; } while (__syncthreads_or(on));
/// Needs: exposed values. All threads must reach the loop together.
void marchGridStrideLoops(const ir::ThreadKernel& kernel);

/// Where a loop reads down the columns of a matrix, as the textbook's product does, has the groups of a block take
/// turns after every few rows. They then find those rows in the CPU's cache.
void marchDownColumns(const ir::ThreadKernel& kernel);

/// Marks for full unrolling the short loops of known length around barriers, such as the levels of a tree.
void markBarrierLoops(llvm::Function& kernel);

/// Where a thread has a tile of sums, makes several additions to one before it turns to the next. A warp's tile is too
/// large for the CPU's registers, and each sum then goes to memory once for several products.
///   for k: for i: s[i] += a[i][k] * b[k]   =>   for each 8 of k: for i: for k: s[i] += a[i][k] * b[k]
void chainProducts(llvm::Function& kernel);

/// Exchanges the x and y axes of a block of known size, so that groups run down its columns.
void swapAxes(ir::ThreadKernel& kernel);

/// Takes out the step that gives a NaN the GPU's bits, where only arithmetic uses the result, as in a chain on halves.
///   h = isnan(x) ? 0x7fff : half(x);  y = float(h) * z   =>   y = float(half(x)) * z
void dropHiddenNans(llvm::Function& kernel);

}  // namespace heddle::widen
