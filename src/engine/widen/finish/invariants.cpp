#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/frame.h"
#include "engine/widen/finish/finish.h"

namespace heddle::widen {

void hoistInvariants(llvm::Function& entry, uint32_t parameterBytes) {
  // More would only be copied to the stack.
  constexpr unsigned kMostLoads = 64;
  const llvm::DataLayout& layout = entry.getParent()->getDataLayout();
  llvm::IRBuilder<> ir(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::DenseMap<std::tuple<llvm::Value*, uint64_t, llvm::Type*>, llvm::Value*> hoisted;
  llvm::SmallPtrSet<llvm::Value*, 8> bases = {entry.getArg(0)};
  llvm::SmallVector<llvm::LoadInst*> replaced;
  const auto field = [&](llvm::Value* base, size_t offset) { return hoisted.lookup({base, offset, ir.getPtrTy()}); };

  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&entry)) {
    for (llvm::Instruction& inst : *block) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&inst);
      if (load == nullptr || !load->hasMetadata(llvm::LLVMContext::MD_invariant_load)) continue;
      llvm::APInt bits(64, 0);
      llvm::Value* base =
          load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, bits, /*AllowNonInbounds=*/true);
      const uint64_t offset = bits.getZExtValue();
      llvm::Value* launch = field(entry.getArg(0), offsetof(abi::Block, launch));
      const bool isCallee = base == launch && offset < sizeof(abi::Host);
      const bool overruns = base == field(launch, offsetof(abi::Launch, parameters)) && offset >= parameterBytes;
      if (!bases.contains(base) || isCallee || overruns || load->getType()->isVectorTy()) continue;

      llvm::Value* early = hoisted.lookup({base, offset, load->getType()});
      if (early == nullptr) {
        if (hoisted.size() >= kMostLoads && !load->getType()->isPointerTy()) continue;
        auto* copy = llvm::cast<llvm::LoadInst>(load->clone());
        copy->setOperand(0, ir.CreatePtrAdd(base, ir.getInt64(offset)));
        early = hoisted[{base, offset, load->getType()}] = ir.Insert(copy);
        bases.insert(early);
      }
      load->replaceAllUsesWith(early);
      replaced.push_back(load);
    }
  }
  for (llvm::LoadInst* load : replaced) load->eraseFromParent();
}

}  // namespace heddle::widen
