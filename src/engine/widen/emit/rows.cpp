#include "engine/widen/emit/rows.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::widen {

namespace {

/// Transposes the 4 by 4 words that four vectors have in each 16 bytes. No word leaves its 16 bytes, which is cheapest.
ir::Values transposeQuads(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> vectors) {
  const int lanes = static_cast<int>(llvm::cast<llvm::FixedVectorType>(vectors[0]->getType())->getNumElements());
  const auto mix = [&](llvm::Value* a, llvm::Value* b, std::array<int, 4> order) {
    llvm::SmallVector<int, 16> picks;
    for (int word = 0; word < lanes; ++word)
      picks.push_back(word / 4 * 4 + order[word % 4] % 4 + order[word % 4] / 4 * lanes);
    return ir.CreateShuffleVector(a, b, picks);
  };
  ir::Values words;
  for (const std::array<int, 4> half : {std::array{0, 4, 1, 5}, std::array{2, 6, 3, 7}}) {
    llvm::Value* upper = mix(vectors[0], vectors[1], half);
    llvm::Value* lower = mix(vectors[2], vectors[3], half);
    words.append({mix(upper, lower, {0, 1, 4, 5}), mix(upper, lower, {2, 3, 6, 7})});
  }
  return words;
}

}  // namespace

ir::Values transposeRows(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> rows) {
  // Every fourth row goes into one register, as it is loaded.
  ir::Values registers;
  for (size_t first = 0; first < 4; ++first) {
    ir::Values own;
    for (size_t lane = first; lane < rows.size(); lane += 4) own.push_back(rows[lane]);
    registers.push_back(joinVectors(ir, own));
  }
  return transposeQuads(ir, registers);
}

ir::Values rowsOf(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> words) {
  ir::Values four(words);
  four.resize(4, words.back());
  const ir::Values registers = transposeQuads(ir, four);
  ir::Values rows;
  for (unsigned lane = 0; lane < llvm::cast<llvm::FixedVectorType>(words[0]->getType())->getNumElements(); ++lane)
    rows.push_back(
        ir.CreateShuffleVector(registers[lane % 4], llvm::createSequentialMask(lane / 4 * 4, words.size(), 0)));
  return rows;
}

llvm::Value* joinVectors(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> parts) {
  return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(ir, parts);
}

}  // namespace heddle::widen
