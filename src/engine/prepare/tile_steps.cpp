#include "engine/prepare/tile_steps.h"

#include <map>
#include <numeric>

#include "engine/ir/walk.h"
#include "engine/prepare/tiles.h"

namespace heddle::ir {
namespace {

void numberOperands(llvm::MutableArrayRef<abi::TileStep> steps) {
  using Numbers = std::map<std::pair<uint64_t, std::vector<uint16_t>>, uint8_t>;
  Numbers ofA, ofB;
  for (abi::TileStep& step : steps) {
    if (step.op != abi::TileOp::Product) continue;
    const auto product = abi::unpack<abi::MatrixProduct>(step.form);
    const auto number = [&](Numbers& numbers, uint32_t first, uint32_t count) {
      const auto words = llvm::ArrayRef(step.inputs).slice(first, count);
      return numbers.try_emplace({step.form, words}, numbers.size()).first->second;
    };
    // The metadata of a sparse A follows B.
    step.aNumber = number(ofA, 0, product.isSparse ? step.inputs.size() : product.words(abi::Matrix::A));
    step.bNumber = number(ofB, product.words(abi::Matrix::A), product.words(abi::Matrix::B));
  }
}

}  // namespace

uint32_t takeTileWords(ThreadKernel& kernel, uint32_t count) {
  return abi::kTransientWords + std::exchange(kernel.tileWords, kernel.tileWords + count);
}

void put(Builder& ir, uint32_t word, llvm::Value* value) {
  create(ir, Op::Put, word, ir.getVoidTy(), ir.CreateBitCast(value, ir.getInt32Ty()));
}

llvm::Value* get(Builder& ir, uint32_t word) { return create(ir, Op::Get, word, ir.getInt32Ty(), {}); }

void takeSteps(Builder& ir, llvm::MutableArrayRef<abi::TileStep> steps) {
  numberOperands(steps);
  steps.back().isLast = true;
  Values words;
  for (const abi::TileStep& step : steps) {
    for (const uint64_t word : std::bit_cast<std::array<uint64_t, sizeof step / sizeof(uint64_t)>>(step))
      words.push_back(ir.getInt64(word));
  }
  llvm::Value* table = create(ir, Op::Table, 0, ir.getInt64Ty(), words);
  if (steps.front().op == abi::TileOp::Product && abi::unpack<abi::MatrixProduct>(steps.front().form).isOfWarpgroup) {
    sync(ir, abi::Sync::WarpgroupTiles, table);
  } else {
    sync(ir, abi::Sync::Tiles, {ir.getInt32(~0U), table});
  }
}

void passThroughTiles(ThreadKernel& kernel) {
  const uint32_t first = takeTileWords(kernel, 0);
  for (llvm::Function& function : *kernel.function->getParent()) {
    for (const Operation& operation : operationsOf(function)) {
      if (!operation.is(Op::Tile)) continue;
      const TileOperation tile(operation);
      llvm::IRBuilder<> ir(tile.call());
      abi::TileStep step = tile.step();
      step.results = first + tile.arity().inputs;
      std::iota(step.inputs.begin(), step.inputs.begin() + tile.arity().inputs, first);
      kernel.tileWords = std::max(kernel.tileWords, step.results + tile.tileWords() - abi::kTransientWords);
      for (const auto& [index, word] : llvm::enumerate(tile.operands(1))) put(ir, first + index, word);
      takeSteps(ir, step);
      if (tile.isOfWarpgroup() && kernel.shufflesWarps) service(ir, abi::Service::FinishProducts);
      for (llvm::User* user : llvm::make_early_inc_range(tile.call()->users())) {
        auto* field = llvm::cast<llvm::ExtractValueInst>(user);
        field->replaceAllUsesWith(get(ir, step.results + field->getIndices().front()));
        field->eraseFromParent();
      }
      replace(tile, nullptr);
    }
  }
}

}  // namespace heddle::ir
