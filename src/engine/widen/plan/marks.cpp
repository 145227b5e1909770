#include "engine/widen/plan/marks.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>

#include "engine/widen/address_sum.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

llvm::StringRef nameOf(Mark mark) {
  switch (mark) {
    case Mark::InArena:
      return "heddle.in-arena";
    case Mark::Streams:
      return "heddle.streams";
    case Mark::Deferred:
      return "heddle.deferred";
    case Mark::MeetsDeferred:
      return "heddle.meets-deferred";
  }
  llvm_unreachable("a mark without a name");
}

llvm::SmallVector<ir::Operation> operationsIn(const BlockOrder& order) {
  llvm::SmallVector<ir::Operation> operations;
  for (const llvm::BasicBlock* block : order.blocks()) {
    for (const Instruction& inst : *block) {
      if (const ir::Operation operation(&inst); operation) operations.push_back(operation);
    }
  }
  return operations;
}

bool isGlobalAccess(const ir::Operation& operation) {
  return operation.accessesMemory() && !abi::isWindowed(operation.access().space);
}

/// Whether another thread may learn from it how far this one has come.
bool publishes(const ir::Operation& operation) {
  if (!isGlobalAccess(operation)) return operation.is(ir::Op::Fence);
  return abi::synchronises(operation.access().order) || operation.access().order == ir::Order::Volatile;
}

std::optional<uint32_t> parameterOffsetOf(const Value* value) {
  const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(value);
  if (field == nullptr) return std::nullopt;
  const ir::Operation load(field->getAggregateOperand());
  if (!load.is(ir::Op::Load) || load.access().space != abi::Space::Parameter ||
      !llvm::isa<llvm::ConstantInt>(load.operand(0)))
    return std::nullopt;
  return load.constant(0) + sizeof(uint64_t) * field->getIndices().front();
}

/// Follows the addends of addresses back to where they come from.
class Bases {
 public:
  /// Whether each addend is a parameter, a variable or a number, on every path.
  bool areKnown(const Value* pointer) {
    const auto [entry, isNew] = verdicts_.try_emplace(pointer, false);
    if (!isNew) return entry->second;
    llvm::SmallSetVector<const Value*, 16> addends;
    addends.insert(pointer);
    llvm::SmallVector<uint32_t> found;
    bool hasBase = false;
    for (size_t next = 0; next < addends.size(); ++next) {
      const auto* inst = llvm::dyn_cast<Instruction>(addends[next]);
      if (inst == nullptr || isNumber(*inst)) continue;
      if (verdicts_.lookup(inst) || ir::Operation(inst).is(ir::Op::Variable)) {
        hasBase = true;
      } else if (const std::optional<uint32_t> offset = parameterOffsetOf(inst)) {
        hasBase = true;
        found.push_back(*offset);
      } else if (passesPointersOn(*inst)) {
        addends.insert(inst->value_op_begin() + (llvm::isa<llvm::SelectInst>(inst) ? 1 : 0), inst->value_op_end());
      } else {
        return false;
      }
    }
    parameters.insert(found.begin(), found.end());
    return verdicts_[pointer] = hasBase;
  }

  llvm::SmallSetVector<uint32_t, 8> parameters;

 private:
  static bool passesPointersOn(const Instruction& inst) {
    return inst.isBitwiseLogicOp() || inst.getOpcode() == Instruction::Add || inst.getOpcode() == Instruction::Sub ||
           llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(inst);
  }

  /// A shift by a word may put a pointer together from its halves.
  static bool isNumber(const Instruction& inst) {
    if (inst.getOpcode() == Instruction::Shl) {
      const auto* count = llvm::dyn_cast<llvm::ConstantInt>(inst.getOperand(1));
      return count == nullptr || count->getZExtValue() < 32 ||
             llvm::all_of(inst.users(), [](const llvm::User* user) { return llvm::isa<llvm::AShrOperator>(user); });
    }
    return inst.isShift() || inst.isIntDivRem() || inst.getOpcode() == Instruction::Mul ||
           llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::ExtractElementInst>(inst);
  }

  llvm::DenseMap<const Value*, bool> verdicts_;
};

bool isUnreadAddition(const ir::Operation& operation) {
  return operation.is(ir::Op::Atomic) && isGlobalAccess(operation) &&
         operation.access().atomic == ir::AtomicKind::Add && operation.bytes() == 4 && operation.call()->use_empty();
}

}  // namespace

void mark(Instruction& access, Mark mark) {
  access.setMetadata(nameOf(mark), llvm::MDNode::get(access.getContext(), {}));
}

bool isMarked(const Instruction& access, Mark mark) { return access.getMetadata(nameOf(mark)) != nullptr; }

llvm::SmallVector<uint32_t> markArenaAccesses(const BlockOrder& order) {
  Bases bases;
  for (const ir::Operation& access : operationsIn(order)) {
    if (isGlobalAccess(access) && bases.areKnown(AddressSum::read(access.operand(0)).pointer))
      mark(*access.call(), Mark::InArena);
  }
  return {bases.parameters.begin(), bases.parameters.end()};
}

void markStreamingStores(const BlockOrder& order, bool evenInTiles) {
  constexpr unsigned kMostStreams = 8;
  llvm::SmallPtrSet<const Value*, 8> read;
  llvm::SmallVector<ir::Operation> stores;
  for (const ir::Operation& operation : operationsIn(order)) {
    const bool tellsOfTiles = operation.is(ir::Op::Special) && operation.detailAs<ir::Special>() == ir::Special::BlockY;
    if (publishes(operation) || (tellsOfTiles && !evenInTiles)) return;
    if (!isGlobalAccess(operation)) continue;
    operation.is(ir::Op::Store) ? stores.push_back(operation)
                                : void(read.insert(AddressSum::read(operation.operand(0)).pointer));
  }
  if (stores.size() > kMostStreams) return;
  for (const ir::Operation& store : stores) {
    if (!read.contains(AddressSum::read(store.operand(0)).pointer)) mark(*store.call(), Mark::Streams);
  }
}

void markDeferredAdditions(const BlockOrder& order) {
  const llvm::SmallVector<ir::Operation> operations = operationsIn(order);
  const auto forbids = [](const ir::Operation& operation) {
    // Another atomic may be a flag that says that the additions are done.
    const bool isStrong = isGlobalAccess(operation) && operation.access().order != ir::Order::Weak;
    return publishes(operation) || (isStrong && !isUnreadAddition(operation)) || operation.is(ir::Op::Service) ||
           operation.is(ir::Op::Probe) || operation.is(abi::Sync::Tiles);
  };
  if (llvm::any_of(operations, forbids)) return;
  llvm::df_iterator_default_set<llvm::BasicBlock*> later;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> adding;
  for (const ir::Operation& addition : llvm::make_filter_range(operations, isUnreadAddition)) {
    mark(*addition.call(), Mark::Deferred);
    for (llvm::BasicBlock* next : llvm::successors(addition.call()->getParent())) {
      for ([[maybe_unused]] llvm::BasicBlock* reached : llvm::depth_first_ext(next, later)) {
      }
    }
  }
  for (const ir::Operation& access : llvm::make_filter_range(operations, isGlobalAccess)) {
    llvm::BasicBlock* block = access.call()->getParent();
    if (isUnreadAddition(access)) {
      adding.insert(block);
    } else if (later.contains(block) || adding.contains(block)) {
      mark(*access.call(), Mark::MeetsDeferred);
    }
  }
}

}  // namespace heddle::widen
