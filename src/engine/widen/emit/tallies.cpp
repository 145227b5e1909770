#include "engine/widen/emit/tallies.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/widen/address_sum.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// Each entry is a pointer, or null, and a sum. A word's address chooses its entry.
constexpr unsigned kEntries = 1024;
constexpr unsigned kEntryBytes = 16;

bool isUnreadAddition(const ir::Operation& access) {
  return access.is(ir::Op::Atomic) && access.access().atomic == ir::AtomicKind::Add && access.bytes() == 4 &&
         access.call()->use_empty();
}

/// The offset of the parameter that an access is based on, or null.
const Value* parameterOf(const ir::Operation& access) {
  const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(AddressSum::read(access.operand(0)).pointer);
  if (field == nullptr) return nullptr;
  const ir::Operation load(field->getAggregateOperand());
  const bool isParameter =
      load.is(ir::Op::Load) && load.access().space == abi::Space::Parameter && load.elementCount() == 1;
  return isParameter ? llvm::dyn_cast<llvm::ConstantInt>(load.operand(0)) : nullptr;
}

Value* liesApart(ir::Builder& ir, const ir::FrameAccess& frame) {
  return ir.CreateIsNotNull(frame.launchField(ir.getInt32Ty(), offsetof(abi::Launch, pointersLieApart)));
}

void addNow(ir::Builder& ir, Value* pointer, Value* amount) {
  ir.CreateAtomicRMW(llvm::AtomicRMWInst::Add, pointer, amount, llvm::Align(4), llvm::AtomicOrdering::Monotonic);
}

Value* entryAt(ir::Builder& ir, Value* table, Value* index) {
  return ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), kEntryBytes), table, index);
}
Value* sumOf(ir::Builder& ir, Value* entry) { return ir.CreatePtrAdd(entry, ir.getInt64(8)); }

}  // namespace

llvm::SmallPtrSet<const llvm::Instruction*, 8> deferrableAdditions(const Order& order) {
  llvm::SmallVector<ir::Operation> additions;
  llvm::SmallPtrSet<const Value*, 8> otherwiseUsed;
  for (const llvm::BasicBlock* block : order.blocks()) {
    for (const llvm::Instruction& inst : *block) {
      const ir::Operation operation(&inst);
      if (operation.is(ir::Op::Fence) || operation.is(ir::Op::Service) || operation.is(ir::Op::Probe)) return {};
      if (!operation.accessesMemory() || operation.access().space != abi::Space::Global) continue;
      if (parameterOf(operation) == nullptr || operation.access().order > ir::Order::Relaxed ||
          operation.access().order == ir::Order::Volatile)
        return {};
      if (isUnreadAddition(operation)) {
        additions.push_back(operation);
      } else {
        otherwiseUsed.insert(parameterOf(operation));
      }
    }
  }
  llvm::SmallPtrSet<const llvm::Instruction*, 8> result;
  for (const ir::Operation& addition : additions) {
    if (!otherwiseUsed.contains(parameterOf(addition))) result.insert(addition.call());
  }
  return result;
}

llvm::GlobalVariable* declareTallies(llvm::Module& module) {
  llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), uint64_t{kEntries} * kEntryBytes);
  auto* table = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage, nullptr, "tallies");
  table->setAlignment(llvm::Align(64));
  return table;
}

void tally(Group& group, Value* table, Value* pointer, Value* amount) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto later = [&] {
    Value* entry =
        entryAt(ir, table, ir.CreateAnd(ir.CreateLShr(ir.CreatePtrToInt(pointer, ir.getInt64Ty()), 2), kEntries - 1));
    Value* held = ir.CreateLoad(ir.getPtrTy(), entry);
    Value* sum = ir.CreateLoad(ir.getInt32Ty(), sumOf(ir, entry));
    const auto replace = [&] {
      const auto settle = [&] {
        addNow(ir, held, sum);
        return ir::Values{};
      };
      group.choose(ir.CreateIsNotNull(held), Odds::Even, settle, [] { return ir::Values{}; });
      ir.CreateStore(pointer, entry);
      return ir::Values{amount};
    };
    const auto add = [&] { return ir::Values{ir.CreateAdd(sum, amount)}; };
    Value* total = group.choose(ir.CreateICmpEQ(held, pointer), Odds::Likely, add, replace).front();
    ir.CreateStore(total, sumOf(ir, entry));
    return ir::Values{};
  };
  group.choose(liesApart(ir, group.frame()), Odds::Even, later, [&] {
    addNow(ir, pointer, amount);
    return ir::Values{};
  });
}

void keepTallies(llvm::Function& entry, Value* table) {
  const auto forEachEntry = [&](llvm::Instruction* before, llvm::function_ref<void(llvm::IRBuilder<>&, Value*)> visit) {
    llvm::IRBuilder<> ir(before);
    before = llvm::SplitBlockAndInsertIfThen(liesApart(ir, ir::FrameAccess(ir, entry.getArg(0))), before, false);
    const auto [inLoop, index] = llvm::SplitBlockAndInsertSimpleForLoop(ir.getInt64(kEntries), before);
    ir.SetInsertPoint(inLoop);
    visit(ir, entryAt(ir, table, index));
  };
  const auto end = llvm::find_if(
      entry, [](const llvm::BasicBlock& block) { return llvm::isa<llvm::ReturnInst>(block.getTerminator()); });
  forEachEntry(end->getTerminator(), [](llvm::IRBuilder<>& ir, Value* each) {
    Value* held = ir.CreateLoad(ir.getPtrTy(), each);
    ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(ir.CreateIsNotNull(held), ir.GetInsertPoint(), false));
    addNow(ir, held, ir.CreateLoad(ir.getInt32Ty(), sumOf(ir, each)));
  });
  forEachEntry(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), [](llvm::IRBuilder<>& ir, Value* each) {
    ir.CreateStore(llvm::ConstantPointerNull::get(ir.getPtrTy()), each);
  });
}

}  // namespace heddle::widen
