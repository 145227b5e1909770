#include "engine/widen/analysis/divergence.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace heddle::widen {
namespace {

bool insertSorted(Places& places, unsigned place) {
  auto* at = llvm::lower_bound(places, place);
  if (at != places.end() && *at == place) return false;
  places.insert(at, place);
  return true;
}

}  // namespace

Divergence::Divergence(const BlockOrder& order, const Geometry& geometry, Among among)
    : order_(order), geometry_(geometry), among_(among), pending_(order.size()) {
  // Both only grow. Shapes settle first, so that no route is taken on the word of a branch that later turns varying.
  do {
    while (updateShapes()) {
    }
  } while (updatePending());
}

Shape Divergence::shape(const llvm::Value* value) const {
  return llvm::isa<llvm::Instruction>(value) ? shapes_.lookup(value) : shapeOfConstant(*value);
}

bool Divergence::splits(const llvm::BasicBlock* block) const {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  return branch != nullptr && branch->isConditional() && !isUniform(branch->getCondition());
}

bool Divergence::isDivergent(const llvm::Loop& loop) const {
  llvm::SmallVector<llvm::BasicBlock*, 4> exiting;
  loop.getExitingBlocks(exiting);
  const unsigned latch = order_.place(loop.getLoopLatch());
  return llvm::any_of(exiting, [&](const llvm::BasicBlock* block) {
    const Places& waiting = pending_[order_.place(block)];
    return splits(block) || (!waiting.empty() && waiting.front() <= latch);
  });
}

Route Divergence::route(unsigned place, llvm::ArrayRef<llvm::BasicBlock*> targets) const {
  Route route{.wanted = pending_[place]};
  for (const llvm::BasicBlock* target : targets) {
    if (const unsigned next = order_.place(target); next != BlockOrder::kExit) insertSorted(route.wanted, next);
  }
  route.sure = targets.size() == 1 && !route.wanted.empty() && route.wanted.front() == order_.place(targets.front());
  return route;
}

bool Divergence::updateShapes() {
  bool changed = false;
  const auto shapeOf = [this](const llvm::Value* value) { return shape(value); };
  for (const llvm::BasicBlock* block : order_.blocks()) {
    for (const llvm::Instruction& inst : *block) {
      if (inst.getType()->isVoidTy()) continue;
      const Shape old = shapes_.lookup(&inst);
      if (old == Shape::varying()) continue;
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst);
      const Shape now = old.join(phi != nullptr ? shapeOfPhi(*phi) : shapeOfResult(inst, shapeOf, geometry_, among_));
      changed |= now != old;
      shapes_[&inst] = now;
    }
  }
  return changed;
}

Shape Divergence::shapeOfPhi(const llvm::PHINode& phi) const {
  const unsigned here = order_.place(phi.getParent());
  Shape result;
  for (const llvm::Use& incoming : phi.incoming_values()) {
    // Lanes that arrive at different times bring different values, even along one edge out of a loop.
    if (isPending(here, order_.place(phi.getIncomingBlock(incoming)))) return Shape::varying();
    result = result.join(shape(incoming));
  }
  return result;
}

bool Divergence::updatePending() {
  bool changed = false;
  for (unsigned place = 0; place < order_.size(); ++place) {
    llvm::BasicBlock* block = order_.blocks()[place];
    const llvm::SmallVector<llvm::BasicBlock*, 2> targets(llvm::successors(block));
    if (splits(block)) {
      changed |= follow(route(place, targets));
    } else {
      for (llvm::BasicBlock* target : targets) changed |= follow(route(place, target));
    }
    // Any block may lose its lanes: they were never there, they return, or they are suspended.
    changed |= follow(route(place, {}));
  }
  return changed;
}

bool Divergence::follow(const Route& route) {
  if (route.wanted.empty()) return false;
  const unsigned next = route.wanted.front();
  bool changed = false;
  for (const unsigned place : llvm::drop_begin(route.wanted)) changed |= insertSorted(pending_[next], place);
  return changed;
}

void Divergence::print(llvm::raw_ostream& out) const {
  for (const auto& [place, block] : llvm::enumerate(order_.blocks())) {
    out << "block " << place << ':';
    for (const unsigned waiting : pending_[place]) out << " pending " << waiting;
    out << '\n';
    for (const llvm::Instruction& inst : *block) {
      out << inst << (inst.getType()->isVoidTy() ? "" : " ; " + shape(&inst).text()) << '\n';
    }
  }
}

}  // namespace heddle::widen
