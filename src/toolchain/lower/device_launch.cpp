#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// The operands of __cudaPushCallConfiguration.
enum Configuration : uint8_t { Grid, Block, SharedBytes, Stream };

/// The plugin gives each launch a function of its own, in which only destructors follow the call of the kernel.
llvm::CallInst* kernelCallIn(llvm::Function& launcher) {
  llvm::CallInst* found = nullptr;
  for (llvm::Instruction& instruction : llvm::instructions(launcher)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->getType()->isVoidTy()) continue;
    const llvm::Function* callee = call->getCalledFunction();
    if (callee == nullptr ||
        !(callee->isIntrinsic() || callee->getName().ends_with("D1Ev") || callee->getName().ends_with("D2Ev")))
      found = call;
  }
  return found;
}

llvm::Value* requestBuffer(llvm::IRBuilder<>& ir, llvm::Value* kernel, const llvm::CallInst& configuration) {
  llvm::Module& module = *ir.GetInsertBlock()->getModule();
  const llvm::AttributeSet extent = configuration.getAttributes().getParamAttrs(Grid);
  const auto attributes = llvm::AttributeList::get(ir.getContext(), {}, {}, {llvm::AttributeSet(), extent, extent});
  const llvm::FunctionCallee request =
      module.getOrInsertFunction("cudaGetParameterBufferV2", attributes, ir.getPtrTy(), ir.getPtrTy(), ir.getPtrTy(),
                                 ir.getPtrTy(), ir.getInt32Ty());
  llvm::CallInst* buffer =
      ir.CreateCall(request, {kernel, configuration.getArgOperand(Grid), configuration.getArgOperand(Block),
                              ir.CreateTrunc(configuration.getArgOperand(SharedBytes), ir.getInt32Ty())});
  buffer->setAttributes(attributes);
  return buffer;
}

void storeArguments(llvm::IRBuilder<>& ir, const llvm::CallInst& call, llvm::Value* buffer) {
  const llvm::DataLayout& layout = call.getModule()->getDataLayout();
  uint64_t offset = 0;
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    llvm::Value* argument = call.getArgOperand(index);
    llvm::Type* type = call.isByValArgument(index) ? call.getParamByValType(index) : argument->getType();
    const llvm::Align alignment = call.isByValArgument(index)
                                      ? std::max(call.getParamAlign(index).valueOrOne(), layout.getABITypeAlign(type))
                                      : layout.getABITypeAlign(type);
    offset = llvm::alignTo(offset, alignment);
    llvm::Value* place = ir.CreateConstGEP1_64(ir.getInt8Ty(), buffer, offset);
    if (call.isByValArgument(index)) {
      ir.CreateMemCpy(place, alignment, argument, alignment, layout.getTypeAllocSize(type));
    } else {
      ir.CreateAlignedStore(argument, place, alignment);
    }
    offset += layout.getTypeAllocSize(type);
  }
}

}  // namespace

Status lowerDeviceLaunches(llvm::Module& module) {
  for (const char* name : {"__cudaPushCallConfiguration", "__cudaPushCallConfiguration_ptsz"}) {
    llvm::Function* push = module.getFunction(name);
    if (push == nullptr) continue;
    for (llvm::User* user : llvm::make_early_inc_range(push->users())) {
      auto* configuration = llvm::dyn_cast<llvm::CallInst>(user);
      llvm::CallInst* call = configuration != nullptr ? kernelCallIn(*configuration->getFunction()) : nullptr;
      if (call == nullptr) return Error{"device code uses __cudaPushCallConfiguration outside a launch"};
      llvm::IRBuilder<> ir(call);
      llvm::Value* buffer = requestBuffer(ir, call->getCalledOperand(), *configuration);
      ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(ir.CreateIsNotNull(buffer), call, /*Unreachable=*/false));
      storeArguments(ir, *call, buffer);
      ir.CreateCall(module.getOrInsertFunction("cudaLaunchDeviceV2", ir.getInt32Ty(), ir.getPtrTy(), ir.getPtrTy()),
                    {buffer, configuration->getArgOperand(Stream)});
      call->eraseFromParent();
      configuration->replaceAllUsesWith(ir.getInt32(0));
      configuration->eraseFromParent();
    }
  }
  return {};
}

}  // namespace heddle::compiler
