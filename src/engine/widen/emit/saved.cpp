#include "engine/widen/emit/saved.h"

#include "engine/widen/emit/arithmetic.h"
#include "engine/widen/emit/memory.h"

namespace heddle::widen {
namespace {

using llvm::Value;

constexpr unsigned kLine = 64;
constexpr unsigned kMostStackBytes = 64 << 10;
constexpr unsigned kTooCostly = 24;

llvm::Align alignmentOf(llvm::Type* type) {
  return llvm::Align(std::min<uint64_t>(type->getPrimitiveSizeInBits() / 8, kLine));
}

}  // namespace

SavedValues::SavedValues(Group& group, const Sites& sites) : group_(group), sites_(sites) {
  llvm::IRBuilder<>& ir = group.ir();
  frameBytes_ = ir.Insert(new llvm::FreezeInst(ir.getInt32(0)));
  frame_ =
      ir.CreatePtrAdd(header(kHeaderBytes),
                      ir.CreateZExt(ir.CreateMul(group.parameter(Parameter::Group), frameBytes_), ir.getInt64Ty()));
  for (const llvm::BasicBlock* block : group.divergence().order().blocks()) {
    for (const llvm::PHINode& phi : block->phis()) {
      for (const Value* source : phi.incoming_values()) {
        if (llvm::isa<llvm::Instruction>(source)) joined_.unionSets(&phi, source);
      }
    }
  }
  houseLongLived();
}

/// Saving and restoring at each site would make code that grows as sites times values.
void SavedValues::houseLongLived() {
  constexpr unsigned kManySites = 4;
  llvm::MapVector<const llvm::Instruction*, unsigned> crossed;
  for (const llvm::BasicBlock* block : group_.divergence().order().blocks()) {
    const Site* site = sites_.at(block);
    if (site == nullptr || !site->partial) continue;
    for (const llvm::Instruction* value : site->live) ++crossed[value];
  }
  for (const auto& [value, count] : crossed) {
    const unsigned bits = value->getType()->getScalarSizeInBits();
    if (count < kManySites || !group_.shape(value).isVarying() || (bits != 16 && bits != 32 && bits != 64)) continue;
    group_.house(value, group_.ir().CreatePtrAdd(
                            frame_, group_.ir().getInt64(std::exchange(size_, size_ + bits / 8 * group_.width()))));
  }
}

/// A loop's variable keeps one slot under its several names, so that a stretch which only passes it on moves nothing.
const Value* SavedValues::ownerOfSlot(const llvm::Instruction& value, const Site& site) const {
  const auto leader = joined_.findLeader(&value);
  const auto isJoined = [&](const Value* other) { return joined_.findLeader(other) == leader; };
  return leader != joined_.member_end() && llvm::count_if(site.live, isJoined) == 1 ? *leader : &value;
}

Value* SavedValues::header(size_t offset) {
  llvm::IRBuilder<>& ir = group_.ir();
  return ir.CreatePtrAdd(group_.frame().blockField(ir.getPtrTy(), offsetof(abi::Block, saved)), ir.getInt64(offset));
}

unsigned SavedValues::finish() {
  frameBytes_->replaceAllUsesWith(group_.ir().getInt32(size_));
  frameBytes_->eraseFromParent();
  return kHeaderBytes + size_ * group_.geometry().groups();
}

llvm::Type* SavedValues::slotType(const llvm::Instruction& value, const Site& site) const {
  llvm::Type* type = value.getType();
  if (type->isIntegerTy())
    type = type->getWithNewBitWidth(std::max<uint64_t>(8, llvm::PowerOf2Ceil(type->getIntegerBitWidth())));
  return site.partial || group_.shape(&value).isVarying() ? group_.vectorOf(type) : type;
}

llvm::GlobalVariable* SavedValues::standIn(llvm::Type* type) {
  llvm::Module& module = *group_.ir().GetInsertBlock()->getModule();
  standIns_.all.push_back(
      new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage, nullptr, "saved"));
  standIns_.all.back()->setAlignment(alignmentOf(type->isArrayTy() ? type->getArrayElementType() : type));
  return standIns_.all.back();
}

std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*> SavedValues::handedOn(const Value* value, llvm::Type* type) {
  const auto [entry, isNew] = handedOn_.try_emplace(value, standIns_.handedOn.size());
  if (isNew) standIns_.handedOn.push_back({standIn(type), standIn(type)});
  return standIns_.handedOn[entry->second];
}

Value* SavedValues::slot(const Value* value, llvm::Type* type) {
  const unsigned bytes = type->getPrimitiveSizeInBits() / 8;
  if (sites_.reduceToLoops()) {
    const unsigned groups = group_.geometry().groups();
    llvm::GlobalVariable*& array = onStack_[{value, type}];
    if (array == nullptr && stackBytes_ + bytes * groups <= kMostStackBytes) {
      stackBytes_ += bytes * groups;
      array = standIn(llvm::ArrayType::get(type, groups));
    }
    if (array != nullptr) return group_.ir().CreateInBoundsGEP(type, array, group_.parameter(Parameter::Group));
  }
  auto [entry, isNew] = offsets_.try_emplace({value, type}, size_);
  if (isNew && bytes >= kLine) {
    size_ += bytes;
  } else if (isNew) {
    scalarsAt_ = llvm::alignTo(scalarsAt_, bytes);
    if (scalarsAt_ % kLine == 0) scalarsAt_ = std::exchange(size_, size_ + kLine);
    entry->second = std::exchange(scalarsAt_, scalarsAt_ + bytes);
  }
  return group_.ir().CreatePtrAdd(frame_, group_.ir().getInt64(entry->second));
}

unsigned SavedValues::costToRecompute(const Value* value) {
  const auto* inst = llvm::dyn_cast<llvm::Instruction>(value);
  if (inst == nullptr || group_.isConstant(inst)) return 0;
  if (const auto known = costs_.find(inst); known != costs_.end()) return known->second;
  const ir::Operation operation(inst);
  const bool readsParameter = operation.is(ir::Op::Load) && operation.access().space == abi::Space::Parameter &&
                              llvm::isa<llvm::Constant>(operation.operand(0));
  const bool pure = operation ? readsParameter || operation.is(ir::Op::Special) || operation.is(ir::Op::Variable)
                              : !llvm::isa<llvm::PHINode>(inst) && !inst->isIntDivRem() &&
                                    inst->getOpcode() != llvm::Instruction::FDiv;
  const bool varying = group_.shape(inst).isVarying();
  // Without a known block size, thread indices take divisions.
  if (!pure || (varying && operation && !group_.geometry().block)) return kTooCostly;
  unsigned cost = varying ? 8 : llvm::isa<llvm::ExtractValueInst>(inst) ? 0 : 1;
  for (const Value* operand : inst->operand_values()) cost += cost < kTooCostly ? costToRecompute(operand) : 0;
  return costs_[inst] = std::min(cost, kTooCostly);
}

bool SavedValues::isRecomputed(const Value* value) { return costToRecompute(value) < kTooCostly; }

void SavedValues::recompute(Value* value) {
  if (group_.isAtHand(value)) return;
  auto* inst = llvm::cast<llvm::Instruction>(value);
  if (llvm::isa<llvm::ExtractValueInst>(inst)) inst = llvm::cast<llvm::Instruction>(inst->getOperand(0));
  for (Value* operand : inst->operand_values()) recompute(operand);
  if (const ir::Operation load(inst); load.is(ir::Op::Load)) return emitLoad(group_, load);
  emitArithmetic(group_, *inst);
}

void SavedValues::save(const Site& site) {
  llvm::IRBuilder<>& ir = group_.ir();
  for (llvm::Instruction* value : site.live) {
    if (group_.isHoused(value) || isRecomputed(value)) continue;
    llvm::Type* type = slotType(*value, site);
    Value* held = group_.held(value);
    if (type->isVectorTy() && !held->getType()->isVectorTy()) held = group_.splat(held);
    held = ir.CreateZExtOrBitCast(held, type);
    if (site.partial) {
      group_.blendInto(slot(ownerOfSlot(*value, site), type), held, AliasScope::Saved);
    } else {
      Value* to = isHandedOn(value) ? handedOn(value, type).first : slot(ownerOfSlot(*value, site), type);
      group_.within({AliasScope::Saved}, ir.CreateAlignedStore(held, to, alignmentOf(type)));
    }
  }
}

Value* SavedValues::leader(Value* values, Value*& agreeing) {
  llvm::IRBuilder<>& ir = group_.ir();
  Value* bits = ir.CreateBitCast(values, llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(values->getType())));
  Value* first = ir.CreateExtractElement(bits, group_.firstLane(group_.mask()));
  agreeing = ir.CreateAnd(agreeing, group_.activeWhere(ir.CreateICmpEQ(bits, group_.splat(first))));
  return ir.CreateBitCast(first, values->getType()->getScalarType());
}

Value* SavedValues::restore(const Site& site) {
  llvm::IRBuilder<>& ir = group_.ir();
  Value* agreeing = group_.mask();
  for (llvm::Instruction* value : site.live) {
    if (group_.isHoused(value)) continue;
    if (isRecomputed(value)) {
      recompute(value);
      continue;
    }
    llvm::Type* type = slotType(*value, site);
    Value* from = isHandedOn(value) ? handedOn(value, type).second : slot(ownerOfSlot(*value, site), type);
    Value* held = group_.within({AliasScope::Saved}, ir.CreateAlignedLoad(type, from, alignmentOf(type)));
    if (type->isVectorTy() && !group_.shape(value).isVarying()) held = leader(held, agreeing);
    group_.define(*value, ir.CreateTruncOrBitCast(held, group_.heldType(value)));
  }
  return agreeing;
}

}  // namespace heddle::widen
