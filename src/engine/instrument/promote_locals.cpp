#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/Local.h>

#include "engine/instrument/passes.h"
#include "engine/ir/stages.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// An object whose address another holds can go only after that one, so there is a round for each level.
constexpr unsigned kMostPromotionRounds = 24;

class LocalUses {
 public:
  /// Whether all uses of the object that `local` gives are accesses at known, good places.
  bool add(const Operation& local) {
    bytes_ = llvm::cast<llvm::ConstantInt>(local.operand(0))->getZExtValue();
    alignment_ = llvm::cast<llvm::ConstantInt>(local.operand(1))->getZExtValue();
    return follow(local.call(), 0);
  }

  void promote(llvm::Function& kernel) const {
    llvm::IRBuilder<> entry(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
    llvm::Value* memory = entry.CreateAlloca(llvm::ArrayType::get(entry.getInt8Ty(), bytes_));
    // SROA can split and join only integers.
    const bool isMixed = llvm::any_of(
        accesses_, [&](const auto& each) { return each.first.elementType() != accesses_.front().first.elementType(); });
    llvm::DenseSet<std::pair<int64_t, llvm::Type*>> cleared;
    for (const auto& [access, offset] : accesses_) {
      llvm::IRBuilder<> ir(access.call());
      const unsigned bits = access.elementType()->getScalarSizeInBits();
      llvm::Type* type = isMixed ? ir.getIntNTy(bits) : access.elementType();
      Values results;
      for (unsigned index = 0; index < access.elementCount(); ++index) {
        const int64_t at = offset + index * bits / 8;
        llvm::Value* place = entry.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), memory, at);
        if (cleared.insert({at, type}).second) entry.CreateStore(llvm::Constant::getNullValue(type), place);
        if (access.is(Op::Store)) {
          ir.CreateStore(ir.CreateBitCast(access.operand(1 + index), type), place);
        } else {
          results.push_back(ir.CreateBitCast(ir.CreateLoad(type, place), access.elementType()));
        }
      }
      forwardFields(access, results);
    }
  }

  void eraseAccesses() const {
    for (const auto& [access, offset] : accesses_) access.call()->eraseFromParent();
  }

  bool isUsed() const { return !accesses_.empty(); }

 private:
  static void forwardFields(const Operation& load, const Values& results) {
    for (llvm::User* user : llvm::make_early_inc_range(load.call()->users())) {
      auto* field = llvm::cast<llvm::ExtractValueInst>(user);
      field->replaceAllUsesWith(results[field->getIndices().front()]);
      field->eraseFromParent();
    }
  }

  bool follow(llvm::Value* address, int64_t offset) {
    return llvm::all_of(address->uses(), [&](llvm::Use& use) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      const Operation operation(user);
      if (operation.is(Op::Load) || operation.is(Op::Store)) {
        accesses_.emplace_back(operation, offset);
        return use.getOperandNo() == 1 && offset >= 0 && offset + operation.bytes() <= bytes_ &&
               offset % operation.bytes() == 0 && operation.bytes() <= std::max<int64_t>(alignment_, 4);
      }
      if (operation.is(Op::ToGeneric) || llvm::isa<llvm::ZExtInst, llvm::TruncInst>(user)) return follow(user, offset);
      if (user->getOpcode() != llvm::Instruction::Add) return !operation && llvm::isInstructionTriviallyDead(user);
      const auto* step = llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1 - use.getOperandNo()));
      return step != nullptr && step->getValue().isSignedIntN(32) && follow(user, offset + step->getSExtValue());
    });
  }

  int64_t bytes_ = 0;
  int64_t alignment_ = 1;
  llvm::SmallVector<std::pair<Operation, int64_t>> accesses_;
};

bool promoteOnce(llvm::Function& kernel) {
  // Each call of __heddle_local makes an object, while any other may be named many times.
  llvm::MapVector<std::pair<uint32_t, llvm::Value*>, llvm::SmallVector<Operation, 1>> objects;
  for (const Operation& operation : operationsOf(kernel)) {
    if (!operation.is(Op::Local)) continue;
    const bool isLiteral = operation.detail() < abi::kLiteralLocalIds;
    objects[{operation.detail(), isLiteral ? operation.call() : nullptr}].push_back(operation);
  }
  std::vector<LocalUses> promoted;
  for (const auto& [key, names] : objects) {
    LocalUses uses;
    if (llvm::all_of(names, [&](const Operation& local) { return uses.add(local); }) && uses.isUsed()) {
      promoted.push_back(std::move(uses));
    }
  }
  for (const LocalUses& uses : promoted) uses.promote(kernel);
  for (const LocalUses& uses : promoted) uses.eraseAccesses();
  return !promoted.empty();
}

/// Makes loads of memory that a tool may watch stay, whatever LLVM's passes find, or undoes that.
void pinLoads(llvm::Function& kernel, bool pins) {
  for (const Operation& load : operationsOf(kernel)) {
    if (!load.is(Op::Load) || load.access().space == abi::Space::Parameter) continue;
    if (load.access().order != Order::Weak) continue;
    load.call()->setMemoryEffects(pins ? llvm::MemoryEffects::unknown() : llvm::MemoryEffects::readOnly());
  }
}

}  // namespace

void promoteLocals(llvm::Function& kernel) {
  pinLoads(kernel, true);
  for (unsigned round = 0; round < kMostPromotionRounds && promoteOnce(kernel); ++round) {
    runLlvmPasses(*kernel.getParent(), "function(sroa<preserve-cfg>,instsimplify,dce)");
  }
  pinLoads(kernel, false);
}

}  // namespace heddle::ir
