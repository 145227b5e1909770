#include "engine/widen/emit/arithmetic.h"

#include <llvm/IR/IntrinsicInst.h>

#include "engine/widen/emit/legalise.h"

namespace heddle::widen {
namespace {

using llvm::Value;

Value* threadIndexInRows(Group& group, ir::Special which) {
  llvm::IRBuilder<>& ir = group.ir();
  const Geometry& geometry = group.geometry();
  Value* index = group.parameter(Parameter::Group);
  Value* perRow = ir.getInt32(geometry.groupsPerRow());
  if (which == ir::Special::ThreadX) {
    if (geometry.block->y * geometry.block->z > 1) index = ir.CreateURem(index, perRow);
    return ir.CreateMul(index, ir.getInt32(geometry.width), "", /*HasNUW=*/true, /*HasNSW=*/true);
  }
  Value* row = ir.CreateUDiv(index, perRow);
  Value* rows = ir.getInt32(geometry.block->y);
  if (which == ir::Special::ThreadZ) return ir.CreateUDiv(row, rows);
  return geometry.block->z == 1 ? row : ir.CreateURem(row, rows);
}

Value* threadIndexInOrder(Group& group, ir::Special which) {
  llvm::IRBuilder<>& ir = group.ir();
  const std::optional<abi::Extent> block = group.geometry().block;
  Value* laneIndices = group.steps(ir.getInt32Ty());
  if (which == ir::Special::ThreadX && block && group.width() % block->x == 0)
    return group.steps(ir.getInt32Ty(), 1, block->x);
  Value* linear = ir.CreateOr(group.splat(ir.CreateMul(group.parameter(Parameter::Group), ir.getInt32(group.width()))),
                              laneIndices);
  Value* columns = block ? ir.getInt32(block->x) : group.frame().special(ir::Special::BlockSizeX);
  Value* row = divideLanes(group, llvm::Instruction::UDiv, linear, columns);
  if (which == ir::Special::ThreadX) return ir.CreateSub(linear, ir.CreateMul(row, group.splat(columns)));
  Value* rows = block ? ir.getInt32(block->y) : group.frame().special(ir::Special::BlockSizeY);
  return divideLanes(group, which == ir::Special::ThreadY ? llvm::Instruction::URem : llvm::Instruction::UDiv, row,
                     rows);
}

Value* emitSpecial(Group& group, ir::Special which) {
  switch (which) {
    case ir::Special::ThreadX:
    case ir::Special::ThreadY:
    case ir::Special::ThreadZ:
      return group.geometry().byRows ? threadIndexInRows(group, which) : threadIndexInOrder(group, which);
    case ir::Special::Lane:
      return group.ir().getInt32(0);
    case ir::Special::Warp:
      return group.parameter(Parameter::Group);
    case ir::Special::BlockX:
      return group.parameter(Parameter::BlockX);
    case ir::Special::BlockY:
      return group.parameter(Parameter::BlockY);
    case ir::Special::BlockZ:
      return group.parameter(Parameter::BlockZ);
    default:
      return group.frame().special(which);
  }
}

Value* emitOperation(Group& group, const ir::Operation& operation) {
  if (operation.is(ir::Op::Special)) return emitSpecial(group, operation.detailAs<ir::Special>());
  if (operation.is(ir::Op::Variable)) return group.frame().variable(operation.detail());
  if (operation.is(ir::Op::DotBytes)) return dotOfBytes(group, operation);
  Value* x = operation.operand(0);
  x = group.shape(operation.call()).isVarying() ? group.lanes(x) : group.held(x);
  if (operation.is(ir::Op::Exp2)) return powerOfTwo(group, x, operation.detail() != 0);
  assert(operation.is(ir::Op::Rsqrt));
  return inverseSquareRoot(group, x);
}

Value* widenIntrinsic(Group& group, llvm::IntrinsicInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat) {
    return convertSaturating(group, group.lanes(call.getArgOperand(0)), call.getType(),
                             id == llvm::Intrinsic::fptosi_sat);
  }
  ir::Values arguments;
  for (const llvm::Use& argument : call.args()) {
    const bool immediate = call.paramHasAttr(argument.getOperandNo(), llvm::Attribute::ImmArg);
    // "Poison for this input" is a promise about active lanes alone.
    const bool promise = immediate && argument->getType()->isIntegerTy(1);
    arguments.push_back(promise ? group.ir().getFalse() : immediate ? argument.get() : group.lanes(argument));
  }
  if (!call.getType()->isStructTy()) return group.ir().CreateIntrinsic(group.vectorOf(call.getType()), id, arguments);
  llvm::SmallVector<llvm::Type*, 2> fields;
  for (llvm::Type* field : call.getType()->subtypes()) fields.push_back(group.vectorOf(field));
  return group.ir().CreateIntrinsic(llvm::StructType::get(call.getContext(), fields), id, arguments);
}

/// For `isnan(x) ? something : x`, where x is a quotient or a root: x. Otherwise null.
Value* quotientWithNanReplaced(llvm::Instruction& inst) {
  const auto* test = llvm::isa<llvm::SelectInst>(inst) ? llvm::dyn_cast<llvm::FCmpInst>(inst.getOperand(0)) : nullptr;
  if (test == nullptr ||
      (test->getPredicate() != llvm::FCmpInst::FCMP_UNO && test->getPredicate() != llvm::FCmpInst::FCMP_ORD))
    return nullptr;
  auto* kept =
      llvm::dyn_cast<llvm::Instruction>(inst.getOperand(test->getPredicate() == llvm::FCmpInst::FCMP_UNO ? 2 : 1));
  const auto* other = llvm::dyn_cast<llvm::ConstantFP>(test->getOperand(1));
  if (kept != test->getOperand(0) || (test->getOperand(1) != kept && (other == nullptr || other->isNaN())))
    return nullptr;
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(kept);
  return kept->getOpcode() == llvm::Instruction::FDiv ||
                 (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt)
             ? kept
             : nullptr;
}

Value* widenInstruction(Group& group, llvm::Instruction& inst) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto lanes = [&](unsigned operand) { return group.lanes(inst.getOperand(operand)); };
  const auto scalarIfUniform = [&](unsigned operand) {
    Value* value = inst.getOperand(operand);
    return group.shape(value).isUniform() ? group.held(value) : group.lanes(value);
  };
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst)) return widenIntrinsic(group, *call);
  if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&inst)) {
    if (inst.isIntDivRem()) return divideLanes(group, binary->getOpcode(), lanes(0), scalarIfUniform(1));
    return ir.CreateBinOp(binary->getOpcode(), lanes(0), lanes(1));
  }
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&inst))
    return ir.CreateCast(cast->getOpcode(), lanes(0), group.vectorOf(inst.getType()));
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&inst))
    return ir.CreateCmp(compare->getPredicate(), lanes(0), lanes(1));
  if (Value* quotient = quotientWithNanReplaced(inst)) {
    // As a branch, the test does not hold up what needs the quotient.
    const auto replace = [&] { return ir::Values{ir.CreateSelect(lanes(0), lanes(1), lanes(2))}; };
    Value* plain = group.lanes(quotient);
    return group
        .choose(
            ir.CreateIsNull(group.activeWhere(ir.CreateFCmpUNO(plain, plain))), Odds::Likely,
            [&] { return ir::Values{plain}; }, replace)
        .front();
  }
  if (llvm::isa<llvm::SelectInst>(inst)) return ir.CreateSelect(scalarIfUniform(0), lanes(1), lanes(2));
  if (llvm::isa<llvm::FreezeInst>(inst)) return ir.CreateFreeze(lanes(0));
  if (llvm::isa<llvm::ExtractElementInst>(inst)) return inst.getOperand(0);  // See addOffsets.
  assert(inst.getOpcode() == llvm::Instruction::FNeg);
  return ir.CreateFNeg(lanes(0));
}

Value* computeFirstLane(Group& group, llvm::Instruction& inst) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto first = [&](unsigned operand) { return group.held(inst.getOperand(operand)); };
  // Through the builder, what depends on the lane alone folds to constants.
  if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&inst))
    return ir.CreateBinOp(binary->getOpcode(), first(0), first(1));
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&inst))
    return ir.CreateCast(cast->getOpcode(), first(0), inst.getType());
  llvm::Instruction* copy = inst.clone();
  for (llvm::Use& operand : copy->operands()) operand = group.held(operand);
  copy->dropUnknownNonDebugMetadata();
  return ir.Insert(copy);
}

}  // namespace

void emitArithmetic(Group& group, llvm::Instruction& inst) {
  if (const ir::Operation operation(&inst); operation) return group.define(inst, emitOperation(group, operation));
  Value* result = group.shape(&inst).isVarying() ? widenInstruction(group, inst) : computeFirstLane(group, inst);
  if (!inst.getType()->isStructTy()) return group.define(inst, result);
  ir::Values fields;
  for (unsigned i = 0; i < inst.getType()->getStructNumElements(); ++i)
    fields.push_back(group.ir().CreateExtractValue(result, i));
  group.defineFields(inst, fields);
}

Value* lanesOfGroup(llvm::IRBuilderBase& ir, const Geometry& geometry, Value* group, Value* threads) {
  if (geometry.byRows) {
    threads = ir.getInt32(geometry.block->x);
    group = ir.CreateURem(group, ir.getInt32(geometry.groupsPerRow()));
  }
  Value* all = ir.getInt32(llvm::maskTrailingOnes<uint32_t>(geometry.width));
  Value* width = ir.getInt32(geometry.width);
  Value* inLast = ir.CreateURem(threads, width);
  if (inLast == ir.getInt32(0)) return all;
  Value* partial = ir.CreateSub(ir.CreateShl(ir.getInt32(1), inLast), ir.getInt32(1));
  return ir.CreateSelect(ir.CreateICmpEQ(group, ir.CreateUDiv(threads, width)), partial, all);
}

}  // namespace heddle::widen
