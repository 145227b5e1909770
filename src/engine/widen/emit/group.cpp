#include "engine/widen/emit/group.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "engine/widen/analysis/cost.h"

namespace heddle::widen {

using llvm::BasicBlock;
using llvm::Value;

namespace {

/// Only by `malloc`, or by waiting for others, can a running kernel get a pointer to memory that is newer than itself.
bool learnsOfNewMemory(const llvm::Function& kernel) {
  return llvm::any_of(llvm::instructions(kernel), [](const llvm::Instruction& inst) {
    const ir::Operation operation(&inst);
    return operation.is(abi::Server::Device) || operation.is(abi::SyncKind::Poll);
  });
}

}  // namespace

Group::Group(llvm::Function& output, const ir::ThreadKernel& kernel, const Divergence& divergence,
             const Geometry& geometry, const Target& target)
    : output_(output),
      ir_(BasicBlock::Create(output.getContext(), "entry", &output)),
      frame_(ir_, output.getArg(0)),
      kernel_(kernel),
      divergence_(divergence),
      geometry_(geometry),
      target_(target),
      seesArenaGrow_(learnsOfNewMemory(*kernel.function)),
      savesCode_(hasManyIrregularAccesses(divergence)) {
  llvm::MDBuilder metadata(output.getContext());
  llvm::MDNode* domain = metadata.createAliasScopeDomain("scopes");
  for (const char* name : {"global", "shared", "local", "tiles", "saved", "scratch", "frame"})
    scopes_.push_back(metadata.createAliasScope(name, domain));
}

Value* Group::arenaBytes() {
  llvm::LoadInst* bytes =
      ir_.CreateLoad(ir_.getInt64Ty(), frame_.launchField(ir_.getPtrTy(), offsetof(abi::Launch, arenaBytesNow)));
  if (!seesArenaGrow_)
    bytes->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir_.getContext(), {}));
  return within({AliasScope::Frame}, bytes);
}

llvm::Type* Group::heldType(const Value* value) const {
  return shape(value).isVarying() ? vectorOf(value->getType()) : value->getType();
}

bool Group::isAtHand(const Value* value) const {
  return !llvm::isa<llvm::Instruction>(value) || inBlock_.contains(value) || constants_.contains(value);
}

Value* Group::held(Value* value) {
  if (!llvm::isa<llvm::Instruction>(value)) return value;
  if (Value* known = inBlock_.lookup(value)) return known;
  if (Value* known = constants_.lookup(value)) return known;
  if (Value* home = homes_.lookup(value))
    return within({AliasScope::Saved}, ir_.CreateAlignedLoad(heldType(value), home, llvm::Align(64)));
  return ir_.CreateLoad(heldType(value), variables_.at(value));
}

Value* Group::lanes(Value* value) {
  const Shape form = shape(value);
  if (form.isVarying()) return held(value);
  Value* first = splat(held(value));
  return form.isUniform() ? first : ir_.CreateAdd(first, steps(value->getType(), form.stride()));
}

void Group::define(llvm::Instruction& inst, Value* held) {
  const Shape form = shape(&inst);
  if (form.isVarying() && !held->getType()->isVectorTy()) held = splat(held);
  if (!form.isVarying() && inst.getType()->isIntegerTy() && form.zeros() == Shape::kAllZeros &&
      inst.getType()->getIntegerBitWidth() <= 64) {
    held = llvm::Constant::getNullValue(inst.getType());
  }
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(held);
      constant != nullptr && !llvm::isa<llvm::ExtractValueInst>(inst)) {
    constants_[&inst] = constant;
    return;
  }
  inBlock_[&inst] = held;
  if (Value* memory = homes_.lookup(&inst)) return blendInto(memory, held, AliasScope::Saved);
  if (!inst.isUsedOutsideOfBlock(inst.getParent())) return;
  llvm::AllocaInst*& home = variables_[&inst];
  if (home == nullptr) home = variable(held->getType());
  ir_.CreateStore(held, home);
}

void Group::defineFields(llvm::Instruction& inst, llvm::ArrayRef<Value*> fields) {
  for (llvm::User* user : inst.users()) {
    auto* field = llvm::cast<llvm::ExtractValueInst>(user);
    define(*field, fields[field->getIndices().front()]);
  }
}

void Group::begin(BasicBlock* block, Value* mask) {
  ir_.SetInsertPoint(block);
  inBlock_.clear();
  mask_ = mask;
}

Value* Group::toLanes(Value* mask) { return ir_.CreateBitCast(mask, vectorOf(ir_.getInt1Ty())); }

Value* Group::activeWhere(Value* predicates) { return ir_.CreateAnd(ir_.CreateBitCast(predicates, maskType()), mask_); }

Value* Group::firstLane(Value* mask) {
  return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, ir_.CreateZExt(mask, ir_.getInt32Ty()), ir_.getTrue());
}

llvm::Constant* Group::steps(llvm::Type* type, int64_t stride, unsigned period) const {
  llvm::SmallVector<llvm::Constant*, abi::kWarpSize> elements;
  for (uint64_t lane = 0; lane < width(); ++lane)
    elements.push_back(llvm::ConstantInt::get(type, lane % period * stride));
  return llvm::ConstantVector::get(elements);
}

BasicBlock* Group::newBlock(const llvm::Twine& name) { return BasicBlock::Create(ir_.getContext(), name, &output_); }

void Group::branch(Value* condition, Odds odds, BasicBlock* ifTrue, BasicBlock* ifFalse) {
  llvm::MDBuilder metadata(ir_.getContext());
  llvm::MDNode* weights = nullptr;
  if (odds != Odds::Even)
    weights = odds == Odds::Likely ? metadata.createLikelyBranchWeights() : metadata.createUnlikelyBranchWeights();
  ir_.CreateCondBr(condition, ifTrue, ifFalse, weights);
}

ir::Values Group::choose(Value* condition, Odds odds, Arm ifTrue, Arm ifFalse) {
  if (condition == ir_.getTrue()) return ifTrue();
  if (condition == ir_.getFalse() && odds == Odds::Even) return ifFalse();
  const std::array<std::pair<BasicBlock*, Arm>, 2> arms = {{{newBlock(), ifTrue}, {newBlock(), ifFalse}}};
  BasicBlock* join = newBlock();
  branch(condition, odds, arms[0].first, arms[1].first);
  ir::Values phis;
  for (const auto& [start, arm] : arms) {
    ir_.SetInsertPoint(start);
    const ir::Values results = arm();
    if (ir_.GetInsertBlock()->getTerminator() != nullptr) continue;
    for (const auto& [index, result] : llvm::enumerate(results)) {
      if (index == phis.size()) phis.push_back(llvm::PHINode::Create(result->getType(), 2, "", join));
      llvm::cast<llvm::PHINode>(phis[index])->addIncoming(result, ir_.GetInsertBlock());
    }
    ir_.CreateBr(join);
  }
  ir_.SetInsertPoint(join);
  return phis;
}

void Group::forEachLane(llvm::function_ref<void(Value*)> body) {
  Value* all = ir_.CreateZExt(mask_, ir_.getInt32Ty());
  BasicBlock* before = ir_.GetInsertBlock();
  BasicBlock* loop = newBlock("lane");
  BasicBlock* after = newBlock();
  ir_.CreateBr(loop);
  ir_.SetInsertPoint(loop);
  llvm::PHINode* left = ir_.CreatePHI(all->getType(), 2);
  body(firstLane(left));
  Value* rest = ir_.CreateAnd(left, ir_.CreateSub(left, ir_.getInt32(1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, ir_.GetInsertBlock());
  ir_.CreateCondBr(ir_.CreateIsNull(rest), after, loop);
  ir_.SetInsertPoint(after);
}

void Group::forEachLaneQuickly(llvm::function_ref<void(Value*)> body) {
  constexpr unsigned kLanesInTurn = 8;
  if (width() < kLanesInTurn || savesCode_) return forEachLane(body);
  const auto counted = [&] {
    BasicBlock* before = ir_.GetInsertBlock();
    BasicBlock* loop = newBlock("lanes");
    BasicBlock* after = newBlock();
    ir_.CreateBr(loop);
    ir_.SetInsertPoint(loop);
    llvm::PHINode* first = ir_.CreatePHI(ir_.getInt64Ty(), 2);
    for (unsigned lane = 0; lane < kLanesInTurn; ++lane) body(ir_.CreateAdd(first, ir_.getInt64(lane)));
    Value* next = ir_.CreateAdd(first, ir_.getInt64(kLanesInTurn));
    first->addIncoming(ir_.getInt64(0), before);
    first->addIncoming(next, ir_.GetInsertBlock());
    ir_.CreateCondBr(ir_.CreateICmpEQ(next, ir_.getInt64(width())), after, loop);
    ir_.SetInsertPoint(after);
    return ir::Values{};
  };
  choose(isFull(), Odds::Even, counted, [&] {
    forEachLane(body);
    return ir::Values{};
  });
}

llvm::AllocaInst* Group::variable(llvm::Type* type) {
  return llvm::IRBuilder<>(&output_.getEntryBlock(), output_.getEntryBlock().begin()).CreateAlloca(type);
}

Value* Group::buffer() {
  if (buffersInUse_ == buffers_.size()) {
    buffers_.push_back(variable(llvm::ArrayType::get(ir_.getInt8Ty(), width() * 32)));
    buffers_.back()->setAlignment(llvm::Align(64));
  }
  return buffers_[buffersInUse_++];
}

Value* Group::transfer() {
  if (transfer_ == nullptr) {
    transfer_ = variable(llvm::ArrayType::get(ir_.getInt8Ty(), sizeof(abi::Transfer)));
    transfer_->setAlignment(llvm::Align(alignof(abi::Transfer)));
  }
  return transfer_;
}

Value* Group::spill(Value* vector) {
  Value* memory = buffer();
  within({AliasScope::Scratch}, ir_.CreateAlignedStore(vector, memory, llvm::Align(64)));
  return memory;
}

Value* Group::loadLane(llvm::Type* type, Value* buffer, Value* lane) {
  return within({AliasScope::Scratch}, ir_.CreateLoad(type, ir_.CreateGEP(type, buffer, lane)));
}

void Group::storeLane(Value* value, Value* buffer, Value* lane) {
  within({AliasScope::Scratch}, ir_.CreateStore(value, ir_.CreateGEP(value->getType(), buffer, lane)));
}

void Group::blendInto(Value* memory, Value* vector, AliasScope scope) {
  const llvm::Align align(std::min<uint64_t>(vector->getType()->getPrimitiveSizeInBits() / 8, 64));
  if (target_.hasMaskRegisters() && vector->getType()->getScalarSizeInBits() <= 64) {
    within({scope}, ir_.CreateMaskedStore(vector, memory, align, maskLanes()));
    return;
  }
  Value* old = within({scope}, ir_.CreateAlignedLoad(vector->getType(), memory, align));
  within({scope}, ir_.CreateAlignedStore(ir_.CreateSelect(maskLanes(), vector, old), memory, align));
}

void Group::setScopes(std::initializer_list<AliasScope> scopes, llvm::Instruction& inst) {
  llvm::SmallVector<llvm::Metadata*> inside;
  llvm::SmallVector<llvm::Metadata*> outside;
  for (const auto& [index, scope] : llvm::enumerate(scopes_)) {
    (llvm::is_contained(scopes, static_cast<AliasScope>(index)) ? inside : outside).push_back(scope);
  }
  inst.setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(ir_.getContext(), inside));
  inst.setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(ir_.getContext(), outside));
}

}  // namespace heddle::widen
