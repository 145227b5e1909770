#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "toolchain/lower/opencl_steps.h"

namespace heddle::compiler::opencl {
namespace {

class ConstantToGlobal final : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (llvm::Type* known = types_.lookup(type)) return known;
    llvm::Type* mapped = rebuild(type);
    return types_[type] = mapped;
  }

 private:
  llvm::Type* rebuild(llvm::Type* type) {
    llvm::LLVMContext& context = type->getContext();
    if (type->isPointerTy()) {
      return type->getPointerAddressSpace() == kConstantSpace ? llvm::PointerType::get(context, kGlobalSpace) : type;
    }
    llvm::SmallVector<llvm::Type*> parts;
    for (llvm::Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      return llvm::StructType::get(context, parts, structure->isPacked());
    }
    if (auto* vector = llvm::dyn_cast<llvm::VectorType>(type)) return llvm::VectorType::get(parts[0], vector);
    return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  llvm::DenseMap<llvm::Type*, llvm::Type*> types_;
};

llvm::GlobalVariable* movedVariable(llvm::GlobalVariable& variable, ConstantToGlobal& types) {
  auto* moved =
      new llvm::GlobalVariable(*variable.getParent(), types.remapType(variable.getValueType()), variable.isConstant(),
                               variable.getLinkage(), nullptr, "", &variable, llvm::GlobalValue::NotThreadLocal,
                               types.remapType(variable.getType())->getPointerAddressSpace());
  moved->copyAttributesFrom(&variable);
  moved->takeName(&variable);
  return moved;
}

/// The function with its new type, which has taken over the body.
llvm::Function* retypedFunction(llvm::Function& function, ConstantToGlobal& types, llvm::ValueToValueMapTy& values) {
  auto* type = llvm::cast<llvm::FunctionType>(types.remapType(function.getFunctionType()));
  llvm::Function* retyped = llvm::Function::Create(type, function.getLinkage(), "", function.getParent());
  retyped->copyAttributesFrom(&function);
  retyped->copyMetadata(&function, 0);
  const std::string name = function.getName().str();
  function.setName("");
  retyped->setName(name);  // With takeName, LLVM would not see that it is an intrinsic.
  retyped->setIsNewDbgInfoFormat(function.IsNewDbgInfoFormat);
  retyped->splice(retyped->begin(), &function);
  for (auto [old, argument] : llvm::zip(function.args(), retyped->args())) {
    argument.takeName(&old);
    values[&old] = &argument;
  }
  return retyped;
}

void retypeAttributes(llvm::Function& function, ConstantToGlobal& types) {
  for (llvm::Argument& argument : function.args()) {
    for (const llvm::Attribute::AttrKind kind : {llvm::Attribute::ByVal, llvm::Attribute::StructRet}) {
      if (!argument.hasAttribute(kind)) continue;
      llvm::Type* type = types.remapType(argument.getAttribute(kind).getValueAsType());
      argument.addAttr(llvm::Attribute::get(function.getContext(), kind, type));
    }
  }
}

}  // namespace

void moveConstantsToGlobal(llvm::Module& module) {
  ConstantToGlobal types;
  llvm::ValueToValueMapTy values;
  const auto changes = [&](llvm::Type* type) { return types.remapType(type) != type; };
  std::vector<std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*>> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!changes(variable.getType()) && !changes(variable.getValueType())) continue;
    values[&variable] = variables.emplace_back(&variable, movedVariable(variable, types)).second;
  }
  std::vector<std::pair<llvm::Function*, llvm::Function*>> functions;
  for (llvm::Function& function : module) {
    if (!changes(function.getFunctionType())) continue;
    values[&function] = functions.emplace_back(&function, retypedFunction(function, types, values)).second;
  }

  llvm::ValueMapper mapper(values, llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals, &types);
  for (const auto& [old, moved] : variables) {
    if (old->hasInitializer()) moved->setInitializer(mapper.mapConstant(*old->getInitializer()));
    old->dropAllReferences();
  }
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) mapper.remapFunction(function);
    retypeAttributes(function, types);
  }
  values.clear();
  for (const auto& [old, moved] : variables) {
    old->replaceAllUsesWith(llvm::PoisonValue::get(old->getType()));
    old->eraseFromParent();
  }
  for (const auto& [old, retyped] : functions) {
    old->replaceAllUsesWith(retyped);  // The list of kernels names it.
    old->eraseFromParent();
    // An intrinsic's name spells its types.
    if (const std::optional<llvm::Function*> renamed = llvm::Intrinsic::remangleIntrinsicFunction(retyped)) {
      retyped->replaceAllUsesWith(*renamed);
      retyped->eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler::opencl
