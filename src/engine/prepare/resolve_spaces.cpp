#include "engine/prepare/resolve_spaces.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/walk.h"
#include "engine/prepare/origins.h"

namespace heddle::ir {
namespace {

using Spaces = llvm::SmallVector<abi::Space, 4>;

/// Computes the offsets of addresses that lie in one window with 32-bit arithmetic, which fills half as many vectors.
class Offsets {
 public:
  explicit Offsets(const Origins& origins) : origins_(origins) {}

  /// `ir` stands at a use of `address`.
  llvm::Value* of(Builder& ir, llvm::Value* address, abi::Space space, unsigned depth = 0) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(address);
    if (instruction == nullptr || depth > kMaxDepth || !origins_.mayBeIn(address, space)) {
      return ir.CreateTrunc(address, ir.getInt32Ty());
    }
    if (llvm::Value* known = offsets_.lookup(address)) return known;
    llvm::Value* offset = rebuild(*instruction, space, depth + 1);
    if (offset == nullptr) return ir.CreateTrunc(address, ir.getInt32Ty());
    offsets_[address] = offset;
    return offset;
  }

 private:
  static constexpr unsigned kMaxDepth = 500;

  llvm::Value* rebuild(llvm::Instruction& address, abi::Space space, unsigned depth) {
    if (const Operation operation(&address); operation.is(Op::ToGeneric)) return operation.operand(0);
    llvm::IRBuilder<> ir(&address);
    const auto narrow = [&](unsigned operand) { return of(ir, address.getOperand(operand), space, depth); };
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&address)) return rebuildPhi(*phi, space, depth);
    if (llvm::isa<llvm::SelectInst>(address)) {
      llvm::Value* first = narrow(1);
      return ir.CreateSelect(address.getOperand(0), first, narrow(2));
    }
    const unsigned opcode = address.getOpcode();
    if (opcode != llvm::Instruction::Add && opcode != llvm::Instruction::Sub && !address.isBitwiseLogicOp()) {
      return nullptr;
    }
    llvm::Value* left = narrow(0);
    return ir.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), left, narrow(1));
  }

  llvm::Value* rebuildPhi(llvm::PHINode& address, abi::Space space, unsigned depth) {
    llvm::IRBuilder<> ir(&address);
    llvm::PHINode* offset = ir.CreatePHI(ir.getInt32Ty(), address.getNumIncomingValues());
    offsets_[&address] = offset;
    for (llvm::BasicBlock* from : address.blocks()) {
      ir.SetInsertPoint(from->getTerminator());
      const int earlier = offset->getBasicBlockIndex(from);
      offset->addIncoming(earlier >= 0 ? offset->getIncomingValue(earlier)
                                       : of(ir, address.getIncomingValueForBlock(from), space, depth),
                          from);
    }
    return offset;
  }

  const Origins& origins_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> offsets_;
};

/// The spaces that the access may reach, with Global last.
Spaces candidatesOf(const Operation& access, const Origins& origins) {
  Spaces spaces;
  bool mayFault = false;
  const auto consider = [&](abi::Space space, bool isAllowed) {
    if (!origins.mayBeIn(access.operand(0), space)) return;
    if (isAllowed) spaces.push_back(space);
    mayFault |= !isAllowed;
  };
  consider(abi::Space::Shared, true);
  consider(abi::Space::Local, !access.is(Op::Atomic));
  consider(abi::Space::Parameter, access.is(Op::Load));
  if (spaces.empty() || mayFault || origins.mayBeIn(access.operand(0), abi::Space::Global)) {
    spaces.push_back(abi::Space::Global);
  }
  return spaces;
}

/// Repeats the access in `space`, and gives its results one by one.
Values accessIn(Builder& ir, const Operation& generic, abi::Space space, llvm::Value* address) {
  Access access = generic.access();
  access.space = space;
  if (generic.is(Op::Load)) return load(ir, access, address, generic.elementType(), generic.elementCount());
  if (generic.is(Op::Atomic)) return {atomic(ir, access, address, generic.operands(1))};
  store(ir, access, address, generic.operands(1));
  return {};
}

/// Tests the windows one after another. The builder ends before the instruction that it started at.
Values accessInAny(Builder& ir, const Operation& generic, llvm::ArrayRef<abi::Space> spaces) {
  llvm::Value* address = generic.operand(0);
  const auto inFirst = [&] {
    return accessIn(ir, generic, spaces.front(), ir.CreateTrunc(address, addressType(ir, spaces.front())));
  };
  if (spaces.size() == 1) return inFirst();

  llvm::Instruction* next = &*ir.GetInsertPoint();
  llvm::Value* window = ir.CreateTrunc(ir.CreateLShr(address, 32), ir.getInt32Ty());
  llvm::Instruction* inside = nullptr;
  llvm::Instruction* outside = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(ir.CreateICmpEQ(window, ir.getInt32(abi::windowBase(spaces.front()) >> 32)), next,
                                      &inside, &outside);
  ir.SetInsertPoint(inside);
  Values results = inFirst();
  ir.SetInsertPoint(outside);
  const Values others = accessInAny(ir, generic, spaces.drop_front());
  ir.SetInsertPoint(next);
  for (auto [result, other] : llvm::zip(results, others)) {
    llvm::PHINode* merged = ir.CreatePHI(result->getType(), 2);
    merged->addIncoming(result, inside->getParent());
    merged->addIncoming(other, outside->getParent());
    result = merged;
  }
  return results;
}

void replaceResults(const Operation& generic, const Values& results) {
  if (!generic.is(Op::Load)) return replace(generic, results.empty() ? nullptr : results.front());
  for (llvm::User* user : llvm::make_early_inc_range(generic.call()->users())) {
    auto* field = llvm::cast<llvm::ExtractValueInst>(user);
    field->replaceAllUsesWith(results[field->getIndices().front()]);
    field->eraseFromParent();
  }
  replace(generic, nullptr);
}

struct Plan {
  Operation access;
  Spaces spaces;
  llvm::WeakTrackingVH offset;  ///< Where the space is one window.
};

/// Asks every question of the analysis before any of its values is deleted.
std::vector<Plan> plan(llvm::Module& module, llvm::ArrayRef<Operation> accesses) {
  const Origins origins(module);
  Offsets offsets(origins);
  std::vector<Plan> plans;
  for (const Operation& access : accesses) {
    Plan& plan = plans.emplace_back(Plan{access, candidatesOf(access, origins), nullptr});
    if (plan.spaces.size() > 1 || !abi::isWindowed(plan.spaces.front())) continue;
    llvm::IRBuilder<> ir(access.call());
    plan.offset = offsets.of(ir, access.operand(0), plan.spaces.front());
  }
  return plans;
}

}  // namespace

void resolveSpaces(llvm::Module& module) {
  std::vector<Operation> accesses;
  std::vector<Operation> conversions;
  for (llvm::Function& function : module) {
    for (const Operation& operation : operationsOf(function)) {
      if (operation.is(Op::ToGeneric)) conversions.push_back(operation);
      if (operation.accessesMemory() && operation.access().space == abi::Space::Generic) accesses.push_back(operation);
    }
  }
  if (!accesses.empty()) {
    // Splitting a block moves its rest, so this goes backwards to take linear time.
    const std::vector<Plan> plans = plan(module, accesses);
    for (const auto& [access, spaces, offset] : llvm::reverse(plans)) {
      llvm::IRBuilder<> ir(access.call());
      replaceResults(access, offset ? accessIn(ir, access, spaces.front(), offset) : accessInAny(ir, access, spaces));
    }
  }
  for (const Operation& conversion : conversions) {
    llvm::IRBuilder<> ir(conversion.call());
    const uint64_t base = abi::windowBase(conversion.detailAs<abi::Space>());
    replace(conversion, ir.CreateAdd(ir.CreateZExt(conversion.operand(0), ir.getInt64Ty()), ir.getInt64(base)));
  }
}

}  // namespace heddle::ir
