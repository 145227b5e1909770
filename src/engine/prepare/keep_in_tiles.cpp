#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <deque>

#include "engine/ir/stages.h"
#include "engine/ir/walk.h"
#include "engine/prepare/accumulators.h"
#include "engine/prepare/tile_batches.h"
#include "engine/prepare/tiles.h"

namespace heddle::ir {
namespace {

using llvm::Instruction;
using llvm::Value;
using List = Accumulators::List;

/// The operation that a word is a result of, if any, and which.
std::pair<Operation, unsigned> tileResultOf(Value* word) {
  const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(word);
  if (field == nullptr || !Operation(field->getAggregateOperand()).is(Op::Tile)) return {Operation(word), ~0U};
  return {Operation(field->getAggregateOperand()), field->getIndices().front()};
}

bool onlyFeedsSteps(const Value* value) {
  return llvm::all_of(value->uses(), [](const llvm::Use& use) {
    const Operation user(use.getUser());
    if (user.is(Op::Tile)) return use.getOperandNo() < 2 + TileOperation(user).arity().inputs;
    return llvm::isa<llvm::ExtractValueInst, llvm::BitCastInst>(use.getUser()) && onlyFeedsSteps(use.getUser());
  });
}

void extractEachResultOnce(const TileOperation& tile) {
  const llvm::SmallVector<llvm::User*> old(tile.call()->users());
  llvm::IRBuilder<> ir(tile.call()->getNextNode());
  Values fields;
  for (unsigned index = 0; index < tile.arity().results; ++index)
    fields.push_back(ir.CreateExtractValue(tile.call(), index));
  for (llvm::User* user : old) {
    auto* field = llvm::cast<llvm::ExtractValueInst>(user);
    field->replaceAllUsesWith(fields[field->getIndices().front()]);
    field->eraseFromParent();
  }
}

/// The most that a Keeper takes.
uint64_t wordsNeededBy(llvm::ArrayRef<TileOperation> operations, const Accumulators& accumulators) {
  uint64_t words = 0;
  llvm::DenseSet<const Value*> housed;
  for (const Accumulators::Tile& tile : accumulators.tiles()) words += tile.words;
  for (const TileOperation& operation : operations) {
    if (accumulators.resultsOf(operation) == nullptr) words += operation.tileWords();
    for (unsigned input = 0; input < operation.arity().inputs; ++input) {
      Value* word = wordOf(operation.input(input));
      if (accumulators.find(word).first != nullptr || (tileResultOf(word).second == ~0U && housed.insert(word).second))
        ++words;
    }
  }
  return words;
}

class Keeper {
 public:
  Keeper(ThreadKernel& kernel, llvm::ArrayRef<TileOperation> operations, const Accumulators& accumulators)
      : kernel_(kernel), accumulators_(accumulators), ir_(kernel.function->getContext()) {
    for (const Accumulators::Tile& tile : accumulators_.tiles()) starts_.push_back(takeTileWords(kernel, tile.words));
    for (const TileOperation& operation : operations) {
      PlacedStep& step = *(steps_[operation.call()] = &storage_.emplace_back(PlacedStep{operation, operation.step()}));
      const List* results = accumulators_.resultsOf(operation);
      step.lacksWords = results == nullptr && onlyFeedsSteps(operation.call());
      if (!step.lacksWords)
        step.row.results = results != nullptr ? starts_[results->tile] : takeTileWords(kernel, operation.tileWords());
    }
  }

  void run() {
    for (llvm::BasicBlock& block : *kernel_.function) rewrite(block);
    if (kernel_.shufflesWarps) finishProductsFirst();
    takeInBatches(kernel_, steps_);
    for (const PlacedStep& step : storage_) {
      if (!step.operation.call()->use_empty())
        step.operation.call()->replaceAllUsesWith(llvm::PoisonValue::get(step.operation.call()->getType()));
      step.operation.call()->eraseFromParent();
    }
  }

 private:
  void rewrite(llvm::BasicBlock& block) {
    contents_ = accumulators_.atStartOf(&block);
    fetched_.clear();
    for (Instruction* inst : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::ExtractValueInst>(inst) || Operation(inst).is(Op::Put))
        continue;
      ir_.SetInsertPoint(inst);
      if (PlacedStep* step = steps_.lookup(inst)) {
        place(*step);
        continue;
      }
      for (llvm::Use& operand : inst->operands()) operand = fetch(operand);
    }
    ir_.SetInsertPoint(block.getTerminator());
    if (llvm::BasicBlock* next = block.getUniqueSuccessor()) leaveFor(block, *next);
  }

  /// The value, in a form that needs no result of an operation and no phi that lies in a tile.
  Value* fetch(Value* value) {
    Value* word = wordOf(value);
    const auto [list, place] = accumulators_.find(word);
    const auto [source, index] = tileResultOf(word);
    if (list == nullptr && index == ~0U) return value;
    const uint32_t number =
        list != nullptr ? starts_[list->tile] + place : steps_.at(source.call())->row.results + index;
    const bool isThere = list == nullptr || contents_[list->tile] == list;
    Value*& known = isThere ? fetched_[word] : fetchedAtOnce_[word];
    if (known == nullptr) {
      const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
      if (!isThere) standAfter(word);
      known = get(ir_, number);
    }
    return ir_.CreateBitCast(known, value->getType());
  }

  void standAfter(Value* value) {
    auto* inst = llvm::dyn_cast<Instruction>(value);
    ir_.SetInsertPoint(inst != nullptr ? *inst->getInsertionPointAfterDef()
                                       : kernel_.function->getEntryBlock().getFirstInsertionPt());
    while (llvm::isa<llvm::ExtractValueInst>(ir_.GetInsertPoint()))
      ir_.SetInsertPoint(ir_.GetInsertPoint()->getNextNode());
  }

  bool holds(unsigned tile, llvm::ArrayRef<Value*> words) const {
    return contents_[tile] != nullptr && contents_[tile] == accumulators_.listOf(words);
  }

  Values fetchAll(llvm::ArrayRef<Value*> words) {
    return Values(llvm::map_range(words, [&](Value* word) { return fetch(word); }));
  }

  void fill(unsigned tile, llvm::ArrayRef<Value*> words) {
    for (const auto& [index, word] : llvm::enumerate(words)) put(ir_, starts_[tile] + index, word);
  }

  void place(PlacedStep& step) {
    for (unsigned input = 0; input < step.operation.arity().inputs; ++input) {
      Value* word = wordOf(step.operation.input(input));
      const auto [source, index] = tileResultOf(word);
      if (accumulators_.find(word).first != nullptr) {
        put(ir_, step.row.inputs[input] = takeTileWords(kernel_, 1), fetch(word));
      } else if (index == ~0U) {
        step.row.inputs[input] = homeOf(word);
      } else {
        PlacedStep* load = steps_.at(source.call());
        step.row.inputs[input] = load->row.results + index;
        if (load->lacksWords) step.sources.emplace_back(input, load);
      }
    }
    const List* results = accumulators_.resultsOf(step.operation);
    if (results == nullptr) return;
    const Values accumulator = step.operation.accumulator();
    if (!holds(results->tile, accumulator)) fill(results->tile, fetchAll(accumulator));
    contents_[results->tile] = results;
  }

  /// A word that has the value wherever that can be used.
  uint32_t homeOf(Value* value) {
    const auto [entry, isNew] = homes_.try_emplace(value);
    if (isNew) {
      const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
      standAfter(value);
      put(ir_, entry->second = takeTileWords(kernel_, 1), value);
    }
    return entry->second;
  }

  /// All phis take their values at once, so all is fetched before any tile is filled.
  void leaveFor(llvm::BasicBlock& block, llvm::BasicBlock& next) {
    for (llvm::PHINode& phi : next.phis()) {
      if (accumulators_.find(&phi).first == nullptr)
        phi.setIncomingValueForBlock(&block, fetch(phi.getIncomingValueForBlock(&block)));
    }
    llvm::SmallVector<std::pair<unsigned, Values>> fillings;
    for (const List* phis : accumulators_.phisOf(&next)) {
      const Values words = Accumulators::incoming(*phis, &block);
      if (!holds(phis->tile, words)) fillings.emplace_back(phis->tile, fetchAll(words));
    }
    for (const auto& [tile, words] : fillings) fill(tile, words);
  }

  /// As ptxas does, since a warpgroup's product may still be under way.
  void finishProductsFirst() {
    llvm::DenseSet<uint32_t> words;
    for (const auto& [tile, start] : llvm::zip(accumulators_.tiles(), starts_)) {
      for (uint32_t word = 0; tile.isOfWarpgroup && word < tile.words; ++word) words.insert(start + word);
    }
    const llvm::BasicBlock* finishedIn = nullptr;
    for (const Operation& operation : operationsOf(*kernel_.function)) {
      if (operation.is(Op::Tile)) finishedIn = nullptr;
      if ((!operation.is(Op::Put) && !operation.is(Op::Get)) || !words.contains(operation.detail())) continue;
      ir_.SetInsertPoint(operation.call());
      if (std::exchange(finishedIn, ir_.GetInsertBlock()) != ir_.GetInsertBlock())
        service(ir_, abi::Service::FinishProducts);
    }
  }

  ThreadKernel& kernel_;
  const Accumulators& accumulators_;
  llvm::IRBuilder<> ir_;
  std::vector<uint32_t> starts_;  // Of the tiles.
  std::deque<PlacedStep> storage_;
  llvm::DenseMap<const Value*, PlacedStep*> steps_;
  llvm::DenseMap<const Value*, uint32_t> homes_;
  Accumulators::Contents contents_;
  llvm::DenseMap<const Value*, Value*> fetched_, fetchedAtOnce_;
};

}  // namespace

void keepInTiles(ThreadKernel& kernel) {
  llvm::Function& function = *kernel.function;
  llvm::SmallVector<TileOperation> operations;
  for (const Instruction& inst : llvm::instructions(function)) {
    const Operation operation(&inst);
    if (!operation && llvm::isa<llvm::CallInst>(inst) && !llvm::isa<llvm::IntrinsicInst>(inst)) return;
    if (operation.is(Op::Tile)) operations.emplace_back(operation);
  }
  if (operations.empty() || kernel.isDebugged) return;
  llvm::EliminateUnreachableBlocks(function);
  llvm::SplitAllCriticalEdges(function, llvm::CriticalEdgeSplittingOptions().setMergeIdenticalEdges());
  for (llvm::BasicBlock& block : function) {
    if (block.getSinglePredecessor() != nullptr) llvm::FoldSingleEntryPHINodes(&block);
  }
  llvm::for_each(operations, extractEachResultOnce);
  const Accumulators accumulators(function);
  // A step numbers words in 16 bits.
  if (wordsNeededBy(operations, accumulators) <= UINT16_MAX / 2) Keeper(kernel, operations, accumulators).run();
  runLlvmPasses(*function.getParent(), "function(adce)");
}

}  // namespace heddle::ir
