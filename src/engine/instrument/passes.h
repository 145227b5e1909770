// The passes that make a kernel tell a tool what it does. See abi/probe.h.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"

namespace heddle::ir {

class SiteTable;

/// Keeps in registers the local objects that are only ever accessed in place and within their bounds. The literal image
/// has such an object for every structure and every argument that is passed by reference.
/// Needs: inlining, and spaces that are not resolved yet.
void promoteLocals(llvm::Function& kernel);

/// The stages that insert the probes which `kernel.probes` asks for, and define their table.
/// Needs: resolved spaces, and objects that are not placed yet.
Pipeline instrumentation(const ThreadKernel& kernel);

// Those stages. The first ones leave notes on the accesses (see notes.h), which the later ones read.

/// Notes the object that each address was derived from.
void traceProvenance(llvm::Function& function, SiteTable& table);

/// Notes the loads of shared memory that no write can meet between two barriers. `kernel` calls no function.
void findQuietLoads(llvm::Function& kernel);

/// Notes the plain loads that only guess the value for an atomic on the same address.
void findGuesses(llvm::Function& function);

/// Notes each plain load of global memory whose thread is sure to store there before it synchronises, and that store.
void findUpdates(llvm::Function& function);

/// In a kernel that launches others, notes the accesses to global memory that no launch can follow.
void findAccessesAfterChildren(llvm::Function& kernel);

/// Notes the strong loads and the atomics whose values may decide a branch, as a flag's does.
void findSteeringReads(llvm::Function& function);

/// Inserts the probes of these families, and notes each shuffle's site. `hasReleases` says that the module has a fence
/// or a release.
void insertProbes(llvm::Function& function, uint32_t families, bool hasReleases, SiteTable& table);

/// Puts a probe at each access that strays from the object which its pointer came from, where that is one of several.
///   p = phi(a, b); load p + i   =>   o = phi(1, 2); if (p + i is outside object o) probe(o); ...
void probeChosenObjects(llvm::Function& function, SiteTable& table);

/// Numbers a thread's `wgmma`s, and puts a probe where a result of one is used, in a register or from local memory.
void probeAccumulators(llvm::Function& kernel, SiteTable& table);

/// Follows what each shuffle takes from an absent lane through the arithmetic, and puts a probe where it is stored,
/// used as an address or branched on.
void probeAbsentLanes(llvm::Function& function, SiteTable& table);

/// Puts a Reach in each loop that polls by a weak load, whose own probe may be left out, so that a deadlock has a line.
void probePlainSpins(llvm::Function& function, SiteTable& table);

/// Finds the abi::Likeness of the blocks. If they have any, and if `leavesProbesOut`, takes out the probes of shared
/// memory and of barriers, and has each access that is left say how many barriers came before. `kernel` calls no
/// function.
void trustAlikeBlocks(llvm::Function& kernel, bool leavesProbesOut, SiteTable& table);

}  // namespace heddle::ir
