#include "engine/ir/verify.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "engine/ir/ops.h"

namespace heddle::ir {
namespace {

/// Empty if all is well.
using Complaint = std::string_view;

bool fitsLetter(char letter, const llvm::Type* type, const Operation& operation) {
  const bool isReal = type->isFloatTy() || type->isDoubleTy();
  switch (letter) {
    case 'p':
      return type->isIntegerTy(1);
    case 'w':
      return type->isIntegerTy(32);
    case 'l':
      return type->isIntegerTy(64);
    case 'n':
      return type->isIntegerTy(32) || type->isIntegerTy(64);
    case 'f':
      return isReal;
    case 'a':
      return type->isIntegerTy(abi::isWindowed(operation.access().space) ? 32 : 64);
    case 'e':
      return type == operation.elementType() && (isReal || (type->isIntegerTy() && !type->isIntegerTy(1)));
    default:
      return true;
  }
}

bool fitsLetters(llvm::StringRef letters, llvm::ArrayRef<llvm::Type*> types, const Operation& operation) {
  while (!letters.empty()) {
    const char letter = letters.front();
    letters = letters.drop_front();
    const bool repeats = letters.consume_front("*");
    const bool isOptional = repeats || letters.consume_front("?");
    size_t count = 0;
    while (count < types.size() && (repeats || count == 0) && fitsLetter(letter, types[count], operation)) ++count;
    if (count == 0 && !isOptional) return false;
    types = types.drop_front(count);
  }
  return types.empty();
}

std::optional<abi::Signature> signatureOf(const Operation& operation) {
  const auto inRow = [&](const auto& table) {
    return operation.detail() < std::size(table) ? std::optional(table[operation.detail()].signature) : std::nullopt;
  };
  if (operation.is(Op::Sync)) return inRow(abi::kSyncs);
  return operation.is(Op::Service) ? inRow(abi::kServices) : factsOf(operation.op()).signature;
}

Complaint checkTypes(const Operation& operation) {
  const llvm::CallInst& call = *operation.call();
  if (call.arg_empty() || !llvm::isa<llvm::ConstantInt>(call.getArgOperand(0))) return "its detail is no constant";
  const std::optional<abi::Signature> signature = signatureOf(operation);
  if (!signature) return "its detail names no row of its table";
  llvm::StringRef letters = signature->results;
  llvm::Type* result = call.getType();
  const bool hasFields = (letters.consume_front("{") && letters.consume_back("}")) || operation.usesExchange();
  if (!result->isVoidTy() && result->isStructTy() != hasFields) return "its result has the wrong form";
  if (operation.accessesMemory() &&
      (operation.is(Op::Load) ? result->getNumContainedTypes() : call.arg_size() / 3) == 0)
    return "it moves nothing";
  if (!fitsLetters(signature->operands, call.getFunctionType()->params().drop_front(), operation))
    return "its operands are not those of its table";
  if (!fitsLetters(letters, hasFields || result->isVoidTy() ? result->subtypes() : result, operation))
    return "its results are not those of its table";
  const bool hasOddSize =
      operation.accessesMemory() && (operation.bytes() > 32 || !llvm::isPowerOf2_32(operation.bytes()));
  return hasOddSize ? "no access has this size" : "";
}

bool isAlive(Lifetime lifetime, uint32_t invariants) {
  switch (lifetime) {
    case Lifetime::Always:
      return true;
    case Lifetime::UntilResolved:
      return (invariants & kResolved) == 0;
    case Lifetime::UntilProbed:
      return (invariants & kProbed) == 0;
    case Lifetime::UntilPlaced:
      return (invariants & kPlaced) == 0;
    case Lifetime::UntilTiled:
      return (invariants & kTiled) == 0;
    case Lifetime::OnceDecomposed:
      return (invariants & kDecomposed) != 0;
  }
  llvm_unreachable("a lifetime without a name");
}

Complaint checkOperation(const Operation& operation, uint32_t invariants) {
  const auto holds = [&](Invariant invariant) { return (invariants & invariant) != 0; };
  if (const Complaint complaint = checkTypes(operation); !complaint.empty()) return complaint;
  if (!isAlive(factsOf(operation.op()).lifetime, invariants)) return "this operation may not stand at this stage";
  if (operation.is(Op::Sync) && !operation.is(abi::Sync::ActiveMask) && holds(kSyncsEnd) &&
      !operation.next()->isTerminator())
    return "it does not end its basic block";
  if (!operation.accessesMemory()) return {};
  const abi::Space space = operation.access().space;
  if (space == abi::Space::Generic && holds(kResolved)) return "it is still generic";
  if (space == abi::Space::Local && holds(kWordLocals) && operation.bytes() > 4) return "it is wider than a word";
  if (abi::isWindowed(space) || !holds(kDecomposed)) return {};
  const Operation address(operation.operand(0));
  if (!address.is(Op::Address)) return "its address is not decomposed";
  return address.call()->getParent() != operation.call()->getParent() ? "its address stands in another block" : "";
}

Complaint checkInstruction(const llvm::Instruction& inst, uint32_t invariants) {
  const auto holds = [&](Invariant invariant) { return (invariants & invariant) != 0; };
  const Operation operation(&inst);
  if (holds(kLowered)) return operation ? "an operation is left" : "";
  if (operation) return checkOperation(operation, invariants);
  if (inst.getType()->isVectorTy()) return "thread IR has no vectors";
  if (holds(kInlined) && (inst.getType()->isPointerTy() || llvm::isa<llvm::LoadInst, llvm::StoreInst>(inst)))
    return "memory is reached only by operations";
  if (holds(kReducible) && llvm::isa<llvm::SwitchInst>(inst)) return "a switch is left";
  if (holds(kExposed) && inst.getType()->isStructTy() && !llvm::isa<llvm::CallInst>(inst))
    return "only a call may give a structure";
  return holds(kExposed) && inst.hasPoisonGeneratingFlags() ? "it may give poison" : "";
}

Complaint checkLoops(llvm::Function& function, uint32_t invariants) {
  if ((invariants & kReducible) == 0 || (invariants & kLowered) != 0) return {};
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) return "a cycle is no loop";
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopPreheader() == nullptr) return "a loop has no preheader";
    const llvm::BasicBlock* latch = loop->getLoopLatch();
    if ((invariants & kOneLatch) != 0 && (latch == nullptr || latch->getSingleSuccessor() == nullptr))
      return "a loop lacks a latch of its own";
    if ((invariants & kClosed) != 0 && !loop->isLCSSAForm(dominators)) return "a value leaves a loop without a phi";
  }
  return {};
}

}  // namespace

std::string findFault(llvm::Module& module, uint32_t invariants) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (const llvm::Instruction& inst : llvm::instructions(function)) {
      const Complaint complaint = checkInstruction(inst, invariants);
      if (complaint.empty()) continue;
      stream << complaint << ":\n" << inst;
      return text;
    }
    if (const Complaint complaint = checkLoops(function, invariants); !complaint.empty()) {
      stream << complaint << " in " << function.getName();
      return text;
    }
  }
  return text;
}

}  // namespace heddle::ir
