#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

struct BuiltinVariable {
  const char* name;
  std::array<llvm::Intrinsic::ID, 3> registers;
};

#define HEDDLE_AXES(reg)                                                                         \
  {llvm::Intrinsic::nvvm_read_ptx_sreg_##reg##_x, llvm::Intrinsic::nvvm_read_ptx_sreg_##reg##_y, \
   llvm::Intrinsic::nvvm_read_ptx_sreg_##reg##_z}
constexpr BuiltinVariable kBuiltinVariables[] = {{"threadIdx", HEDDLE_AXES(tid)},
                                                 {"blockIdx", HEDDLE_AXES(ctaid)},
                                                 {"blockDim", HEDDLE_AXES(ntid)},
                                                 {"gridDim", HEDDLE_AXES(nctaid)}};
#undef HEDDLE_AXES

constexpr uint64_t kAxisBytes = 4;

/// `address` is a constant that points `offset` bytes into the variable.
void replaceLoads(llvm::Constant& address, uint64_t offset, const BuiltinVariable& builtin,
                  const llvm::DataLayout& layout) {
  for (llvm::User* user : llvm::make_early_inc_range(address.users())) {
    if (auto* derived = llvm::dyn_cast<llvm::ConstantExpr>(user);
        derived != nullptr && derived->getType()->isPointerTy()) {
      llvm::APInt total(64, 0);
      derived->stripAndAccumulateConstantOffsets(layout, total, /*AllowNonInbounds=*/true);
      replaceLoads(*derived, total.getZExtValue(), builtin, layout);
    }
    auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (load == nullptr || !load->getType()->isIntegerTy(32) || offset % kAxisBytes != 0 || offset >= 3 * kAxisBytes)
      continue;
    load->replaceAllUsesWith(llvm::IRBuilder<>(load).CreateIntrinsic(builtin.registers[offset / kAxisBytes], {}, {}));
    load->eraseFromParent();
  }
}

/// For a function that copies the variable whole, or binds a reference to it.
llvm::Value* localCopyIn(llvm::Function& function, const BuiltinVariable& builtin) {
  llvm::IRBuilder<> ir(&function.getEntryBlock().front());
  llvm::Value* copy = ir.CreateAlloca(llvm::ArrayType::get(ir.getInt32Ty(), 3), nullptr, builtin.name);
  ir.SetInsertPointPastAllocas(&function);
  for (unsigned axis = 0; axis < 3; ++axis)
    ir.CreateStore(ir.CreateIntrinsic(builtin.registers[axis], {}, {}),
                   ir.CreateConstGEP1_32(ir.getInt32Ty(), copy, axis));
  return copy;
}

}  // namespace

void lowerBuiltinVariables(llvm::Module& module) {
  for (const BuiltinVariable& builtin : kBuiltinVariables) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(builtin.name);
    if (variable == nullptr || !variable->isDeclaration()) continue;
    replaceLoads(*variable, 0, builtin, module.getDataLayout());
    // Clang names a variable through its generic address.
    auto* generic = llvm::PointerType::getUnqual(module.getContext());
    llvm::Constant* address = llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, generic);
    llvm::convertUsersOfConstantsToInstructions({address});
    llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
    for (llvm::Use& use : llvm::make_early_inc_range(address->uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user == nullptr) continue;
      llvm::Value*& copy = copies[user->getFunction()];
      if (copy == nullptr) copy = localCopyIn(*user->getFunction(), builtin);
      use.set(copy);
    }
    variable->replaceAllUsesWith(llvm::Constant::getNullValue(variable->getType()));
    variable->eraseFromParent();
  }
}

}  // namespace heddle::compiler
