// Accesses that failed their quick test. The device serves registered host memory, and otherwise ends the kernel.
#pragma once

#include "engine/widen/emit/locator.h"

namespace heddle::widen {

/// Does the access for the active lanes. It stores the vectors `values`, or if there are none, gives what it loaded.
ir::Values transferSlowly(Group& group, Locator& locator, const ir::Operation& access,
                          llvm::ArrayRef<llvm::Value*> values);

enum class Origin : uint8_t { Zero, Arena };

/// Ends the kernel for a bad access at `place` from `origin`, and with it the current basic block.
void failAccess(Group& group, llvm::Value* place, unsigned bytes, Origin origin);

/// The host pointer for an access of all lanes to one address.
llvm::Value* locateOne(Group& group, Locator& locator, const Runs& run, unsigned bytes);

/// The host pointer for a global address, tested or translated.
llvm::Value* locateGlobal(Group& group, llvm::Value* address, unsigned bytes);

}  // namespace heddle::widen
