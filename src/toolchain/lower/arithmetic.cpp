// Arithmetic that LLVM's back end lacks, or does otherwise than nvcc.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// PTX has no instruction for llvm.NAME, and the math library has a function NAME.
constexpr llvm::StringLiteral kInLibrary[] = {"acos",  "asin",   "atan",    "cos",  "cosh",  "exp",  "exp10", "exp2",
                                              "ldexp", "llrint", "llround", "log",  "log10", "log2", "lrint", "lround",
                                              "pow",   "powi",   "sin",     "sinh", "tan",   "tanh"};

void callLibraryInstead(llvm::CallInst& call, llvm::StringRef name) {
  llvm::IRBuilder<> ir(&call);
  llvm::SmallVector<llvm::Value*, 2> arguments(call.args());
  llvm::Type* real = arguments[0]->getType();
  if (!real->isFloatTy() && !real->isDoubleTy()) return;
  if (name == "powi") {
    name = "pow";
    arguments[1] = ir.CreateSIToFP(arguments[1], real);
  }
  const auto types = llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&llvm::Value::getType)));
  const llvm::FunctionCallee function = call.getModule()->getOrInsertFunction(
      name.str() + (real->isFloatTy() ? "f" : ""), llvm::FunctionType::get(call.getType(), types, false));
  call.replaceAllUsesWith(ir.CreateCall(function, arguments));
  call.eraseFromParent();
}

}  // namespace

void replaceMathIntrinsics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::StringRef name = function.getName();
    if (!name.consume_front("llvm.") || !llvm::is_contained(kInLibrary, name.split('.').first)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users()))
      callLibraryInstead(*llvm::cast<llvm::CallInst>(user), name.split('.').first);
  }
}

void convertThroughWords(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      llvm::Type* narrow = instruction.getType();
      if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) || !narrow->isIntegerTy() ||
          narrow->getIntegerBitWidth() >= 32)
        continue;
      llvm::IRBuilder<> ir(&instruction);
      llvm::Value* word = ir.CreateCast(llvm::cast<llvm::CastInst>(instruction).getOpcode(), instruction.getOperand(0),
                                        ir.getInt32Ty());
      instruction.replaceAllUsesWith(ir.CreateTrunc(word, narrow));
      instruction.eraseFromParent();
    }
  }
}

void flushInIntrinsics(llvm::Module& module) {
  const auto flushes = [](const llvm::Function& function) {
    return function.getDenormalMode(llvm::APFloat::IEEEsingle()).outputsAreZero();
  };
  for (llvm::Function& function : module) {
    llvm::StringRef name = function.getName();
    if (!name.starts_with("llvm.nvvm.")) continue;
    // llvm.nvvm.add.rn.f has the twin llvm.nvvm.add.rn.ftz.f, and llvm.nvvm.f2i.rn has llvm.nvvm.f2i.rn.ftz.
    const std::string twinName = name.ends_with(".f") ? name.drop_back().str() + "ftz.f" : name.str() + ".ftz";
    const llvm::Intrinsic::ID twin = llvm::Function::lookupIntrinsicID(twinName);
    if (twin == llvm::Intrinsic::not_intrinsic || llvm::Intrinsic::isOverloaded(twin)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      if (flushes(*call->getFunction())) call->setCalledFunction(llvm::Intrinsic::getDeclaration(&module, twin));
    }
  }
}

}  // namespace heddle::compiler
