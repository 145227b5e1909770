// A worker's own sums for the additions that are marked Deferred, as those to a histogram's bins are. They reach memory
// at the end of a row of blocks, or before an access that may touch one of their words.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Stands for a table on the entry function's stack. See `StandIns`.
llvm::GlobalVariable* declareTallies(llvm::Module& module);
/// Adds an i32 to the word at a host pointer, now or later.
void tally(Group& group, llvm::Value* table, llvm::Value* pointer, llvm::Value* amount);
/// Adds what the table holds to memory, if an active lane of the access lies between its lowest and its highest word.
void settleTalliesBefore(Group& group, llvm::Value* table, const ir::Operation& access);
/// Makes the entry function clear the table first, and add what it holds to memory before it returns.
void keepTallies(llvm::Function& entry, llvm::Value* table);

}  // namespace heddle::widen
