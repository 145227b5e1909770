#include "engine/prepare/tile_batches.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>

namespace heddle::ir {
namespace {

struct Batch {
  llvm::SmallVector<PlacedStep*> steps;
  llvm::Instruction* before = nullptr;
};

/// The batch that is being gathered.
class OpenBatch {
 public:
  void add(PlacedStep& step) {
    batch_.steps.push_back(&step);
    for (uint32_t word = 0; !step.lacksWords && word < step.operation.tileWords(); ++word)
      written_.insert(step.row.results + word);
    read_.insert(step.row.inputs.begin(), step.row.inputs.end());
  }

  bool admits(const PlacedStep& step) const {
    return batch_.steps.size() < UINT8_MAX &&
           batch_.steps.back()->operation.isOfWarpgroup() == step.operation.isOfWarpgroup();
  }

  /// Whether the steps may be taken after the instruction.
  bool mayFollow(const llvm::Instruction& inst) const {
    const Operation operation(&inst);
    if (operation.is(Op::Get)) return !written_.contains(operation.detail());
    if (operation.is(Op::Put)) return !written_.contains(operation.detail()) && !read_.contains(operation.detail());
    if (inst.isTerminator() || inst.mayWriteToMemory()) return false;
    return !inst.mayReadFromMemory() ||
           llvm::none_of(batch_.steps, [](const PlacedStep* step) { return step->row.op == abi::TileOp::Store; });
  }

  bool isEmpty() const { return batch_.steps.empty(); }

  Batch closeBefore(llvm::Instruction& inst) {
    batch_.before = &inst;
    return std::exchange(*this, {}).batch_;
  }

 private:
  Batch batch_;
  llvm::DenseSet<uint32_t> written_, read_;
};

std::vector<Batch> gatherBatches(llvm::Function& function,
                                 const llvm::DenseMap<const llvm::Value*, PlacedStep*>& steps) {
  std::vector<Batch> batches;
  OpenBatch open;
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    PlacedStep* step = steps.lookup(&inst);
    if (!open.isEmpty() && !(step != nullptr ? open.admits(*step) : open.mayFollow(inst)))
      batches.push_back(open.closeBefore(inst));
    if (step == nullptr) continue;
    step->batch = batches.size();
    open.add(*step);
  }
  return batches;
}

void placeLoads(ThreadKernel& kernel, llvm::ArrayRef<Batch> batches) {
  llvm::DenseSet<const PlacedStep*> outlasting;
  for (const Batch& batch : batches) {
    for (const PlacedStep* step : batch.steps) {
      for (const auto& [input, source] : step->sources) {
        if (source->batch != step->batch) outlasting.insert(source);
      }
    }
  }
  for (const Batch& batch : batches) {
    uint32_t transient = 0;
    for (PlacedStep* step : batch.steps) {
      if (!step->lacksWords) continue;
      const uint32_t count = step->operation.tileWords();
      const bool lasts = outlasting.contains(step) || transient + count > abi::kTransientWords;
      step->row.results = lasts ? takeTileWords(kernel, count) : std::exchange(transient, transient + count);
    }
  }
}

}  // namespace

void takeInBatches(ThreadKernel& kernel, const llvm::DenseMap<const llvm::Value*, PlacedStep*>& steps) {
  const std::vector<Batch> batches = gatherBatches(*kernel.function, steps);
  placeLoads(kernel, batches);
  for (const Batch& batch : batches) {
    llvm::SmallVector<abi::TileStep> rows;
    for (const PlacedStep* step : batch.steps) {
      rows.push_back(step->row);
      for (const auto& [input, source] : step->sources) rows.back().inputs[input] += source->row.results;
    }
    llvm::IRBuilder<> ir(batch.before);
    ir.SetCurrentDebugLocation(batch.steps.front()->operation.call()->getDebugLoc());
    takeSteps(ir, rows);
  }
}

}  // namespace heddle::ir
