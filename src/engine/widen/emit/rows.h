// Transpositions between rows, each of which has four words of one lane, and vectors with one word of each lane.
#pragma once

#include "engine/ir/ops.h"

namespace heddle::widen {

inline constexpr int64_t kRowBytes = 16;

/// It takes a row for each lane of a register, and gives four vectors.
ir::Values transposeRows(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> rows);

/// The other way: it takes up to four vectors, and gives a row of as many words for each lane.
ir::Values rowsOf(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> words);

/// For rows of four words that lie side by side in one vector, on a CPU that picks from two registers of 16 words. They
/// take two rounds of shuffles, where LLVM would take three.
ir::Values splitRows(llvm::IRBuilderBase& ir, llvm::Value* rows);
llvm::Value* mergeRows(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> words);

llvm::Value* joinVectors(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> parts);

}  // namespace heddle::widen
