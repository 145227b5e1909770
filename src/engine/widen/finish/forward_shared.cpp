#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

#include "abi/frame.h"
#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// A load or store, masked or not.
struct PlainAccess {
  Value* pointer = nullptr;
  llvm::Type* type = nullptr;
  Value* stored = nullptr;
  Value* mask = nullptr;

  static PlainAccess of(Instruction& inst) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&inst)) return {load->getPointerOperand(), load->getType()};
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
    const bool isMasked = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::masked_store;
    if (!isMasked && !llvm::isa<llvm::StoreInst>(inst)) return {};
    return {inst.getOperand(1), inst.getOperand(0)->getType(), inst.getOperand(0),
            isMasked ? inst.getOperand(3) : nullptr};
  }
};

bool isSharedWindow(const Value* base, const llvm::Function& entry) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(base);
  llvm::APInt offset(64, 0);
  return load != nullptr &&
         load->getPointerOperand()->stripAndAccumulateConstantOffsets(entry.getParent()->getDataLayout(), offset,
                                                                      true) == entry.getArg(0) &&
         offset == offsetof(abi::Block, shared);
}

bool mayTouchShared(const Instruction& inst) {
  if (!inst.mayReadOrWriteMemory() || inst.hasMetadata(llvm::LLVMContext::MD_invariant_load)) return false;
  const llvm::MDNode* others = inst.getMetadata(llvm::LLVMContext::MD_noalias);
  return others == nullptr || llvm::none_of(others->operands(), [](const llvm::MDOperand& scope) {
           return llvm::AliasScopeNode(llvm::cast<llvm::MDNode>(scope)).getName() == "shared";
         });
}

/// Sees shared memory as lines of a register's width. Only this worker uses it, so a store may write its lines whole.
class Forwarder {
 public:
  Forwarder(llvm::Function& entry, unsigned lineWords)
      : entry_(entry),
        ir_(entry.getContext()),
        words_(lineWords),
        lineType_(llvm::FixedVectorType::get(ir_.getInt32Ty(), lineWords)) {}

  void visit(Instruction& inst) {
    if (!mayTouchShared(inst)) return;
    const PlainAccess access = PlainAccess::of(inst);
    if (access.pointer == nullptr) return forget(inst.mayWriteToMemory(), 0, INT32_MAX);
    if (llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(access.pointer))) return;
    const llvm::DataLayout& layout = entry_.getParent()->getDataLayout();
    llvm::APInt offset(64, 0);
    window_ = access.pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (!isSharedWindow(window_, entry_) || offset.uge(INT32_MAX)) return forget(inst.mayWriteToMemory(), 0, INT32_MAX);

    const auto start = static_cast<int>(offset.getZExtValue());
    const auto bytes = static_cast<int>(layout.getTypeStoreSize(access.type).getFixedValue());
    const int first = start / 4 / words_;
    const int last = (start + bytes - 1) / 4 / words_;
    const bool inWords = start % 4 == 0 && bytes % (4 * words_) == 0 && access.type->getScalarSizeInBits() >= 32;
    const bool isKnown = lines_.lower_bound(first) != lines_.upper_bound(last);
    if (!inWords || (access.stored == nullptr && !isKnown)) return forget(access.stored != nullptr, first, last);
    ir_.SetInsertPoint(&inst);
    model_ = &inst;
    if (access.stored != nullptr) {
      store(access, start / 4, bytes / 4);
    } else {
      inst.replaceAllUsesWith(ir_.CreateBitCast(load(start / 4, bytes / 4), access.type));
    }
    inst.eraseFromParent();
  }

 private:
  struct Line {
    Value* words = nullptr;
    Instruction* unread = nullptr;  ///< The last store, if nothing has read it from memory.
  };

  /// Something reads these lines from memory, or even writes them.
  void forget(bool isWritten, int first, int last) {
    const auto lines = llvm::make_range(lines_.lower_bound(first), lines_.upper_bound(last));
    for (auto& [index, line] : lines) line.unread = nullptr;
    if (isWritten) lines_.erase(lines.begin(), lines.end());
  }

  Value* pointerTo(int line) { return ir_.CreatePtrAdd(window_, ir_.getInt64(line * words_ * 4)); }
  Instruction* likeModel(Instruction* access) {
    access->copyMetadata(*model_, {llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias});
    return access;
  }

  Value* contents(int line) {
    Value*& words = lines_[line].words;
    if (words == nullptr) words = likeModel(ir_.CreateAlignedLoad(lineType_, pointerTo(line), llvm::Align(words_ * 4)));
    return words;
  }

  Value* load(int start, int count) {
    llvm::SmallVector<Value*, 4> parts;
    for (int at = start; at < start + count; at += words_) {
      Value* low = contents(at / words_);
      parts.push_back(at % words_ == 0 ? low
                                       : ir_.CreateShuffleVector(low, contents(at / words_ + 1),
                                                                 llvm::createSequentialMask(at % words_, words_, 0)));
    }
    return parts.size() == 1 ? parts.front() : llvm::concatenateVectors(ir_, parts);
  }

  void store(const PlainAccess& access, int start, int count) {
    Value* data = ir_.CreateBitCast(access.stored, llvm::FixedVectorType::get(ir_.getInt32Ty(), count));
    const int elements = llvm::cast<llvm::FixedVectorType>(access.type)->getNumElements();
    Value* mask = access.mask != nullptr
                      ? access.mask
                      : llvm::ConstantInt::getTrue(llvm::FixedVectorType::get(ir_.getInt1Ty(), elements));
    for (int line = start / words_; line * words_ < start + count; ++line) {
      llvm::SmallVector<int, 16> fromData;
      llvm::SmallVector<int, 16> fromMask;
      for (int word = line * words_ - start; word < (line + 1) * words_ - start; ++word) {
        const bool isInside = word >= 0 && word < count;
        fromData.push_back(isInside ? word : llvm::PoisonMaskElem);
        fromMask.push_back(isInside ? word * elements / count : elements);
      }
      Value* written = ir_.CreateShuffleVector(mask, llvm::Constant::getNullValue(mask->getType()), fromMask);
      const auto* known = llvm::dyn_cast<llvm::Constant>(written);
      if (known != nullptr && known->isNullValue()) continue;
      Value* words = ir_.CreateShuffleVector(data, fromData);
      if (known == nullptr || !known->isAllOnesValue()) words = ir_.CreateSelect(written, words, contents(line));
      if (Instruction* overwritten = lines_[line].unread) overwritten->eraseFromParent();
      lines_[line] = {words, likeModel(ir_.CreateAlignedStore(words, pointerTo(line), llvm::Align(words_ * 4)))};
    }
  }

  llvm::Function& entry_;
  llvm::IRBuilder<> ir_;
  int words_;
  llvm::Type* lineType_;
  Value* window_ = nullptr;
  const Instruction* model_ = nullptr;
  std::map<int, Line> lines_;
};

/// The block that follows unless the kernel ends with a fault, if there is no other way into it.
llvm::BasicBlock* straightAfter(llvm::BasicBlock& block) {
  llvm::BasicBlock* only = nullptr;
  for (llvm::BasicBlock* next : llvm::successors(&block)) {
    if (llvm::isa<llvm::UnreachableInst>(next->getTerminator())) continue;
    if (only != nullptr || next->getSinglePredecessor() == nullptr) return nullptr;
    only = next;
  }
  return only;
}

}  // namespace

void forwardShared(llvm::Function& entry, const Target& target) {
  for (llvm::BasicBlock& first : entry) {
    llvm::BasicBlock* before = first.getSinglePredecessor();
    if (before != nullptr && straightAfter(*before) == &first) continue;
    Forwarder forwarder(entry, target.registerLanes());
    for (llvm::BasicBlock* block = &first; block != nullptr; block = straightAfter(*block)) {
      for (Instruction& inst : llvm::make_early_inc_range(*block)) forwarder.visit(inst);
    }
  }
}

}  // namespace heddle::widen
