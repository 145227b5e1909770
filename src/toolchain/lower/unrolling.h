// The loops that nvcc unrolls unasked, and LLVM would not.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::compiler {

/// Adds two steps to the usual pipeline. Neither touches a loop that has a pragma.
/// - A short loop whose counter indexes a local array is unrolled whole, so that the array can live in registers.
/// - An innermost loop of unknown length is unrolled two or four times, if all threads run it equally often. Its loads
///   then overlap, and its constants are loaded once for several iterations. A loop of uneven length is left to ptxas,
///   since on a CPU its copies would only add branches that are hard to predict.
void addUnrollingSteps(llvm::PassBuilder& builder);

}  // namespace heddle::compiler
