#include "engine/widen/emit/rows.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::widen {

ir::Values transposeRows(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> rows) {
  // Every fourth row goes into one register, as it is loaded. Then no word leaves its 16 bytes, which is cheapest.
  const int lanes = static_cast<int>(rows.size());
  ir::Values registers;
  for (int first = 0; first < 4; ++first) {
    ir::Values own;
    for (int lane = first; lane < lanes; lane += 4) own.push_back(rows[lane]);
    registers.push_back(joinVectors(ir, own));
  }
  const auto mix = [&](llvm::Value* a, llvm::Value* b, std::array<int, 4> order) {
    llvm::SmallVector<int, 16> picks;
    for (int word = 0; word < lanes; ++word)
      picks.push_back(word / 4 * 4 + order[word % 4] % 4 + order[word % 4] / 4 * lanes);
    return ir.CreateShuffleVector(a, b, picks);
  };
  ir::Values words;
  for (const std::array<int, 4> half : {std::array{0, 4, 1, 5}, std::array{2, 6, 3, 7}}) {
    llvm::Value* upper = mix(registers[0], registers[1], half);
    llvm::Value* lower = mix(registers[2], registers[3], half);
    words.append({mix(upper, lower, {0, 1, 4, 5}), mix(upper, lower, {2, 3, 6, 7})});
  }
  return words;
}

llvm::Value* joinVectors(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> parts) {
  return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(ir, parts);
}

}  // namespace heddle::widen
