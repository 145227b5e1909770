#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <filesystem>

#include "support/installation.h"
#include "toolchain/lower/steps.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

/// Under --use_fast_math, the library's __heddle_fast_NAME stands in for NAME.
void callFastFunctions(llvm::Module& module, const llvm::Module& library) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    const std::string fast = "__heddle_fast_" + function.getName().str();
    if (!function.isDeclaration() || library.getFunction(fast) == nullptr) continue;
    function.replaceAllUsesWith(module.getOrInsertFunction(fast, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

/// LLVM inlines only between functions that agree on the target and on subnormals.
void adoptSettings(llvm::Function& function, const llvm::Function& model) {
  for (const char* name : {"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32"}) {
    function.removeFnAttr(name);
    if (model.hasFnAttribute(name)) function.addFnAttr(model.getFnAttribute(name));
  }
}

bool driverDefines(const llvm::GlobalValue& value) {
  const llvm::StringRef name = value.getName();
  return value.getAddressSpace() == kSharedSpace || name.starts_with("llvm.") || name.starts_with("cuda") ||
         llvm::is_contained({"vprintf", "malloc", "free", "__assertfail"}, name);
}

}  // namespace

std::string placeIn(const llvm::DIScope& scope, unsigned line) {
  // clang splits an absolute path where it leaves the working folder's.
  std::error_code ignored;
  const std::filesystem::path folder = scope.getDirectory().str(), file = scope.getFilename().str();
  const bool isHere = std::filesystem::equivalent(folder, ".", ignored);
  return (isHere ? file : folder / file).string() + ":" + std::to_string(line) + ": ";
}

std::string placeOfUse(const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    if (llvm::isa<llvm::ConstantExpr>(user)) {
      if (std::string place = placeOfUse(*user); !place.empty()) return place;
    }
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction == nullptr || !instruction->getDebugLoc()) continue;
    const llvm::DILocation& place = *instruction->getDebugLoc();
    return placeIn(*place.getScope(), place.getLine());
  }
  return {};
}

void joinRenamedStatics(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    const auto [oldName, suffix] = variable.getName().rsplit("__static__");
    llvm::GlobalVariable* old = suffix.empty() ? nullptr : module.getNamedGlobal(oldName);
    if (old != nullptr && old->isDeclaration()) old->replaceAllUsesWith(&variable);
  }
}

Result<std::unique_ptr<llvm::Module>> linkModules(std::vector<LinkInput> inputs) {
  std::unique_ptr<llvm::Module> whole = std::move(inputs.front().module);
  llvm::Linker linker(*whole);
  for (LinkInput& input : llvm::drop_begin(inputs)) {
    for (llvm::GlobalValue& value : input.module->global_values()) {
      const llvm::GlobalValue* earlier = whole->getNamedValue(value.getName());
      const auto isStrong = [](const llvm::GlobalValue& v) { return v.hasExternalLinkage() && !v.isDeclaration(); };
      if (earlier == nullptr || !isStrong(*earlier) || !isStrong(value)) continue;
      if (!input.isMember)
        return Error{"multiple definitions of '" + llvm::demangle(value.getName()) + "' in device code"};
      value.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    }
    const std::string source = input.module->getSourceFileName();
    if (linker.linkInModule(std::move(input.module))) return Error{"cannot link the device code of " + source};
  }
  return whole;
}

bool hasMathAttribute(const llvm::Module& module, const char* attribute) {
  return llvm::any_of(module, [&](const llvm::Function& function) { return function.hasFnAttribute(attribute); });
}

Status linkLibrary(llvm::Module& module, const char* file) {
  const auto model = llvm::find_if(module, [](const llvm::Function& function) { return !function.isDeclaration(); });
  if (model == module.end()) return {};
  const std::string path = toolkitFolder() / file;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library = llvm::getLazyIRFileModule(path, problem, module.getContext());
  if (!library) return Error{"cannot read " + path + ": " + problem.getMessage().str() + "; install heddle again"};
  if (llvm::Error failure = library->materializeMetadata()) return Error{llvm::toString(std::move(failure))};
  if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) library->eraseNamedMetadata(flags);
  library->setTargetTriple(module.getTargetTriple());
  if (hasMathAttribute(module, kFastFunctions)) callFastFunctions(module, *library);
  for (llvm::Function& function : *library) {
    if (!function.isIntrinsic()) adoptSettings(function, *model);
  }
  const auto makePrivate = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const llvm::StringRef name : names.keys()) {
      llvm::GlobalValue* value = linked.getNamedValue(name);
      if (value != nullptr && !value->isDeclaration() && !value->hasAppendingLinkage()) {
        value->setLinkage(llvm::GlobalValue::InternalLinkage);
      }
    }
  };
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, makePrivate)) {
    return Error{"cannot link " + path};
  }
  return {};
}

void stopAtHostFunctions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getSection() != kOtherSideSection) continue;
    function.deleteBody();
    function.setSection("");
    function.setComdat(nullptr);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(module.getContext(), "", &function));
    ir.CreateIntrinsic(llvm::Intrinsic::trap, {}, {});
    ir.CreateUnreachable();
    const llvm::FunctionCallee fail = module.getOrInsertFunction(
        "__assertfail", ir.getVoidTy(), ir.getPtrTy(), ir.getPtrTy(), ir.getInt32Ty(), ir.getPtrTy(), ir.getInt64Ty());
    const auto text = [&](const llvm::Twine& words) { return ir.CreateGlobalString(words.str()); };
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr || call->getCalledOperand() != &function) continue;
      ir.SetInsertPoint(call);
      const llvm::DILocation* place = call->getDebugLoc();
      ir.CreateCall(fail, {text("a kernel cannot call the __host__ function " + llvm::demangle(function.getName())),
                           text(place != nullptr ? place->getFilename() : ""),
                           ir.getInt32(place != nullptr ? place->getLine() : 0),
                           text(llvm::demangle(call->getFunction()->getName())), ir.getInt64(1)});
    }
    // What the declaration promised of the host's function, such as that it returns, is not true of this one.
    const auto forget = [&](auto& holder) {
      holder.setAttributes(holder.getAttributes().removeFnAttributes(module.getContext()));
    };
    forget(function);
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) forget(*call);
    }
  }
}

void defineVirtualStandIns(llvm::Module& module) {
  for (const char* name : {"__cxa_pure_virtual", "__cxa_deleted_virtual"}) {
    llvm::Function* function = module.getFunction(name);
    if (function == nullptr || !function->isDeclaration()) continue;
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(module.getContext(), "", function));
    ir.CreateIntrinsic(llvm::Intrinsic::trap, {}, {});
    ir.CreateUnreachable();
  }
}

std::vector<llvm::Function*> kernelsOf(const llvm::Module& module) {
  std::vector<llvm::Function*> kernels;
  const llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return kernels;
  for (const llvm::MDNode* node : annotations->operands()) {
    auto* function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(node->getOperand(0));
    if (function != nullptr && node->getOperand(1).equalsStr("kernel")) kernels.push_back(function);
  }
  return kernels;
}

void hideDeviceFunctions(llvm::Module& module) {
  const std::vector<llvm::Function*> listed = kernelsOf(module);
  const llvm::SmallPtrSet<llvm::Function*, 16> kernels(listed.begin(), listed.end());
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || kernels.contains(&function)) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

Status checkReferences(const llvm::Module& module) {
  for (const llvm::GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration() || !value.isConstantUsed() || driverDefines(value)) continue;
    return Error{placeOfUse(value) + "undefined reference to '" + llvm::demangle(value.getName()) +
                 "' in device code; if another file defines it, compile both with -rdc=true"};
  }
  return {};
}

}  // namespace heddle::compiler
