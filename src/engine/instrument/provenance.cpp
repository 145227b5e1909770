
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

using ObjectKind = abi::ProbeObject::Kind;

uint32_t constantOperand(const Operation& operation, unsigned index) { return operation.constant(index); }

/// A null pointer is never used, so it does not stand in the way of the other choice.
bool isNullOrUndefined(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant));
}

/// An address belongs to an object if it is that object's address plus offsets, on every path.
/// Needs: resolved spaces, and objects that are not placed yet.
class Provenance {
 public:
  Provenance(llvm::Function& function, SiteTable& table);

  /// An index in the table, or abi::kNoIndex.
  uint32_t objectOf(const Operation& access) const;

 private:
  /// An object's index, or one of these.
  using Source = uint32_t;
  static constexpr Source kUnseen = UINT32_MAX, kNumber = UINT32_MAX - 1, kAnyPointer = UINT32_MAX - 2;

  static Source join(Source left, Source right);
  static Source sum(Source left, Source right);
  Source of(const llvm::Value* value) const;
  Source derive(const llvm::Instruction& instruction);
  Source deriveField(const llvm::ExtractValueInst& field);
  Source deriveOperation(const Operation& operation);
  bool isWindowed(Source source) const;

  SiteTable& table_;
  llvm::DenseMap<const llvm::Value*, Source> sources_;
};

Provenance::Provenance(llvm::Function& function, SiteTable& table) : table_(table) {
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const llvm::BasicBlock* block : order) {
      for (const llvm::Instruction& instruction : *block) {
        if (!instruction.getType()->isIntegerTy(32) && !instruction.getType()->isIntegerTy(64)) continue;
        const Source before = of(&instruction), now = join(before, derive(instruction));
        sources_[&instruction] = now;
        changed |= now != before;
      }
    }
  }
}

uint32_t Provenance::objectOf(const Operation& access) const {
  const Source source = of(access.operand(0));
  if (source >= kAnyPointer) return abi::kNoIndex;
  const abi::Space space = access.access().space;
  const ObjectKind kind = table_.object(source).kind;
  const bool fits = space == abi::Space::Shared  ? kind == ObjectKind::Shared
                    : space == abi::Space::Local ? kind == ObjectKind::Local
                                                 : !isWindowed(source);
  return fits ? source : abi::kNoIndex;
}

Provenance::Source Provenance::join(Source left, Source right) {
  if (left == kUnseen || left == right) return right;
  return right == kUnseen ? left : kAnyPointer;
}

Provenance::Source Provenance::sum(Source left, Source right) {
  if (left == kUnseen || right == kUnseen) return kUnseen;
  return left == kNumber ? right : right == kNumber ? left : kAnyPointer;
}

Provenance::Source Provenance::of(const llvm::Value* value) const {
  if (!value->getType()->isIntegerTy(32) && !value->getType()->isIntegerTy(64)) return kNumber;
  if (!llvm::isa<llvm::Instruction>(value)) return llvm::isa<llvm::Argument>(value) ? kAnyPointer : kNumber;
  const auto found = sources_.find(value);
  return found != sources_.end() ? found->second : kUnseen;
}

bool Provenance::isWindowed(Source source) const {
  return source < kAnyPointer &&
         llvm::is_contained({ObjectKind::Shared, ObjectKind::Local}, table_.object(source).kind);
}

Provenance::Source Provenance::derive(const llvm::Instruction& instruction) {
  if (const Operation operation(&instruction); operation) return deriveOperation(operation);
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  switch (instruction.getOpcode()) {
    case llvm::Instruction::PHI:
    case llvm::Instruction::Select: {
      Source all = kUnseen;
      for (const llvm::Value* value :
           llvm::drop_begin(instruction.operands(), llvm::isa<llvm::SelectInst>(instruction))) {
        if (!isNullOrUndefined(value)) all = join(all, of(value));
      }
      // A counter that starts at 0 must be seen as a number before its steps can be.
      return all == kUnseen ? kNumber : all;
    }
    case llvm::Instruction::Freeze:
      return operand(0);
    case llvm::Instruction::Add:
    case llvm::Instruction::Or:
    case llvm::Instruction::Xor:
      return sum(operand(0), operand(1));
    case llvm::Instruction::Sub:
      return operand(1) == kNumber || operand(1) == kUnseen ? sum(operand(0), operand(1))
             : instruction.getType()->isIntegerTy(64)       ? kAnyPointer
                                                            : kNumber;
    case llvm::Instruction::And: {
      const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
      return mask != nullptr && mask->isNegative() ? operand(0) : kNumber;
    }
    case llvm::Instruction::Trunc:
    case llvm::Instruction::ZExt:
      return isWindowed(operand(0)) || operand(0) == kUnseen ? operand(0) : kNumber;
    case llvm::Instruction::ExtractValue:
      return deriveField(llvm::cast<llvm::ExtractValueInst>(instruction));
    default:
      return kNumber;
  }
}

Provenance::Source Provenance::deriveField(const llvm::ExtractValueInst& field) {
  if (!field.getType()->isIntegerTy(64)) return kNumber;
  const Operation load(field.getAggregateOperand());
  if (!load.is(Op::Load) || load.access().space != abi::Space::Parameter) return kAnyPointer;
  if (!llvm::isa<llvm::ConstantInt>(load.operand(0))) return kAnyPointer;
  return table_.indexOf(
      {.kind = ObjectKind::Parameter, .id = constantOperand(load, 0) + 8 * field.getIndices().front()});
}

Provenance::Source Provenance::deriveOperation(const Operation& operation) {
  switch (operation.op()) {
    case Op::Variable:
      return table_.indexOf({.kind = ObjectKind::Variable, .id = operation.detail()});
    case Op::Shared:
      return table_.indexOf({.kind = ObjectKind::Shared, .start = constantOperand(operation, 0)});
    case Op::Local:
      return table_.indexOf(
          {.kind = ObjectKind::Local, .id = operation.detail(), .bytes = constantOperand(operation, 0)});
    default:
      return operation.call()->getType()->isIntegerTy(64) ? kAnyPointer : kNumber;
  }
}

}  // namespace

void traceProvenance(llvm::Function& function, SiteTable& table) {
  const Provenance provenance(function, table);
  for (const Operation& access : operationsOf(function)) {
    if (!access.accessesMemory()) continue;
    if (const uint32_t object = provenance.objectOf(access); object != abi::kNoIndex)
      kObjectNote.set(*access.call(), object);
  }
}

}  // namespace heddle::ir
