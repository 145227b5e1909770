// The function that the device calls.
#pragma once

#include "engine/widen/emit/body.h"

namespace heddle::widen {

/// An abi::RunBlocks: for each stretch between barriers, a loop over the groups that calls the body. It does so
/// `groupsPerIteration[point]` times in a turn.
llvm::Function* emitBlockLoops(const Body& body, const Divergence& divergence, const Sites& sites,
                               const Geometry& geometry, llvm::ArrayRef<unsigned> groupsPerIteration);

/// An abi::ResumeWarp that calls the body.
llvm::Function* emitResumeWarp(const Body& body);

/// Replaces the calls of the body by copies, each cut down to what its point can reach, and deletes it.
void inlineBody(const Body& body, llvm::Function& entry);

}  // namespace heddle::widen
