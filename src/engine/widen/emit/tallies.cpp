#include "engine/widen/emit/tallies.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/widen/emit/helper.h"
#include "engine/widen/emit/locator.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// Each entry is a pointer, or null, and a sum. A word's address chooses its entry.
constexpr unsigned kEntries = 1024;
constexpr unsigned kEntryBytes = 16;

void addNow(ir::Builder& ir, Value* pointer, Value* amount) {
  ir.CreateAtomicRMW(llvm::AtomicRMWInst::Add, pointer, amount, llvm::Align(4), llvm::AtomicOrdering::Monotonic);
}

Value* entryAt(ir::Builder& ir, Value* table, Value* index) {
  return ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), kEntryBytes), table, index);
}
Value* sumOf(ir::Builder& ir, Value* entry) { return ir.CreatePtrAdd(entry, ir.getInt64(8)); }

/// After the entries stand the lowest address in them, and the highest.
Value* lowestIn(ir::Builder& ir, Value* table) { return entryAt(ir, table, ir.getInt32(kEntries)); }
Value* highestIn(ir::Builder& ir, Value* table) { return sumOf(ir, lowestIn(ir, table)); }

/// Not 0 while additions are deferred.
Value* switchOf(ir::Builder& ir, Value* table) { return entryAt(ir, table, ir.getInt32(kEntries + 1)); }

void clearBounds(ir::Builder& ir, Value* table) {
  ir.CreateStore(ir.getInt64(INT64_MAX), lowestIn(ir, table));
  ir.CreateStore(ir.getInt64(0), highestIn(ir, table));
}

void forEachEntry(Value* table, llvm::Instruction* before, llvm::function_ref<void(llvm::IRBuilder<>&, Value*)> visit) {
  llvm::IRBuilder<> ir(before);
  const auto [inLoop, index] = llvm::SplitBlockAndInsertSimpleForLoop(ir.getInt64(kEntries), before);
  ir.SetInsertPoint(inLoop);
  visit(ir, entryAt(ir, table, index));
}

void settleAll(Value* table, llvm::Instruction* before) {
  forEachEntry(table, before, [](llvm::IRBuilder<>& ir, Value* each) {
    Value* held = ir.CreateLoad(ir.getPtrTy(), each);
    ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(ir.CreateIsNotNull(held), ir.GetInsertPoint(), false));
    addNow(ir, held, ir.CreateLoad(ir.getInt32Ty(), sumOf(ir, each)));
  });
}

}  // namespace

llvm::GlobalVariable* declareTallies(llvm::Module& module) {
  llvm::Type* type =
      llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), uint64_t{kEntries + 2} * kEntryBytes);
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
      const auto widen = [&](Value* bound, llvm::Intrinsic::ID how) {
        Value* address = ir.CreatePtrToInt(pointer, ir.getInt64Ty());
        ir.CreateStore(ir.CreateBinaryIntrinsic(how, ir.CreateLoad(ir.getInt64Ty(), bound), address), bound);
      };
      widen(lowestIn(ir, table), llvm::Intrinsic::smin);
      widen(highestIn(ir, table), llvm::Intrinsic::smax);
      return ir::Values{amount};
    };
    const auto add = [&] { return ir::Values{ir.CreateAdd(sum, amount)}; };
    Value* total = group.choose(ir.CreateICmpEQ(held, pointer), Odds::Likely, add, replace).front();
    ir.CreateStore(total, sumOf(ir, entry));
    return ir::Values{};
  };
  group.choose(ir.CreateIsNotNull(ir.CreateLoad(ir.getInt64Ty(), switchOf(ir, table))), Odds::Even, later, [&] {
    addNow(ir, pointer, amount);
    return ir::Values{};
  });
}

/// A kernel that has met its own sums once will do so again, so it stops deferring them.
void settleTalliesBefore(Group& group, Value* table, const ir::Operation& access) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto bound = [&](Value* place, int64_t plus) {
    return group.splat(ir.CreateAdd(ir.CreateLoad(ir.getInt64Ty(), place), ir.getInt64(plus)));
  };
  Locator locator(group, access);
  Value* addresses = locator.withoutDeviceBit(locator.addresses());
  Value* misses = ir.CreateOr(ir.CreateICmpSLE(addresses, bound(lowestIn(ir, table), -int64_t{access.bytes()})),
                              ir.CreateICmpSGE(addresses, bound(highestIn(ir, table), 4)));
  const auto body = [](llvm::IRBuilder<>& inside, llvm::ArrayRef<Value*> parameters) {
    clearBounds(inside, parameters[0]);
    inside.CreateStore(inside.getInt64(0), switchOf(inside, parameters[0]));
    settleAll(parameters[0], inside.CreateRetVoid());
  };
  group.choose(
      group.allActive(misses), Odds::Likely, [] { return ir::Values{}; },
      [&] {
        callHelper(group, "settle_tallies", ir.getVoidTy(), table, body);
        return ir::Values{};
      });
}

void keepTallies(llvm::Function& entry, Value* table) {
  const auto end = llvm::find_if(
      entry, [](const llvm::BasicBlock& block) { return llvm::isa<llvm::ReturnInst>(block.getTerminator()); });
  llvm::IRBuilder<> ir(end->getTerminator());
  Value* defers = ir.CreateIsNotNull(ir.CreateLoad(ir.getInt64Ty(), switchOf(ir, table)));
  settleAll(table, llvm::SplitBlockAndInsertIfThen(defers, ir.GetInsertPoint(), false));

  // A small launch would spend more on clearing the table than it saves.
  ir.SetInsertPoint(entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* isLarge = ir::FrameAccess(ir, entry.getArg(0)).launchField(ir.getInt32Ty(), offsetof(abi::Launch, isLarge));
  ir.CreateStore(ir.CreateZExt(isLarge, ir.getInt64Ty()), switchOf(ir, table));
  clearBounds(ir, table);
  forEachEntry(table, llvm::SplitBlockAndInsertIfThen(ir.CreateIsNotNull(isLarge), ir.GetInsertPoint(), false),
               [](llvm::IRBuilder<>& inside, Value* each) {
                 inside.CreateStore(llvm::ConstantPointerNull::get(inside.getPtrTy()), each);
               });
}

}  // namespace heddle::widen
