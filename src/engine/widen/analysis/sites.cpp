#include "engine/widen/analysis/sites.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

namespace heddle::widen {
namespace {

using llvm::BasicBlock;

std::optional<ir::Operation> waitIn(const BasicBlock& block) {
  for (const llvm::Instruction& inst : block) {
    const ir::Operation operation(&inst);
    if (operation.is(ir::Op::Sync) && !operation.is(abi::SyncKind::Convergence)) return operation;
  }
  return std::nullopt;
}

bool isPlainBarrier(const ir::Operation& sync) {
  return sync.is(abi::SyncKind::BlockBarrier) || sync.is(abi::SyncKind::HandOver);
}

bool mayWaitApart(const ir::Operation& sync, const Divergence& inGroup) {
  if (sync.is(abi::SyncKind::Mbarrier))
    return !inGroup.isUniform(sync.operand(0)) || !inGroup.isUniform(sync.operand(1));
  return sync.is(abi::SyncKind::NamedBarrier) && !inGroup.isUniform(sync.operand(0));
}

/// A collective of the lanes that `activemask` has just found together waits for nobody.
bool namesActiveLanes(const ir::Operation& sync) {
  if (!abi::isCollective(sync.detailAs<abi::Sync>())) return false;
  const auto* members = llvm::dyn_cast<llvm::ExtractValueInst>(sync.operand(0));
  if (members == nullptr || members->getParent() != sync.call()->getParent()) return false;
  const ir::Operation source(members->getAggregateOperand());
  return source.is(abi::Sync::ActiveMask);
}

}  // namespace

Sites::Sites(const Divergence& inGroup, const Geometry& geometry, Wish wish)
    : start_(inGroup.order().blocks().front()), reduceToLoops_(wish == Wish::Loops) {
  find(inGroup);
  if (sites_.empty()) return;
  findLiveValues(inGroup.order());
  classify(inGroup, geometry);
}

const Site* Sites::at(const BasicBlock* block) const {
  const auto* found = sites_.find(block);
  return found == sites_.end() ? nullptr : &found->second;
}

bool Sites::anyIsPartial() const {
  return llvm::any_of(sites_, [](const auto& entry) { return entry.second.partial; });
}

bool Sites::countsPredicates() const {
  return llvm::any_of(sites_, [](const auto& entry) { return !entry.second.sync.call()->getType()->isVoidTy(); });
}

llvm::SmallVector<const BasicBlock*> Sites::stretchFrom(unsigned point) const {
  llvm::SetVector<const BasicBlock*> reached;
  reached.insert(point == 0 ? start_ : sites_.begin()[point - 1].first->getSingleSuccessor());
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const BasicBlock* block = reached[next]; at(block) == nullptr)
      reached.insert(llvm::succ_begin(block), llvm::succ_end(block));
  }
  return {reached.begin(), reached.end()};
}

llvm::SmallVector<unsigned> Sites::pointsAfter(unsigned point) const {
  llvm::SmallSetVector<unsigned, 4> points;
  for (const BasicBlock* block : stretchFrom(point)) {
    if (const Site* site = at(block)) points.insert(site->point);
    if (llvm::succ_empty(block)) points.insert(0);
  }
  return {points.begin(), points.end()};
}

void Sites::find(const Divergence& inGroup) {
  const BlockOrder& order = inGroup.order();
  llvm::MapVector<BasicBlock*, ir::Operation> waits;
  // Once a warp has come apart, its parts may go on separately for good.
  llvm::df_iterator_default_set<BasicBlock*> apart;
  for (BasicBlock* block : order.blocks()) {
    const std::optional<ir::Operation> sync = waitIn(*block);
    if (!sync || namesActiveLanes(*sync)) continue;
    waits.insert({block, *sync});
    if (!inGroup.pending(order.place(block)).empty() || mayWaitApart(*sync, inGroup)) {
      for ([[maybe_unused]] BasicBlock* reached : llvm::depth_first_ext(block, apart)) {
      }
    }
  }
  for (const auto& [block, sync] : waits) {
    const bool partial = apart.contains(block);
    if (abi::isCollective(sync.detailAs<abi::Sync>()) && !partial) continue;
    sites_.insert({block, Site{.sync = sync, .point = size() + 1, .partial = partial}});
  }
}

void Sites::classify(const Divergence& inGroup, const Geometry& geometry) {
  const BlockOrder& order = inGroup.order();
  const Divergence inBlock(order, geometry, Among::BlockWithoutRaces);
  llvm::df_iterator_default_set<const BasicBlock*> beforeSite;
  for (const auto& [block, site] : sites_) {
    for ([[maybe_unused]] const BasicBlock* reaching : llvm::inverse_depth_first_ext(block, beforeSite)) {
    }
  }
  // Threads that go round a barrier and meet no other run to their end at once, and then count as having arrived.
  const auto meetsSite = [&](unsigned place) { return beforeSite.contains(order.blocks()[place]); };
  reduceToLoops_ &= llvm::all_of(sites_, [&](const auto& entry) {
    const auto& [block, site] = entry;
    const unsigned place = order.place(block);
    exitsEarly_ |= !inBlock.pending(place).empty();
    return isPlainBarrier(site.sync) && llvm::none_of(inBlock.pending(place), meetsSite) &&
           llvm::none_of(inGroup.pending(place), meetsSite);
  });
  for (auto& [block, site] : sites_) site.partial &= !reduceToLoops_;
  const Divergence certainly(order, geometry, Among::Block);
  for (const auto& [block, site] : sites_) {
    for (const llvm::Instruction* value : site.live) {
      if (certainly.isUniform(value) && inGroup.isUniform(value)) sameInBlock_.insert(value);
    }
  }

  for (const auto& [place, block] : llvm::enumerate(order.blocks())) {
    if (!beforeSite.contains(block) || at(block) != nullptr) continue;
    const bool leaves =
        llvm::any_of(llvm::successors(block), [&](BasicBlock* next) { return !beforeSite.contains(next); });
    exitsEarly_ |= leaves && (certainly.splits(block) || !certainly.pending(place).empty());
  }
}

void Sites::findLiveValues(const BlockOrder& order) {
  llvm::SmallPtrSet<const BasicBlock*, 32> liveIn;
  llvm::SmallVector<const BasicBlock*, 32> work;
  for (BasicBlock* home : order.blocks()) {
    for (llvm::Instruction& value : *home) {
      liveIn.clear();
      for (const llvm::Use& use : value.uses()) {
        const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (order.place(user->getParent()) == BlockOrder::kExit) continue;
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
        work.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
      }
      while (!work.empty()) {
        const BasicBlock* block = work.pop_back_val();
        if (block == home || !liveIn.insert(block).second) continue;
        llvm::append_range(work, llvm::predecessors(block));
        auto* site = sites_.find(block->getSinglePredecessor());
        if (site != sites_.end() && !llvm::is_contained(site->second.sync.call()->users(), &value)) {
          site->second.live.push_back(&value);
        }
      }
    }
  }
}

}  // namespace heddle::widen
