
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include <llvm/ADT/SetVector.h>
#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"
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
  /// The same for any value.
  uint32_t objectOf(const llvm::Value* value) const { return of(value) < kAnyPointer ? of(value) : abi::kNoIndex; }
  /// The value without its offsets: one that has an object, a phi, a select, or null.
  llvm::Value* pointerIn(llvm::Value* address) const;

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

llvm::Value* Provenance::pointerIn(llvm::Value* address) const {
  while (of(address) >= kAnyPointer && !llvm::isa<llvm::PHINode, llvm::SelectInst>(address)) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(address);
    const bool adds = step != nullptr && step->getOpcode() == llvm::Instruction::Add;
    if (!adds && !llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::FreezeInst>(address)) return nullptr;
    address = step->getOperand(adds && of(step->getOperand(1)) != kNumber ? 1 : 0);
  }
  return address;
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

/// Gives each pointer that is chosen among objects a companion: the index of the one that it came from.
class Choices {
 public:
  Choices(llvm::Function& function, SiteTable& table) : provenance_(function, table), table_(table) {}

  void probe(const Operation& access, const std::map<uint32_t, Operation>& locals) {
    const abi::Space space = access.access().space;
    llvm::Value* pointer = provenance_.pointerIn(access.operand(0));
    const llvm::SetVector<uint32_t> objects = objectsOf(pointer);
    const auto fits = [&](uint32_t index) {
      const abi::ProbeObject& object = table_.object(index);
      return object.bytes != 0 && object.kind == (space == abi::Space::Shared ? ObjectKind::Shared : ObjectKind::Local);
    };
    if (objects.size() < 2 || !llvm::all_of(objects, fits)) return;
    llvm::Value* chosen = companionOf(pointer);
    llvm::IRBuilder<> ir(access.call());
    llvm::Value *start = ir.getInt32(0), *places = ir.getInt32(0);
    for (const uint32_t index : objects) {
      const abi::ProbeObject& object = table_.object(index);
      llvm::Value* isIt = ir.CreateICmpEQ(chosen, ir.getInt32(index));
      llvm::Value* its = ir.getInt32(object.start);
      if (space == abi::Space::Local)
        its = create(ir, Op::Local, object.id, ir.getInt32Ty(), locals.at(object.id).operands());
      start = ir.CreateSelect(isIt, its, start);
      places = ir.CreateSelect(isIt, ir.getInt32(object.bytes - std::min(object.bytes, access.bytes() - 1)), places);
    }
    llvm::Value* offset = ir.CreateSub(access.operand(0), start);
    // Outside the block's own window it is another block's, in a cluster.
    llvm::Value* isOwn = ir.CreateICmpULT(access.operand(0), ir.getInt32(abi::kClusterStride));
    abi::ProbeSite site = siteOf(access.is(Op::Load) ? abi::ProbeKind::Load : abi::ProbeKind::Store);
    site.space = space;
    site.bytes = access.bytes();
    table_.add(site, *access.call());
    const ProbeOp probe = {
        .value = offset, .condition = ir.CreateAnd(isOwn, ir.CreateICmpUGE(offset, places)), .stored = chosen};
    probe.write(ir, table_.add(siteOf(abi::CheckedValue::Stray), *access.call()));
  }

 private:
  static auto alternativesOf(llvm::Value* choice) {
    return llvm::drop_begin(llvm::cast<llvm::User>(choice)->operands(), llvm::isa<llvm::SelectInst>(choice) ? 1 : 0);
  }

  /// Empty if it may be anything else.
  llvm::SetVector<uint32_t> objectsOf(llvm::Value* pointer) const {
    llvm::SetVector<uint32_t> objects;
    llvm::SetVector<llvm::Value*> pointers;
    pointers.insert(pointer);
    for (size_t next = 0; next < pointers.size(); ++next) {
      if (pointers[next] == nullptr) return {};
      if (const uint32_t object = provenance_.objectOf(pointers[next]); object != abi::kNoIndex) {
        objects.insert(object);
        continue;
      }
      for (llvm::Value* value : alternativesOf(pointers[next])) pointers.insert(provenance_.pointerIn(value));
    }
    return objects;
  }

  llvm::Value* companionOf(llvm::Value* pointer) {
    if (llvm::Value* known = companions_.lookup(pointer)) return known;
    llvm::IRBuilder<> ir(llvm::cast<llvm::Instruction>(pointer));
    if (const uint32_t object = provenance_.objectOf(pointer); object != abi::kNoIndex) return ir.getInt32(object);
    // A copy of the choice, made before its alternatives, which may lead back to it.
    llvm::Instruction* companion = llvm::cast<llvm::Instruction>(pointer)->clone();
    companion->mutateType(ir.getInt32Ty());
    companions_[pointer] = ir.Insert(companion);
    for (const llvm::Use& use : alternativesOf(pointer))
      companion->setOperand(use.getOperandNo(), companionOf(provenance_.pointerIn(use.get())));
    return companion;
  }

  const Provenance provenance_;
  SiteTable& table_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> companions_;
};

}  // namespace

void probeChosenObjects(llvm::Function& function, SiteTable& table) {
  std::map<uint32_t, Operation> locals;
  std::vector<Operation> accesses;
  for (const Operation& operation : operationsOf(function)) {
    if (operation.is(Op::Local)) locals.try_emplace(operation.detail(), operation);
    if (operation.accessesMemory() && !kObjectNote.isOn(*operation.call()) &&
        llvm::is_contained({abi::Space::Shared, abi::Space::Local}, operation.access().space))
      accesses.push_back(operation);
  }
  if (accesses.empty()) return;
  Choices choices(function, table);
  for (const Operation& access : accesses) choices.probe(access, locals);
}

void traceProvenance(llvm::Function& function, SiteTable& table) {
  const Provenance provenance(function, table);
  for (const Operation& access : operationsOf(function)) {
    if (!access.accessesMemory()) continue;
    if (const uint32_t object = provenance.objectOf(access); object != abi::kNoIndex)
      kObjectNote.set(*access.call(), object);
  }
}

}  // namespace heddle::ir
