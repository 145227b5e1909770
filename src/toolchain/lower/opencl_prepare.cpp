#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/opencl_steps.h"
#include "toolchain/marks.h"
#include "toolchain/opencl.h"

namespace heddle::compiler::opencl {
namespace {

/// Under -cl-fast-relaxed-math, exp and its like are native_exp for floats.
void callNativeFunctions(llvm::Module& module) {
  for (const std::string name : {"cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt"}) {
    const auto symbol = [](const std::string& text) { return "_Z" + std::to_string(text.size()) + text; };
    for (const char* type : {"f", "Dv2_f", "Dv3_f", "Dv4_f", "Dv8_f", "Dv16_f"}) {
      llvm::Function* exact = module.getFunction(symbol(name) + type);
      if (exact == nullptr || !exact->isDeclaration()) continue;
      exact->replaceAllUsesWith(
          module.getOrInsertFunction(symbol("native_" + name) + type, exact->getFunctionType()).getCallee());
    }
  }
}

/// The back end fuses all products or none. Where `#pragma OPENCL FP_CONTRACT` forbids one, it must be none.
void honourContraction(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const auto staysApart = [](const llvm::Instruction& inst) {
      return inst.getOpcode() == llvm::Instruction::FMul && !inst.hasAllowContract();
    };
    if (llvm::any_of(llvm::instructions(function), staysApart)) function.addFnAttr(kNoFusion);
  }
}

/// Clang's `kernel.tile` gets the symbol that it has in CUDA, which reports can demangle.
void nameLocalVariables(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != kLocalSpace) continue;
    const auto [kernel, rest] = variable.getName().split('.');
    const auto [name, number] = rest.split('.');
    const std::string symbol =
        ("_ZZ" + llvm::Twine(kernel.size()) + kernel + "E" + llvm::Twine(name.size()) + name).str();
    variable.setName(number.empty() ? symbol : symbol + "__" + number.str() + "_");
  }
}

/// A kernel has a symbol that all can see, and the rest keep out of the way of the libraries' symbols.
Status hideAllButKernels(llvm::Module& module) {
  hideDeviceFunctions(module);
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage()) continue;
    if (variable.getAddressSpace() == kGlobalSpace && !variable.isConstant()) {
      return Error{"'" + variable.getName().str() +
                   "' is a program-scope variable in global memory, which heddle does not support; pass a buffer"};
    }
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  return {};
}

const llvm::GlobalValue* firstUndefined(const llvm::Module& module) {
  for (const llvm::GlobalValue& value : module.global_values()) {
    const llvm::StringRef name = value.getName();
    const bool comesLater = name.starts_with("llvm.") || name.starts_with("__heddle_range") ||
                            name.starts_with("__nvvm_") || name == "vprintf";
    if (value.isDeclaration() && value.isConstantUsed() && !comesLater) return &value;
  }
  return nullptr;
}

Status linkBuiltins(llvm::Module& module, const Backend& backend) {
  HEDDLE_TRY(backend.runPasses(module, "globaldce"));
  // Many programs need nothing of libclc, which is large.
  for (const char* library : {kBuiltins, kLibclc}) {
    if (firstUndefined(module) != nullptr) HEDDLE_TRY(linkLibrary(module, library));
  }
  const llvm::GlobalValue* missing = firstUndefined(module);
  if (missing == nullptr) return {};
  const llvm::StringRef name = missing->getName();
  if (name.contains("ocl_image") || name.contains("sampler")) {
    return Error{placeOfUse(*missing) + "heddle does not support images and samplers; use a buffer"};
  }
  return Error{placeOfUse(*missing) + "undefined reference to '" + llvm::demangle(name) + "'"};
}

}  // namespace

Result<std::string> prepare(llvm::Module& module, Ranges ranges) {
  std::string table = describeKernels(module);
  HEDDLE_TRY(hideAllButKernels(module));
  honourContraction(module);
  const Result<Backend> backend = Backend::create(module, /*optimise=*/true);
  HEDDLE_TRY(backend);
  if (hasMathAttribute(module, kFastFunctions)) callNativeFunctions(module);
  nameLocalVariables(module);
  HEDDLE_TRY(lowerPrintf(module));
  HEDDLE_TRY(linkBuiltins(module, *backend));
  moveConstantsToGlobal(module);
  HEDDLE_TRY(makeEntries(module, *backend, ranges));
  return table;
}

}  // namespace heddle::compiler::opencl
