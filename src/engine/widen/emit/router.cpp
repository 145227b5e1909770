#include "engine/widen/emit/router.h"

#include <llvm/IR/CFG.h>

namespace heddle::widen {

using llvm::BasicBlock;
using llvm::Value;

Router::Router(Group& group, const Sites& sites, BasicBlock* done, Value* live)
    : group_(group),
      ir_(group.ir()),
      divergence_(group.divergence()),
      order_(divergence_.order()),
      sites_(sites),
      done_(done),
      live_(live) {
  for (unsigned place = 0; place < order_.size(); ++place) {
    nodes_.push_back(
        {group.newBlock("guard"), group.newBlock("block"), group.variable(group.maskType()), findSameLanes(place)});
  }
}

unsigned Router::findSameLanes(unsigned place) const {
  const BasicBlock* block = order_.blocks()[place];
  const bool isJoin = llvm::any_of(llvm::predecessors(block), [&](const BasicBlock* from) {
    return divergence_.isPending(place, order_.place(from));
  });
  if (!isJoin) return place;
  const llvm::DomTreeNode* above = order_.dominators().getNode(block)->getIDom();
  const llvm::Loop* loop = order_.loops().getLoopFor(block);
  while (above != nullptr && order_.loops().getLoopFor(above->getBlock()) != loop) above = above->getIDom();
  if (above == nullptr) return place;
  const unsigned from = order_.place(above->getBlock());
  for (unsigned between = from; between < place; ++between) {
    if (!keepsLanes(between, from, place)) return place;
  }
  return nodes_[from].sameLanesAs;
}

/// Whether all lanes of the block at `place` come to `until`, if any of those at `from` does.
bool Router::keepsLanes(unsigned place, unsigned from, unsigned until) const {
  const BasicBlock* block = order_.blocks()[place];
  if (sites_.at(block) != nullptr || llvm::isa<llvm::ReturnInst>(block->getTerminator())) return false;
  return llvm::all_of(llvm::successors(block), [&](const BasicBlock* target) {
    const unsigned next = order_.place(target);
    if (next == BlockOrder::kExit) return place == from && !divergence_.splits(block);
    return next <= until || !divergence_.isPending(next, until);
  });
}

Value* Router::loadMask(unsigned place) {
  return ir_.CreateLoad(group_.maskType(), nodes_[nodes_[place].sameLanesAs].mask);
}

llvm::AllocaInst* Router::incoming(const llvm::PHINode& phi) {
  llvm::AllocaInst*& variable = incoming_[&phi];
  if (variable == nullptr) variable = group_.variable(group_.heldType(&phi));
  return variable;
}

void Router::start(BasicBlock* block, Value* mask) {
  const unsigned place = order_.place(block);
  if (place == BlockOrder::kExit) return go({});
  ir_.CreateStore(mask, nodes_[place].mask);
  go({.wanted = {place}, .sure = true});
}

void Router::enter(unsigned place) {
  const Node& node = nodes_[place];
  ir_.SetInsertPoint(node.guard);
  BasicBlock* skip = group_.newBlock();
  ir_.CreateCondBr(ir_.CreateIsNull(loadMask(place)), skip, node.body);
  ir_.SetInsertPoint(skip);
  abandon(place);

  ir_.SetInsertPoint(node.body);
  group_.begin(node.body, loadMask(place));
  for (llvm::PHINode& phi : order_.blocks()[place]->phis())
    group_.define(phi, ir_.CreateLoad(group_.heldType(&phi), incoming(phi)));
}

void Router::abandon(unsigned place) { go(divergence_.route(place, {})); }

void Router::leave(unsigned place) {
  BasicBlock* block = order_.blocks()[place];
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  const auto sendAll = [&](BasicBlock* target) {
    send(place, target, group_.mask());
    go(target != nullptr ? divergence_.route(place, target) : divergence_.route(place, {}));
  };
  if (branch == nullptr || branch->isUnconditional())
    return sendAll(branch != nullptr ? branch->getSuccessor(0) : nullptr);

  const std::array<BasicBlock*, 2> targets = {branch->getSuccessor(0), branch->getSuccessor(1)};
  if (divergence_.splits(block)) {
    Value* taken = group_.lanes(branch->getCondition());
    send(place, targets[0], group_.activeWhere(taken));
    send(place, targets[1], group_.activeWhere(ir_.CreateNot(taken)));
    return go(divergence_.route(place, targets));
  }
  const std::array<BasicBlock*, 2> edges = {group_.newBlock(), group_.newBlock()};
  ir_.CreateCondBr(group_.held(branch->getCondition()), edges[0], edges[1]);
  for (const auto& [edge, target] : llvm::zip(edges, targets)) {
    ir_.SetInsertPoint(edge);
    sendAll(target);
  }
}

void Router::send(unsigned from, BasicBlock* target, Value* lanes) {
  const unsigned place = order_.place(target);
  if (place == BlockOrder::kExit) {
    ir_.CreateStore(ir_.CreateAnd(ir_.CreateLoad(group_.maskType(), live_), ir_.CreateNot(lanes)), live_);
    return;
  }
  const bool joins = divergence_.isPending(place, from);
  llvm::AllocaInst* mask = nodes_[place].mask;
  ir_.CreateStore(joins ? ir_.CreateOr(ir_.CreateLoad(group_.maskType(), mask), lanes) : lanes, mask);
  for (const llvm::PHINode& phi : target->phis()) {
    Value* source = phi.getIncomingValueForBlock(order_.blocks()[from]);
    Value* value = group_.shape(&phi).isVarying() ? group_.lanes(source) : group_.held(source);
    if (joins) value = ir_.CreateSelect(group_.toLanes(lanes), value, ir_.CreateLoad(value->getType(), incoming(phi)));
    ir_.CreateStore(value, incoming(phi));
  }
}

void Router::go(const Route& route) {
  if (route.wanted.empty()) {
    ir_.CreateBr(done_);
    return;
  }
  const unsigned next = route.wanted.front();
  for (const unsigned place : divergence_.pending(next)) {
    if (llvm::is_contained(route.wanted, place)) continue;
    ir_.CreateStore(llvm::Constant::getNullValue(group_.maskType()), nodes_[place].mask);
    // What the variables held in an earlier turn of a loop must not be kept alive.
    for (const llvm::PHINode& phi : order_.blocks()[place]->phis())
      ir_.CreateStore(llvm::UndefValue::get(group_.heldType(&phi)), incoming(phi));
  }
  ir_.CreateBr(route.sure ? nodes_[next].body : nodes_[next].guard);
}

}  // namespace heddle::widen
