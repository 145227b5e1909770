#include "toolchain/plugin/host_steps.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "os/files.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

using Linkage = llvm::GlobalValue::LinkageTypes;

llvm::GlobalVariable* addText(llvm::Module& module, llvm::StringRef text, Linkage linkage, const char* name) {
  llvm::Constant* bytes = llvm::ConstantDataArray::getString(module.getContext(), text);
  return new llvm::GlobalVariable(module, bytes->getType(), true, linkage, bytes, name);
}

llvm::GlobalVariable* addPointer(llvm::Module& module, const llvm::Twine& name) {
  auto* type = llvm::PointerType::getUnqual(module.getContext());
  return new llvm::GlobalVariable(module, type, false, Linkage::InternalLinkage, llvm::ConstantPointerNull::get(type),
                                  name);
}

llvm::CallInst* registrationOf(llvm::GlobalVariable& variable) {
  for (llvm::User* user : variable.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == "__cudaRegisterVar") return call;
  }
  return nullptr;
}

void defineAccessor(llvm::Function& accessor, llvm::CallInst& registration) {
  llvm::Module& module = *accessor.getParent();
  llvm::GlobalVariable* address = addPointer(module, accessor.getName() + ".address");
  llvm::GlobalVariable* handle = addPointer(module, accessor.getName() + ".module");
  llvm::IRBuilder<> ir(&registration);
  ir.CreateStore(registration.getArgOperand(0), handle);
  registration.setArgOperand(1, address);
  registration.setCalledFunction(
      module.getOrInsertFunction("__cudaRegisterManagedVar", registration.getFunctionType()));

  const auto block = [&] { return llvm::BasicBlock::Create(module.getContext(), "", &accessor); };
  llvm::BasicBlock* entry = block();
  llvm::BasicBlock* load = block();
  llvm::BasicBlock* done = block();
  ir.SetInsertPoint(entry);
  ir.CreateCondBr(ir.CreateIsNull(ir.CreateLoad(ir.getPtrTy(), address)), load, done);
  ir.SetInsertPoint(load);
  ir.CreateCall(module.getOrInsertFunction("__cudaInitModule", ir.getInt8Ty(), ir.getPtrTy()),
                {ir.CreateLoad(ir.getPtrTy(), handle)});
  ir.CreateBr(done);
  ir.SetInsertPoint(done);
  ir.CreateRet(ir.CreateLoad(ir.getPtrTy(), address));
}

void redirect(llvm::GlobalVariable& variable) {
  llvm::Module& module = *variable.getParent();
  auto* accessor = llvm::Function::Create(llvm::FunctionType::get(variable.getType(), false), Linkage::ExternalLinkage,
                                          variable.getName() + ".managed", module);
  accessor->setDoesNotThrow();
  llvm::CallInst* registration = registrationOf(variable);
  if (registration != nullptr && variable.isDeclaration()) {
    registration->eraseFromParent();
  } else if (registration != nullptr) {
    accessor->setLinkage(variable.getLinkage());
    defineAccessor(*accessor, *registration);
  }
  llvm::convertUsersOfConstantsToInstructions({&variable});
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) continue;
    auto* merge = llvm::dyn_cast<llvm::PHINode>(user);
    llvm::IRBuilder<> ir(merge != nullptr ? merge->getIncomingBlock(use)->getTerminator() : user);
    if (llvm::DISubprogram* scope = user->getFunction()->getSubprogram();
        scope != nullptr && !ir.getCurrentDebugLocation()) {
      ir.SetCurrentDebugLocation(llvm::DILocation::get(module.getContext(), 0, 0, scope));
    }
    use.set(ir.CreateCall(accessor));
  }
  llvm::removeFromUsedLists(module, [&](llvm::Constant* used) { return used == &variable; });
  variable.removeDeadConstantUsers();
  if (variable.use_empty()) return variable.eraseFromParent();
  module.getContext().emitError("the address of the __managed__ variable '" + llvm::demangle(variable.getName()) +
                                "' is not a constant; assign it in a statement, not in an initialiser");
}

/// Those of the numerical libraries.
bool isLibraryFunction(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  const bool hasPrefix = name.consume_front("cublas") || name.consume_front("cufft") || name.consume_front("curand") ||
                         name.consume_front("cusparse") || name.consume_front("cusolver");
  return hasPrefix && function.isDeclaration() && function.getReturnType()->isIntegerTy(32);
}

/// Also the C++ overloads, such as cudaMalloc<T>.
bool isRuntimeFunction(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  if (name.consume_front("_Z")) name = name.ltrim("L0123456789");
  return name.starts_with("cuda") && function.getReturnType()->isIntegerTy(32);
}

/// Also a result that only goes into a variable which nothing reads.
bool isDiscarded(const llvm::Value& result, unsigned depth = 4) {
  const auto onlyWrites = [](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    return user->isLifetimeStartOrEnd() || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
  };
  return llvm::all_of(result.users(), [&](const llvm::User* user) {
    if (llvm::isa<llvm::PHINode>(user)) return depth > 0 && isDiscarded(*user, depth - 1);
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    return store != nullptr && llvm::isa<llvm::AllocaInst>(store->getPointerOperand()) &&
           llvm::all_of(store->getPointerOperand()->uses(), onlyWrites);
  });
}

void runFirst(llvm::Module& module, const llvm::Function* constructor) {
  llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return;
  auto* entries = llvm::cast<llvm::ConstantArray>(list->getInitializer());
  std::vector<llvm::Constant*> ordered;
  for (llvm::Value* entry : entries->operand_values()) ordered.push_back(llvm::cast<llvm::Constant>(entry));
  const auto found = llvm::find_if(ordered, [&](llvm::Constant* entry) { return entry->getOperand(1) == constructor; });
  if (found != ordered.end()) std::rotate(ordered.begin(), found, found + 1);
  list->setInitializer(llvm::ConstantArray::get(entries->getType(), ordered));
}

}  // namespace

void redirectManagedVariables(llvm::Module& module) {
  // This list keeps externs alive on the device, and serves nothing here.
  if (llvm::GlobalVariable* externs = module.getNamedGlobal("__clang_gpu_used_external")) {
    llvm::removeFromUsedLists(module, [&](llvm::Constant* used) { return used == externs; });
    externs->removeDeadConstantUsers();
    externs->eraseFromParent();
  }
  std::vector<llvm::GlobalVariable*> managed;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getSection() == kManagedSection) managed.push_back(&variable);
  }
  for (llvm::GlobalVariable* variable : managed) redirect(*variable);
}

void defineDeviceStandIns(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getSection() != kOtherSideSection) continue;
    function.deleteBody();
    function.setSection("");
    function.setComdat(nullptr);
    function.setLinkage(Linkage::InternalLinkage);
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(module.getContext(), "", &function));
    const std::string message =
        "heddle: host code called the __device__ function " + llvm::demangle(function.getName()) + "\n";
    ir.CreateCall(module.getOrInsertFunction("write", ir.getInt64Ty(), ir.getInt32Ty(), ir.getPtrTy(), ir.getInt64Ty()),
                  {ir.getInt32(2), ir.CreateGlobalString(message), ir.getInt64(message.size())});
    ir.CreateCall(module.getOrInsertFunction("abort", ir.getVoidTy()));
    ir.CreateUnreachable();
  }
}

void markDiscardedResults(llvm::Module& module) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Function& function : module) {
    if (!isRuntimeFunction(function) && !isLibraryFunction(function)) continue;
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != &function) continue;
      call->setCannotMerge();  // Calls that are merged lose their lines, which reports need.
      if (isDiscarded(*call)) calls.push_back(call);
    }
  }
  if (calls.empty()) return;
  llvm::IRBuilder<> ir(module.getContext());
  // Weak, so that the program still links with another runtime.
  auto* tell = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), false), Linkage::ExternalWeakLinkage,
                                      "__cudaDiscardError", module);
  tell->setDoesNotThrow();
  tell->addFnAttr(llvm::Attribute::Cold);
  for (llvm::CallBase* call : calls) {
    llvm::Instruction* next = call->getNextNode();
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) {
      llvm::SplitEdge(invoke->getParent(), invoke->getNormalDest());
      next = &*invoke->getNormalDest()->getFirstInsertionPt();
    }
    ir.SetInsertPoint(next);
    ir.SetCurrentDebugLocation(call->getDebugLoc());
    llvm::Value* tells = ir.CreateAnd(ir.CreateIsNotNull(call), ir.CreateIsNotNull(tell));
    ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(tells, next, /*Unreachable=*/false));
    ir.SetCurrentDebugLocation(call->getDebugLoc());
    ir.CreateCall(tell);
  }
}

void arrangeRegistration(llvm::Module& module, const std::string& unit, const std::string& home) {
  addText(module, home, Linkage::WeakAnyLinkage, "__heddle_home");
  runFirst(module, module.getFunction("__cuda_module_ctor"));
  if (llvm::GlobalVariable* wrapper = module.getNamedGlobal("__cuda_fatbin_wrapper"))
    llvm::appendToUsed(module, {wrapper});
  for (llvm::Function& function : module) {
    if (function.getName().starts_with("__cudaRegisterLinkedBinary")) function.setName("__heddle_link_" + unit);
  }
  // Clang names these after the file alone, so two files of one name would clash.
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    if (alias.getName().starts_with("__fatbinwrap")) alias.eraseFromParent();
  }
}

void embedFatBinary(llvm::Module& module, const std::string& path) {
  llvm::GlobalVariable* wrapper = module.getNamedGlobal("__cuda_fatbin_wrapper");
  if (wrapper == nullptr) return;
  os::UnfinishedFile::waitFor(path);
  const auto bytes = llvm::MemoryBuffer::getFile(path);
  if (!bytes || (*bytes)->getBufferSize() == 0)
    return module.getContext().emitError("cannot read the fat binary " + path);

  constexpr unsigned kDataField = 2;
  auto* empty =
      llvm::cast<llvm::GlobalVariable>(wrapper->getInitializer()->getOperand(kDataField)->stripPointerCasts());
  llvm::GlobalVariable* image = addText(module, (*bytes)->getBuffer(), Linkage::PrivateLinkage, "__heddle_fat_binary");
  image->copyAttributesFrom(empty);
  empty->replaceAllUsesWith(image);
  empty->eraseFromParent();
}

}  // namespace heddle::compiler
