// The passes of `preparation` that have no header of their own.
#pragma once

#include "engine/ir/kernel.h"

namespace heddle::ir {

/// Deletes the services that only order asynchronous work, for a run in which that is done as it is issued.
void dropOrdering(llvm::Function& function);

enum class Copies : bool { All, WholeWords };

/// Makes a `cp.async` a load and a store, which probes can see, and which is quicker for one word. It is then done as
/// it is issued.
void spellOutCopies(llvm::Function& function, Copies which);

/// Makes each shared access count from the window of the cluster's first block.
void reachCluster(llvm::Function& function);

/// States the ranges of thread and block indices, so that LLVM can fold tests and signed divisions of them.
void boundIndices(llvm::Function& kernel, std::optional<abi::Extent> block);

/// A GPU's warps leave a barrier together, so a few reads of shared memory straight after it come before any write that
/// first waits for global memory. Programs count on that. Here a warp would run on to the next barrier, so it hands
/// over after such reads. It does so too between the tiles of a block that works through several.
///   barrier; most = s[0];  sum = f(global);  s[warp] = sum;   =>   barrier; most = s[0];  hand over;  ...
void handOverAfterEarlyReads(llvm::Function& kernel);

}  // namespace heddle::ir
