// The passes on the entry function, once the groups are inlined in it.
#pragma once

#include <llvm/IR/Function.h>

#include "widen/cpu.h"

namespace heddle::widen {

/// Reads the launch's fields and the parameters once, at the start. LLVM forgets that it may, as it moves the pointers
/// that lead to them.
void hoistInvariants(llvm::Function& entry, uint32_t parameterBytes);

/// Keeps in registers what straight code stores at constant addresses of shared memory.
///   store a, [0]; store b, [64]; x = load [4]; store c, [0]   =>   store b, [64]; x = shuffle(a, b); store c, [0]
/// A load that overlaps several recent stores would otherwise wait until they reach the cache.
void forwardShared(llvm::Function& entry, Cpu cpu);

}  // namespace heddle::widen
