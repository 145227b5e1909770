#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr int64_t kLine = 64;
/// Fewer pointers than this stay in registers.
constexpr size_t kManyArrays = 6;

/// At byte `offset` from element `index`, which is null for 0.
struct Access {
  Instruction* instruction;
  Value* index;
  int64_t offset;
};

struct Array {
  llvm::AllocaInst* variable;
  int64_t elementBytes;
  std::vector<Access> accesses;
  /// Each comes after the one that it is made from.
  std::vector<Instruction*> addresses;

  /// False if the pointer has a use that is not understood.
  bool follow(Instruction& pointer, Value* index, int64_t offset) {
    const llvm::DataLayout& layout = pointer.getDataLayout();
    return llvm::all_of(pointer.users(), [&](llvm::User* each) {
      auto* user = llvm::cast<Instruction>(each);
      if (llvm::getLoadStorePointerOperand(user) == &pointer && isSavedAccess(*user)) {
        accesses.push_back({user, index, offset});
        const auto bytes = static_cast<int64_t>(layout.getTypeStoreSize(llvm::getLoadStoreType(user)));
        return offset >= 0 && offset % elementBytes + bytes <= elementBytes;
      }
      const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
      llvm::MapVector<Value*, llvm::APInt> terms;
      llvm::APInt constant(64, 0);
      if (address == nullptr || !address->collectOffset(layout, 64, terms, constant)) return false;
      if (!terms.empty() && (index != nullptr || terms.size() > 1 || terms.front().second != elementBytes))
        return false;
      addresses.push_back(user);
      return follow(*user, terms.empty() ? index : terms.front().first, offset + constant.getSExtValue());
    });
  }
};

std::vector<Array> arraysOf(llvm::Function& entry) {
  std::vector<Array> arrays;
  for (Instruction& instruction : entry.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    llvm::Type* type = variable != nullptr ? variable->getAllocatedType() : nullptr;
    if (type == nullptr || !type->isArrayTy()) continue;
    Array array = {variable, static_cast<int64_t>(entry.getDataLayout().getTypeAllocSize(type->getArrayElementType()))};
    if (array.elementBytes % (kLine / 2) == 0 && array.follow(*variable, nullptr, 0))
      arrays.push_back(std::move(array));
  }
  // Those of half a line come last, so that the others stay aligned.
  std::ranges::sort(arrays, std::greater(), &Array::elementBytes);
  return arrays;
}

}  // namespace

void packSaved(llvm::Function& entry) {
  const std::vector<Array> arrays = arraysOf(entry);
  if (arrays.size() < kManyArrays) return;
  int64_t frameBytes = 0, groups = 0;
  for (const Array& array : arrays) {
    frameBytes += array.elementBytes;
    groups = std::max<int64_t>(groups, array.variable->getAllocatedType()->getArrayNumElements());
  }
  frameBytes = llvm::alignTo(frameBytes, kLine);
  llvm::IRBuilder<> ir(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  llvm::AllocaInst* frames = ir.CreateAlloca(llvm::ArrayType::get(ir.getInt8Ty(), groups * frameBytes));
  frames->setAlignment(llvm::Align(kLine));

  llvm::DenseMap<Value*, Value*> known = {{nullptr, frames}};
  const auto frameAt = [&](Value* index) {
    Value*& frame = known[index];
    if (frame == nullptr) {
      ir.SetInsertPoint(*llvm::cast<Instruction>(index)->getInsertionPointAfterDef());
      frame = ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), frameBytes), frames, index);
    }
    return frame;
  };
  int64_t place = 0;
  for (const Array& array : arrays) {
    for (const auto& [access, index, offset] : array.accesses) {
      Value* frame = frameAt(index);
      ir.SetInsertPoint(access);
      const int64_t within = offset / array.elementBytes * frameBytes + place + offset % array.elementBytes;
      access->replaceUsesOfWith(llvm::getLoadStorePointerOperand(access), ir.CreatePtrAdd(frame, ir.getInt64(within)));
    }
    place += array.elementBytes;
    for (Instruction* address : llvm::reverse(array.addresses)) address->eraseFromParent();
    array.variable->eraseFromParent();
  }
}

}  // namespace heddle::widen
