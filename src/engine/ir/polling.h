// What a poll is, for both tiers and for the checker.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace heddle::ir {

/// A loop polls if another thread, the host or the time may decide how long it runs, so that it must let others go on.
/// That is so unless its counters alone end it, if one of its branches depends on
/// - an atomic, a load that is not weak, or a clock;
/// - a weak load of one address in each iteration, in a loop that has a fence or writes nothing in that space. That is
///   a race, but a GPU reads the address again, and programs count on it.
/// Gives such an instruction, or null. Needs: resolved spaces.
const llvm::Instruction* polledBy(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

}  // namespace heddle::ir
