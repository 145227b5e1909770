// Loops in which a block shares out a tile: `for (int i = threadIdx.x; i < 1024; i += 256)`.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::compiler {

/// Gives threads that start below the step a copy of the loop that is unrolled whole. The loop's length is not known
/// without the block's size, so a GPU would wait for its loads in several batches.
void addStagingLoopStep(llvm::PassBuilder& builder);

}  // namespace heddle::compiler
