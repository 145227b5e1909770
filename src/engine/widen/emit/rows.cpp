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

constexpr int kWide = 16;

llvm::Value* mix(llvm::IRBuilderBase& ir, llvm::Value* a, llvm::Value* b, llvm::function_ref<int(int)> source) {
  return ir.CreateShuffleVector(a, b, llvm::to_vector(llvm::map_range(llvm::seq(kWide), source)));
}

/// The lower or the upper halves of both.
llvm::Value* halvesOf(llvm::IRBuilderBase& ir, llvm::Value* a, llvm::Value* b, int half) {
  return mix(ir, a, b, [&](int at) { return at / 8 * kWide + half * 8 + at % 8; });
}

llvm::Value* registerOf(llvm::IRBuilderBase& ir, llvm::Value* vector, unsigned index) {
  return ir.CreateShuffleVector(vector, llvm::createSequentialMask(index * kWide, kWide, 0));
}

}  // namespace

ir::Values splitRows(llvm::IRBuilderBase& ir, llvm::Value* rows) {
  std::array<ir::Values, 4> parts;
  for (unsigned first = 0; first * kWide < llvm::cast<llvm::FixedVectorType>(rows->getType())->getNumElements();
       first += 4) {
    for (const int word : {0, 2}) {
      const auto twoWords = [&](unsigned from) {
        llvm::Value* lower = registerOf(ir, rows, from);
        return mix(ir, lower, registerOf(ir, rows, from + 1), [&](int at) { return at % 8 * 4 + word + at / 8; });
      };
      llvm::Value* lower = twoWords(first);
      llvm::Value* upper = twoWords(first + 2);
      for (const int half : {0, 1}) parts[word + half].push_back(halvesOf(ir, lower, upper, half));
    }
  }
  return ir::Values(llvm::map_range(parts, [&](const ir::Values& part) { return joinVectors(ir, part); }));
}

llvm::Value* mergeRows(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> words) {
  ir::Values registers;
  for (unsigned index = 0; index * kWide < llvm::cast<llvm::FixedVectorType>(words[0]->getType())->getNumElements();
       ++index) {
    const ir::Values own(llvm::map_range(words, [&](llvm::Value* word) { return registerOf(ir, word, index); }));
    for (const int half : {0, 1}) {
      llvm::Value* first = halvesOf(ir, own[0], own[1], half);
      llvm::Value* second = halvesOf(ir, own[2], own[3], half);
      for (const int lane : {0, 4})
        registers.push_back(mix(ir, first, second, [&](int at) { return at % 4 * 8 + lane + at / 4; }));
    }
  }
  return joinVectors(ir, registers);
}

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
