// The passes on the entry function, once the groups are inlined in it.
#pragma once

#include <llvm/IR/Function.h>

#include "engine/target/target.h"

namespace heddle::widen {

/// Reads the launch's fields and the parameters once, at the start. LLVM forgets that it may, as it moves the pointers
/// that lead to them.
void hoistInvariants(llvm::Function& entry, uint32_t parameterBytes);

/// Keeps in registers what straight code stores at constant addresses of shared memory.
///   store a, [0]; store b, [64]; x = load [4]; store c, [0]   =>   store b, [64]; x = shuffle(a, b); store c, [0]
/// A load that overlaps several recent stores would otherwise wait until they reach the cache.
void forwardShared(llvm::Function& entry, const Target& target);

/// Tests the bounds of an access that walks through an innermost loop of known length once, at both its ends. The
/// kernel is bound to fault if either is bad, so it does at once. Needs: simplified, closed loops.
void hoistBoundsTests(llvm::Function& entry);

/// Steps a loop's counters before its last test, so that a turn ends with one branch instead of two.
void foldLatches(llvm::Function& entry);

/// Gives an innermost loop of known length one counter, which ends at zero and indexes every array that it walks.
///   for (j = a; j != b; ++j) p[j]   =>   for (k = a - b; k != 0; ++k) (p + b)[k]
void countToZero(llvm::Function& entry);

/// In an innermost loop, tests a scattered access by its index alone. The full test runs only if that one fails.
///   base + 4 * index < room   =>   index < (room - base) / 4 || base + 4 * index < room
/// It also prefetches what the loop reads beside that.
void testIndices(llvm::Function& entry);

/// Marks the latch of a loop whose turn runs several groups through a stretch that stores nothing but saved values.
void markForInterleaving(llvm::Instruction& latch);

/// Orders the arithmetic in such a turn by its depth, so that the CPU finds the groups' chains side by side.
///   a1 a2 a3 b1 b2 b3   =>   a1 b1 a2 b2 a3 b3
void interleaveGroups(llvm::Function& entry);

/// Where a group keeps many values over a barrier, loads each just before its use and stores it once it is made. The
/// register allocator would otherwise copy them all to its own slots and back.
void useSavedInPlace(llvm::Function& entry);

/// Mixes long chains of arithmetic that do not depend on each other, as far as the registers allow.
///   a1 a2 a3 b1 b2 b3   =>   a1 b1 a2 b2 a3 b3
void overlapChains(llvm::Function& entry, const Target& target);

/// Whether it is an access to what a group keeps over a barrier.
bool isSavedAccess(const llvm::Instruction& access);

/// Joins the arrays that hold a saved value for each group into one array of frames. One register then points to all of
/// a group's values, and they do not compete for the same sets of the cache.
///   a[group], b[group]   =>   frames[group].a, frames[group].b
void packSaved(llvm::Function& entry);

/// In a long run of multiply-adds, loads and arranges each factor just before its first use, so that it is not spilled.
void placeFactors(llvm::Function& entry);

/// Undoes LLVM's narrowing of comparisons to halves, which it then makes lane by lane.
void compareHalvesAsFloats(llvm::Function& entry);

}  // namespace heddle::widen
