// Makes separate threads behave as the lanes of a warp do, wherever a program can tell.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace heddle::thread {

/// Puts a Step before each atomic, each access that is not weak and each service whose order shows; between a write of
/// shared memory and another access of it; and on the back edges of the loops around those, so that no lane starts a
/// turn before the others have ended theirs.
/// A loop that polls also gets a Yield every few turns.
void insertSteps(llvm::Module& module);

/// The place of each Sync in the program, from 1 on.
using Points = llvm::DenseMap<const llvm::Value*, uint32_t>;

/// A loop's body comes before its exits, and other functions come before the kernel that waits for their return.
Points numberPoints(llvm::Function& kernel);

}  // namespace heddle::thread
