// The passes that make a kernel tell a tool what it does. See abi/probe.h.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "engine/ir/kernel.h"

namespace heddle::ir {

class Provenance;
class SiteTable;

/// Keeps in registers the local objects that are only ever accessed in place and within their bounds. The literal image
/// has such an object for every structure and every argument that is passed by reference.
/// Needs: inlining, and spaces that are not resolved yet.
void promoteLocals(llvm::Function& kernel);

/// Inserts the probes that `kernel.probes` asks for, and defines their table.
/// Needs: resolved spaces, and objects that are not placed yet.
void insertProbes(const ThreadKernel& kernel);

/// The loads of shared memory that no write can meet between two barriers. `kernel` calls no function.
llvm::DenseSet<const llvm::Instruction*> quietLoads(llvm::Function& kernel, const Provenance& provenance);

/// Follows what each shuffle takes from an absent lane through the arithmetic, and puts a probe where it is stored,
/// used as an address or branched on. `sites` has the Collective site of each shuffle.
void probeAbsentLanes(llvm::Function& function, const llvm::DenseMap<llvm::Instruction*, uint32_t>& sites,
                      SiteTable& table);

/// Makes `while (!flag) {}` give other threads their turn, and puts a Reach in it. The checker then finds the race or
/// the deadlock, where the kernel would hang.
void yieldInPlainSpins(llvm::Function& function, SiteTable& table);

}  // namespace heddle::ir
