// The passes that choose how single accesses are emitted. Each leaves its choice on the access, as metadata.
#pragma once

#include <llvm/IR/Instructions.h>

#include "engine/widen/analysis/block_order.h"

namespace heddle::widen {

enum class Mark : uint8_t { InArena, Streams, Deferred, MeetsDeferred };

void mark(llvm::Instruction& access, Mark mark);
bool isMarked(const llvm::Instruction& access, Mark mark);

/// InArena: the global accesses whose address is a parameter or a variable, plus offsets. Gives the offsets of those
/// parameters. If they all point into the arena, an access that fails its quick test can only end the kernel, and no
/// slow path has to join the fast one. See abi::Reach.
llvm::SmallVector<uint32_t> markArenaAccesses(const BlockOrder& order);

/// Streams: the stores that may bypass the caches, which are those to arrays that the kernel only writes.
void markStreamingStores(const BlockOrder& order, bool evenInTiles);

/// Deferred: the integer additions whose result nothing reads. They may gather in a table of the worker's own, so that
/// workers do not take turns at the same cache lines. MeetsDeferred: the other global accesses that may follow one.
/// Needs: a kernel that reduces to loops.
void markDeferredAdditions(const BlockOrder& order);

}  // namespace heddle::widen
