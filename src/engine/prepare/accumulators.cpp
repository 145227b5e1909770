#include "engine/prepare/accumulators.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

using llvm::BasicBlock;
using llvm::PHINode;
using llvm::Value;

/// The uses of the word by phis, through casts too.
void findUsesByPhis(Value* word, llvm::SmallVectorImpl<const llvm::Use*>& uses) {
  for (const llvm::Use& use : word->uses()) {
    if (llvm::isa<llvm::BitCastInst>(use.getUser())) findUsesByPhis(use.getUser(), uses);
    if (llvm::isa<PHINode>(use.getUser())) uses.push_back(&use);
  }
}

std::pair<const BasicBlock*, const BasicBlock*> edgeOf(const llvm::Use* use) {
  const auto* phi = llvm::cast<PHINode>(use->getUser());
  return {phi->getIncomingBlock(*use), phi->getParent()};
}

}  // namespace

Value* wordOf(Value* value) {
  while (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
  return value;
}

Accumulators::Accumulators(llvm::Function& function) {
  llvm::SmallVector<TileOperation> operations;
  for (const Operation& operation : operationsOf(function)) {
    if (!operation.is(Op::Tile) || TileOperation(operation).arity().accumulator == 0) continue;
    Values words(operations.emplace_back(operation).arity().results);
    for (llvm::User* field : operation.call()->users())
      words[llvm::cast<llvm::ExtractValueInst>(field)->getIndices().front()] = field;
    results_[operation.call()] = add(words);
  }
  for (const TileOperation& operation : operations) addIfPhis(operation.accumulator());
  // It grows meanwhile.
  for (size_t next = 0; next < lists_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const List& list = *lists_[next];
    if (list.isOfPhis()) {
      for (const BasicBlock* from : llvm::cast<PHINode>(list.words.front())->blocks()) addIfPhis(incoming(list, from));
    }
    addPhisThatTake(list);
  }
  shareTiles(operations);
  followContents(function);
}

Accumulators::List* Accumulators::add(Values words) {
  List& list =
      *lists_.emplace_back(std::make_unique<List>(List{std::move(words), static_cast<unsigned>(lists_.size())}));
  for (const auto& [index, word] : llvm::enumerate(list.words)) places_[word] = {&list, index};
  return &list;
}

void Accumulators::addIfPhis(llvm::ArrayRef<Value*> values) {
  const Values words(llvm::map_range(values, wordOf));
  const auto* first = llvm::dyn_cast<PHINode>(words.front());
  llvm::SmallPtrSet<const Value*, 16> seen;
  const auto isFreePhi = [&](const Value* word) {
    const auto* phi = llvm::dyn_cast<PHINode>(word);
    return phi != nullptr && phi->getParent() == first->getParent() && !places_.contains(phi) &&
           seen.insert(phi).second;
  };
  if (first != nullptr && llvm::all_of(words, isFreePhi)) add(words);
}

void Accumulators::addPhisThatTake(const List& list) {
  std::vector<llvm::SmallVector<const llvm::Use*>> uses(list.words.size());
  for (const auto& [word, its] : llvm::zip(list.words, uses)) findUsesByPhis(word, its);
  for (const llvm::Use* first : uses.front()) {
    Values phis;
    for (const auto& its : uses) {
      const auto* same = llvm::find_if(
          its, [&](const llvm::Use* use) { return edgeOf(use) == edgeOf(first) && !places_.contains(use->getUser()); });
      if (same != its.end()) phis.push_back((*same)->getUser());
    }
    if (phis.size() == uses.size()) addIfPhis(phis);
  }
}

const Accumulators::List* Accumulators::listOf(llvm::ArrayRef<Value*> words) const {
  const List* list = find(words.front()).first;
  return list != nullptr && llvm::equal(list->words, llvm::map_range(words, wordOf)) ? list : nullptr;
}

Values Accumulators::incoming(const List& phis, const BasicBlock* from) {
  const auto taken = [&](Value* phi) { return llvm::cast<PHINode>(phi)->getIncomingValueForBlock(from); };
  return Values(llvm::map_range(phis.words, taken));
}

llvm::ArrayRef<const Accumulators::List*> Accumulators::phisOf(const BasicBlock* block) const {
  const auto found = phis_.find(block);
  return found != phis_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<const List*>();
}

/// Lists that hand their values on to each other share a tile. Only speed depends on the choice, except that two lists
/// which one block needs at once must not.
void Accumulators::shareTiles(llvm::ArrayRef<TileOperation> operations) {
  llvm::IntEqClasses shares(lists_.size());
  llvm::DenseSet<std::pair<const List*, const BasicBlock*>> handedOn;
  const auto share = [&](const List& list, llvm::ArrayRef<Value*> words, const BasicBlock* block) {
    const List* source = listOf(words);
    if (source != nullptr && handedOn.insert({source, block}).second) shares.join(list.tile, source->tile);
  };
  for (const TileOperation& operation : operations)
    share(*resultsOf(operation), operation.accumulator(), operation.call()->getParent());
  for (const auto& list : lists_) {
    if (!list->isOfPhis()) continue;
    const auto* phi = llvm::cast<PHINode>(list->words.front());
    for (const BasicBlock* from : phi->blocks()) share(*list, incoming(*list, from), phi->getParent());
  }
  shares.compress();
  tiles_.resize(shares.getNumClasses());
  for (const auto& list : lists_) {
    list->tile = shares[list->tile];
    if (list->isOfPhis()) {
      auto& inBlock = phis_[llvm::cast<PHINode>(list->words.front())->getParent()];
      if (llvm::any_of(inBlock, [&](const List* other) { return other->tile == list->tile; })) {
        list->tile = tiles_.size();
        tiles_.emplace_back();
      }
      inBlock.push_back(list.get());
    }
    tiles_[list->tile].words = std::max<uint32_t>(tiles_[list->tile].words, list->words.size());
  }
  for (const TileOperation& operation : operations) {
    Tile& tile = tiles_[resultsOf(operation)->tile];
    tile.words = std::max(tile.words, operation.tileWords());
    tile.isOfWarpgroup |= operation.isOfWarpgroup();
  }
}

void Accumulators::followContents(llvm::Function& function) {
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
  llvm::DenseMap<const BasicBlock*, Contents> atEnd;
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : order) {
      std::optional<Contents> met;
      for (const BasicBlock* from : llvm::predecessors(block)) {
        const auto known = atEnd.find(from);
        if (known == atEnd.end()) continue;
        if (!met) met = known->second;
        for (auto [own, other] : llvm::zip(*met, known->second)) own = own == other ? own : nullptr;
      }
      Contents contents = met.value_or(Contents(tiles_.size()));
      for (const List* list : phisOf(block)) contents[list->tile] = list;
      atStart_[block] = contents;
      for (const llvm::Instruction& inst : *block) {
        if (const List* list = results_.lookup(&inst)) contents[list->tile] = list;
      }
      const auto [entry, isNew] = atEnd.try_emplace(block, contents);
      changed |= isNew || std::exchange(entry->second, contents) != contents;
    }
  }
}

}  // namespace heddle::ir
