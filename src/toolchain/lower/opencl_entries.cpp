#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "toolchain/lower/opencl_steps.h"
#include "toolchain/opencl.h"

namespace heddle::compiler::opencl {
namespace {

std::vector<llvm::CallInst*> callsOf(llvm::Function* function) {
  std::vector<llvm::CallInst*> calls;
  if (function == nullptr) return calls;
  for (llvm::User* user : function->users()) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) calls.push_back(call);
  }
  return calls;
}

void replaceCall(llvm::CallInst& call, llvm::Value* value) {
  call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

/// A kernel may call another, but PTX cannot call an entry.
void callCopyInstead(llvm::Function& kernel) {
  const std::vector<llvm::CallInst*> calls = callsOf(&kernel);
  if (calls.empty()) return;
  llvm::ValueToValueMapTy values;
  llvm::Function* copy = llvm::CloneFunction(&kernel, values);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  for (llvm::CallInst* call : callsOf(&kernel)) {
    call->setCalledFunction(copy);
    call->setCallingConv(llvm::CallingConv::C);
  }
}

bool isLocalPointer(const llvm::Argument& argument) {
  return argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == kLocalSpace;
}

/// Each argument has its own symbol for the start of dynamic shared memory, so that a report can name it.
llvm::Value* localAddress(llvm::IRBuilder<>& ir, const llvm::Argument& argument, llvm::Value* offset) {
  const llvm::StringRef kernel = argument.getParent()->getName();
  const llvm::StringRef name = argument.getName();
  auto* start =
      new llvm::GlobalVariable(*ir.GetInsertBlock()->getModule(), llvm::ArrayType::get(ir.getInt8Ty(), 0), false,
                               llvm::GlobalValue::ExternalLinkage, nullptr,
                               "_ZZ" + llvm::Twine(kernel.size()) + kernel + "E" + llvm::Twine(name.size()) + name,
                               nullptr, llvm::GlobalValue::NotThreadLocal, kLocalSpace);
  start->setAlignment(llvm::Align(kLocalAlignment));
  if (offset == nullptr) return start;
  return ir.CreatePtrAdd(start, ir.CreateZExt(ir.CreateAnd(offset, ~(kLocalAlignment - 1)), ir.getInt64Ty()));
}

llvm::Function* declareEntry(llvm::Function& kernel, unsigned rangeWords) {
  llvm::IRBuilder<> ir(kernel.getContext());
  std::vector<llvm::Type*> types;
  std::vector<llvm::AttributeSet> attributes;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.getType();
    llvm::AttrBuilder kept(ir.getContext());
    if (isLocalPointer(argument)) {
      type = ir.getInt32Ty();
    } else if (type->isVectorTy()) {  // In memory, each vector has the size and layout that the host gives it.
      kept.addByValAttr(type).addAlignmentAttr(kernel.getDataLayout().getABITypeAlign(type));
      type = ir.getPtrTy();
    } else {
      kept.merge({ir.getContext(), kernel.getAttributes().getParamAttrs(argument.getArgNo())});
    }
    types.push_back(type);
    attributes.push_back(llvm::AttributeSet::get(ir.getContext(), kept));
  }
  types.insert(types.end(), rangeWords, ir.getInt64Ty());
  llvm::Function* entry = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), types, false),
                                                 llvm::GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->setAttributes(llvm::AttributeList::get(ir.getContext(), kernel.getAttributes().getFnAttrs(), {}, attributes));
  return entry;
}

void annotateEntry(llvm::Function& entry, const llvm::MDNode* requiredSize) {
  const auto annotate = [&](const char* name, llvm::Metadata* value) {
    entry.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(entry.getContext(), {llvm::ConstantAsMetadata::get(&entry),
                                                            llvm::MDString::get(entry.getContext(), name), value}));
  };
  annotate("kernel",
           llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(entry.getContext()), 1)));
  if (requiredSize == nullptr) return;
  annotate("reqntidx", requiredSize->getOperand(0));
  annotate("reqntidy", requiredSize->getOperand(1));
  annotate("reqntidz", requiredSize->getOperand(2));
}

llvm::Function* makeEntry(llvm::Function& kernel, unsigned rangeWords) {
  llvm::Function* entry = declareEntry(kernel, rangeWords);
  entry->setIsNewDbgInfoFormat(kernel.IsNewDbgInfoFormat);
  entry->splice(entry->begin(), &kernel);
  entry->setSubprogram(kernel.getSubprogram());
  annotateEntry(*entry, kernel.getMetadata("reqd_work_group_size"));
  llvm::IRBuilder<> ir(&entry->getEntryBlock(), entry->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  bool isFirstLocal = true;
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Value* value = entry->getArg(argument.getArgNo());
    value->setName(argument.getName());
    if (isLocalPointer(argument)) {
      value = localAddress(ir, argument, std::exchange(isFirstLocal, false) ? nullptr : value);
    } else if (argument.getType()->isVectorTy()) {
      value = ir.CreateLoad(argument.getType(), value);
    }
    argument.replaceAllUsesWith(value);
  }
  entry->takeName(&kernel);
  kernel.eraseFromParent();
  return entry;
}

/// Only an entry has the range, so all that leads from it to a use must be inlined.
void inlineUsersOf(llvm::Function* function, const llvm::SmallPtrSetImpl<llvm::Function*>& entries) {
  llvm::SetVector<llvm::Function*> users;
  users.insert(function);
  for (size_t at = 0; at < users.size(); ++at) {
    for (llvm::CallInst* call : callsOf(users[at])) {
      llvm::Function* user = call->getFunction();
      call->removeFnAttr(llvm::Attribute::NoInline);
      if (entries.contains(user) || !users.insert(user)) continue;
      user->removeFnAttr(llvm::Attribute::OptimizeNone);
      user->removeFnAttr(llvm::Attribute::NoInline);
      user->addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
}

uint64_t indexOfWord(const llvm::CallInst& read) {
  return llvm::cast<llvm::ConstantInt>(read.getArgOperand(0))->getZExtValue();
}

}  // namespace

Status makeEntries(llvm::Module& module, const Backend& backend, Ranges ranges) {
  constexpr const char* kReadWord = "__heddle_range_word";
  const unsigned words = ranges == Ranges::Plain ? 1 : kRangeWords;
  std::vector<llvm::Function*> kernels = kernelsOf(module);
  std::erase_if(kernels, [](const llvm::Function* kernel) { return kernel->isDeclaration(); });
  if (llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations")) annotations->clearOperands();
  for (llvm::Function* kernel : kernels) {
    kernel->setCallingConv(llvm::CallingConv::C);
    kernel->removeFnAttr(llvm::Attribute::NoInline);
    callCopyInstead(*kernel);
  }
  llvm::SmallPtrSet<llvm::Function*, 16> entries;
  for (llvm::Function* kernel : kernels) entries.insert(makeEntry(*kernel, words));

  for (llvm::CallInst* call : callsOf(module.getFunction("__heddle_range_is_plain"))) {
    replaceCall(*call, llvm::ConstantInt::getBool(call->getType(), ranges == Ranges::Plain));
  }
  for (llvm::CallInst* read : callsOf(module.getFunction(kReadWord))) {
    if (indexOfWord(*read) >= words) replaceCall(*read, llvm::Constant::getNullValue(read->getType()));
  }
  if (callsOf(module.getFunction(kReadWord)).empty()) return {};
  inlineUsersOf(module.getFunction(kReadWord), entries);
  HEDDLE_TRY(backend.runPasses(module, "always-inline,globaldce"));
  for (llvm::CallInst* read : callsOf(module.getFunction(kReadWord))) {
    llvm::Function* entry = read->getFunction();
    if (!entries.contains(entry)) return Error{"'" + entry->getName().str() + "' is recursive, which OpenCL C forbids"};
    replaceCall(*read, entry->getArg(entry->arg_size() - words + indexOfWord(*read)));
  }
  return {};
}

}  // namespace heddle::compiler::opencl
