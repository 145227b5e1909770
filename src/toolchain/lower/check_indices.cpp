#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "toolchain/lower/checks.h"

namespace heddle::compiler {
namespace {

llvm::SmallVector<llvm::Value*, 2> addressesOf(llvm::Instruction& access) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&access)) return {copy->getRawDest(), copy->getRawSource()};
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access)) return {access.getOperand(0)};
  if (llvm::Value* address = llvm::getLoadStorePointerOperand(&access)) return {address};
  return {};
}

llvm::Value* withoutCasts(llvm::Value* pointer) {
  while (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) pointer = cast->getPointerOperand();
  return pointer;
}

/// Whether the array at `base` is all of a variable, whose bounds are checked anyway, or the first row of a larger one.
bool standsForWhole(llvm::Value* base, llvm::Type* array) {
  if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(base)) {
    auto last = llvm::gep_type_begin(step);
    std::advance(last, step->getNumIndices() - 1);
    const auto* index = llvm::dyn_cast<llvm::Constant>(last.getOperand());
    // Of a constant address, the types are folded away.
    return llvm::isa<llvm::Constant>(base) ? false : !last.isStruct() && index != nullptr && index->isNullValue();
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(base);
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base);
  llvm::Type* type = variable != nullptr ? variable->getValueType()
                     : local != nullptr  ? local->getAllocatedType()
                                         : nullptr;
  bool isMember = false;
  for (; type != nullptr && type != array && type->getNumContainedTypes() != 0; type = type->getContainedType(0))
    isMember = type->isStructTy();
  return type == array && !isMember;
}

void checkSubscriptsOf(llvm::Instruction& access, llvm::Value* address) {
  llvm::IRBuilder<> ir(&access);
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(withoutCasts(address))) {
    const auto* first = llvm::dyn_cast<llvm::Constant>(step->getOperand(1));
    // Arithmetic on a pointer may go where it likes.
    if (first == nullptr || !first->isNullValue()) return;
    address = withoutCasts(step->getPointerOperand());
    llvm::Type* array = step->getSourceElementType();
    // An array of one element may be a header for as many as follow.
    if (!array->isArrayTy() || array->getArrayNumElements() <= 1 || step->getNumIndices() != 2 ||
        !llvm::isUInt<32>(array->getArrayNumElements()) || standsForWhole(address, array))
      continue;
    llvm::Value* index = ir.CreateSExt(step->getOperand(2), ir.getInt64Ty());
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
    if (known == nullptr || known->getZExtValue() >= array->getArrayNumElements())
      callCheck(ir, "__heddle_subscript", index, ir.getInt32(array->getArrayNumElements()));
  }
}

llvm::BinaryOperator* arithmeticOf(llvm::Value* value) {
  using llvm::Instruction;
  auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const bool mayOverflow = operation != nullptr &&
                           llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                                              operation->getOpcode());
  return mayOverflow && (!operation->isShift() || llvm::isa<llvm::Constant>(operation->getOperand(1))) ? operation
                                                                                                       : nullptr;
}

constexpr unsigned kDeepestIndex = 6;

bool hasProduct(llvm::Value* value, unsigned depth = kDeepestIndex) {
  const llvm::BinaryOperator* operation = depth > 0 ? arithmeticOf(value) : nullptr;
  return operation != nullptr &&
         (operation->getOpcode() == llvm::Instruction::Mul || operation->isShift() ||
          llvm::any_of(operation->operands(), [&](llvm::Value* operand) { return hasProduct(operand, depth - 1); }));
}

llvm::Value* widened(llvm::IRBuilderBase& ir, llvm::Value* value, unsigned depth = kDeepestIndex) {
  const llvm::BinaryOperator* operation = depth > 0 ? arithmeticOf(value) : nullptr;
  if (operation == nullptr) return ir.CreateSExt(value, ir.getInt64Ty());
  llvm::Value* left = widened(ir, operation->getOperand(0), depth - 1);
  return ir.CreateBinOp(operation->getOpcode(), left, widened(ir, operation->getOperand(1), depth - 1));
}

/// The 32-bit indices of an address, as their extensions.
llvm::SmallVector<llvm::CastInst*> narrowIndicesOf(llvm::Value* address) {
  llvm::SmallVector<llvm::CastInst*> indices;
  for (; auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(withoutCasts(address));
       address = step->getPointerOperand()) {
    for (llvm::Value* index : step->indices()) {
      auto* cast = llvm::dyn_cast<llvm::CastInst>(index);
      if (cast != nullptr && cast->getSrcTy()->isIntegerTy(32) && hasProduct(cast->getOperand(0)))
        indices.push_back(cast);
    }
  }
  return indices;
}

template <class Kind = llvm::Instruction>
std::vector<Kind*> allOf(llvm::Function& function) {
  std::vector<Kind*> all;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* one = llvm::dyn_cast<Kind>(&instruction)) all.push_back(one);
  }
  return all;
}

}  // namespace

void checkSubscripts(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction* access : allOf(function)) {
      for (llvm::Value* address : addressesOf(*access)) checkSubscriptsOf(*access, address);
    }
  }
}

void checkIndexArithmetic(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree dominators(function);
    llvm::DenseMap<llvm::Value*, llvm::Instruction*> checkedAt;
    for (llvm::Instruction* access : allOf(function)) {
      for (llvm::Value* address : addressesOf(*access)) {
        for (llvm::CastInst* cast : narrowIndicesOf(address)) {
          llvm::Value* index = cast->getOperand(0);
          llvm::Instruction*& earlier = checkedAt[index];
          if (earlier != nullptr && dominators.dominates(earlier->getParent(), access->getParent())) continue;
          llvm::IRBuilder<> ir(earlier = access);
          callCheck(ir, llvm::isa<llvm::SExtInst>(cast) ? "__heddle_signed_index" : "__heddle_unsigned_index",
                    widened(ir, index), index);
        }
      }
    }
  }
}

void expandLongCopies(llvm::Module& module) {
  constexpr uint64_t kLeastLoopedBytes = 128;
  const llvm::TargetTransformInfo plain(module.getDataLayout());
  for (llvm::Function& function : module) {
    for (llvm::MemIntrinsic* copy : allOf<llvm::MemIntrinsic>(function)) {
      const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
      if (bytes != nullptr && bytes->getZExtValue() < kLeastLoopedBytes) continue;
      llvm::BasicBlock* before = copy->getParent();
      if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(copy)) {
        llvm::expandMemSetAsLoop(fill);
      } else if (auto* forward = llvm::dyn_cast<llvm::MemCpyInst>(copy)) {
        llvm::expandMemCpyAsLoop(forward, plain);
      } else if (!llvm::expandMemMoveAsLoop(llvm::cast<llvm::MemMoveInst>(copy), plain)) {
        continue;
      }
      for (llvm::BasicBlock* block = before->getNextNode();
           block != nullptr && block != copy->getParent() && before != copy->getParent();
           block = block->getNextNode()) {
        for (llvm::Instruction& instruction : *block) instruction.setDebugLoc(copy->getDebugLoc());
      }
      copy->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
