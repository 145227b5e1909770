// A worker's own sums for atomic additions that nothing in the kernel reads, as those to a histogram's bins.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// The additions that may reach memory as late as the end of a row of blocks, if the launch's pointers lie apart.
/// Then workers do not take turns at the same cache lines. Needs: a kernel that reduces to loops.
llvm::SmallPtrSet<const llvm::Instruction*, 8> deferrableAdditions(const Order& order);

/// Stands for a table on the entry function's stack. See `StandIns`.
llvm::GlobalVariable* declareTallies(llvm::Module& module);
/// Adds an i32 to the word at a host pointer, now or later.
void tally(Group& group, llvm::Value* table, llvm::Value* pointer, llvm::Value* amount);
/// Makes the entry function clear the table first, and add what it holds to memory before it returns.
void keepTallies(llvm::Function& entry, llvm::Value* table);

}  // namespace heddle::widen
